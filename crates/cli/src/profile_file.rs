//! Reading a profile file, and replacing one whole or not at all.

use std::fs::{File, Permissions};
use std::io::{self, Read, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::exchange::Document;

pub const ENDING: &str = ".profile.json";
/// As much as `import_profile` takes.
const MAX_MEGABYTES: u64 = 128;

pub fn read(path: &Path) -> Result<String> {
    let mut text = String::new();
    let size = File::open(path)
        .and_then(|file| file.take((MAX_MEGABYTES << 20) + 1).read_to_string(&mut text))
        .map_err(|cause| match cause.kind() {
            io::ErrorKind::InvalidData => Error::io("read", path.display(), &cause)
                .with_hint("A profile file is the JSON that --save or export_profile writes, in UTF-8."),
            _ => Error::io("read", path.display(), &cause),
        })?;
    if size as u64 > MAX_MEGABYTES << 20 {
        return Err(Error::new(Code::Limit, format!("file \"{}\" is larger than {MAX_MEGABYTES} MB", path.display()))
            .with_hint(format!("Only a profile file may have a name that ends in {ENDING}.")));
    }
    Ok(text)
}

pub fn parse(path: &Path, text: &str) -> Result<Document> {
    Document::parse(text.trim_start_matches('\u{feff}')).map_err(|error| {
        let detail = format!("{} The file is \"{}\".", error.detail.as_deref().unwrap_or_default(), path.display());
        error.with_detail(detail.trim_start())
    })
}

/// The file that `--save` names, as it was before measuring began.
pub struct Destination {
    /// With links resolved, so that a link stays one.
    path: PathBuf,
    folder: File,
    /// Empty for a new file.
    pub text: String,
}

impl Destination {
    pub fn open(path: &Path) -> Result<Self> {
        let failed = |cause| write_error(path, &cause);
        let path = if path.is_symlink() { path.canonicalize() } else { std::path::absolute(path) }.map_err(failed)?;
        if path.exists() && !path.is_file() {
            return Err(failed(io::Error::other("it is not a regular file")));
        }
        let folder = File::open(path.parent().unwrap_or(&path)).map_err(failed)?;
        Ok(Self { text: current_text(&path)?, path, folder })
    }

    /// False, and nothing is written, if another save has changed the file since it was opened.
    pub fn replace(self, document: &Document) -> Result<bool> {
        let failed = |cause| write_error(&self.path, &cause);
        // The lock is the folder's, since the file is replaced. Where there are no locks, the check below still
        // covers the time of measuring.
        drop(self.folder.lock());
        if current_text(&self.path)? != self.text {
            return Ok(false);
        }
        self.write(&format!("{:#}\n", document.to_json())).map_err(failed)?;
        Ok(true)
    }

    fn write(&self, text: &str) -> io::Result<()> {
        let folder = self.path.parent().unwrap_or(&self.path);
        let mut file = tempfile::Builder::new().permissions(Permissions::from_mode(0o666)).tempfile_in(folder)?;
        if let Ok(old) = self.path.metadata() {
            file.as_file().set_permissions(old.permissions())?;
        }
        file.as_file_mut().write_all(text.as_bytes())?;
        file.as_file().sync_all()?;
        file.persist(&self.path)?;
        Ok(())
    }
}

fn current_text(path: &Path) -> Result<String> {
    if path.exists() { read(path) } else { Ok(String::new()) }
}

fn write_error(path: &Path, cause: &io::Error) -> Error {
    Error::io("write", path.display(), cause)
        .with_hint("Give --save a file in a folder that you may write to, and that has room.")
}
