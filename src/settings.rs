//! The `schema_profile.*` settings.

use std::ffi::CString;

use pgrx::{GucContext, GucFlags, GucRegistry, GucSetting};
use schema_profile_core::measure::Host;
use schema_profile_core::source::Access;

use crate::pg::{catalog, datum};

static ALLOWED_PATHS: GucSetting<Option<CString>> = GucSetting::<Option<CString>>::new(None);
static MAX_THREADS: GucSetting<i32> = GucSetting::<i32>::new(8);
static MEMORY_LIMIT_KB: GucSetting<i32> = GucSetting::<i32>::new(1 << 20);

pub fn define() {
    GucRegistry::define_string_guc(
        c"schema_profile.allowed_paths",
        c"Folders that may be read without pg_read_server_files.",
        c"A comma-separated list of absolute paths.",
        &ALLOWED_PATHS,
        GucContext::Suset,
        GucFlags::default(),
    );
    GucRegistry::define_int_guc(
        c"schema_profile.max_threads",
        c"The most threads that one call may read with.",
        c"A call uses one for each core, or as many as its option \"threads\" says, up to this number.",
        &MAX_THREADS,
        1,
        256,
        GucContext::Suset,
        GucFlags::default(),
    );
    GucRegistry::define_int_guc(
        c"schema_profile.memory_limit",
        c"The memory that one call's threads share for what they read.",
        c"A page that does not fit is an error.",
        &MEMORY_LIMIT_KB,
        1024,
        i32::MAX,
        GucContext::Suset,
        GucFlags::UNIT_KB,
    );
    catalog::reserve_setting_prefix(c"schema_profile");
}

/// What the current role is granted, copied out for worker threads.
pub fn host() -> Host {
    let allowed_paths = datum::from_server(ALLOWED_PATHS.get().unwrap_or_default().as_bytes());
    Host {
        access: Access::new(catalog::may_read_server_files(), &allowed_paths),
        max_threads: MAX_THREADS.get() as usize,
        memory_limit: MEMORY_LIMIT_KB.get() as usize * 1024,
    }
}
