//! The password file: https://www.postgresql.org/docs/current/libpq-pgpass.html

use std::os::unix::fs::PermissionsExt;

use schema_profile_core::error::{Code, Error};

use super::parameters::Parameters;
use crate::messages;

/// `wanted` is the host, the port, the database and the user.
pub fn find(given: &Parameters, wanted: [&str; 4]) -> Option<Vec<u8>> {
    if let Some(password) = given.get("password") {
        return Some(password.into());
    }
    let path = given.file("passfile", ".pgpass")?;
    let metadata = path.metadata().ok()?;
    if !metadata.is_file() || metadata.permissions().mode() & 0o077 != 0 {
        let fault = if metadata.is_file() { "has group or world access" } else { "is not a plain file" };
        let warning =
            Error::new(Code::Privilege, format!("password file \"{}\" {fault}, and is not used", path.display()));
        messages::tell("warning", &warning.with_hint("It must be a file with the permissions u=rw (0600) or less."));
        return None;
    }
    let text = std::fs::read(path).ok()?;
    text.split(|byte| *byte == b'\n').filter(|line| !line.starts_with(b"#")).find_map(|line| {
        let mut rest = line.strip_suffix(b"\r").unwrap_or(line);
        for wanted in wanted {
            let is_any = rest.starts_with(b"*:");
            if take_field(&mut rest) != wanted.as_bytes() && !is_any {
                return None;
            }
        }
        Some(take_field(&mut rest)).filter(|password| !password.is_empty())
    })
}

/// Up to a colon that no backslash escapes.
fn take_field(rest: &mut &[u8]) -> Vec<u8> {
    let mut field = Vec::new();
    while let Some(&byte) = rest.split_off_first().filter(|byte| **byte != b':') {
        field.push(if byte == b'\\' { rest.split_off_first().copied().unwrap_or(byte) } else { byte });
    }
    field
}
