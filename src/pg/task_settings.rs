//! Carries a connection's settings to a background worker.

use std::ffi::{CStr, CString, c_int};

use pgrx::pg_sys::{self, GucContext, GucSource};
use serde::{Deserialize, Serialize};

/// These describe the caller's connection and transactions, and the worker has its own.
const LEFT_BEHIND: [&[u8]; 3] = [b"client_encoding", b"default_transaction_", b"idle_"];
/// These go along wherever their value came from, since a configuration file may change before the task runs.
const ALWAYS_TAKEN: [&[u8]; 3] = [b"schema_profile.", b"search_path", b"TimeZone"];

#[derive(Serialize, Deserialize)]
pub struct Setting {
    name: CString,
    value: CString,
    /// Anyone may set a name that no library has defined yet. The right to it is checked when one does.
    is_unchecked: bool,
}

/// All that was set for this connection, also names such as `app.tenant`, which `pg_settings` leaves out.
pub fn current() -> Vec<Setting> {
    let take = |variable: &*mut pg_sys::config_generic| {
        // SAFETY: PostgreSQL's own entry, whose name and value are copied at once.
        unsafe {
            let variable = &**variable;
            let (name, has) = (CStr::from_ptr(variable.name), |flag| variable.flags & flag as c_int != 0);
            let is_among = |prefixes: &[&[u8]]| prefixes.iter().any(|prefix| name.to_bytes().starts_with(prefix));
            // The role, the session's user and the transaction's modes have this flag.
            let is_taken = !has(pg_sys::GUC_NO_RESET_ALL)
                && variable.context >= GucContext::PGC_SUSET
                && (variable.source >= GucSource::PGC_S_GLOBAL || is_among(&ALWAYS_TAKEN))
                && !is_among(&LEFT_BEHIND);
            let value = is_taken.then(|| pg_sys::GetConfigOption(variable.name, false, false))?;
            Some(Setting {
                name: name.into(),
                value: if value.is_null() { CString::default() } else { CStr::from_ptr(value).into() },
                is_unchecked: has(pg_sys::GUC_CUSTOM_PLACEHOLDER) && variable.scontext == GucContext::PGC_USERSET,
            })
        }
    };
    variables().iter().filter_map(take).collect()
}

fn variables() -> Vec<*mut pg_sys::config_generic> {
    // SAFETY: the array has that many entries.
    unsafe {
        #[cfg(feature = "pg15")]
        let (first, count) = (pg_sys::get_guc_variables(), pg_sys::GetNumConfigOptions());
        #[cfg(not(feature = "pg15"))]
        let (first, count) = {
            let mut count = 0;
            (pg_sys::get_guc_variables(&mut count), count)
        };
        std::slice::from_raw_parts(first, count as usize).to_vec()
    }
}

impl Setting {
    pub fn apply(&self) {
        let context = if self.is_unchecked { GucContext::PGC_USERSET } else { GucContext::PGC_SUSET };
        set(&self.name, &self.value, context);
    }
}

pub(super) fn set(name: &CStr, value: &CStr, context: GucContext::Type) {
    // SAFETY: PostgreSQL copies both strings. A bad value raises an error.
    unsafe { pg_sys::SetConfigOption(name.as_ptr(), value.as_ptr(), context, GucSource::PGC_S_SESSION) };
}
