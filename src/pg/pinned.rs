//! Fixes settings for a while, above all those that decide how values are read from text and printed.

use std::ffi::{CStr, c_int};

use pgrx::pg_sys;
use schema_profile_core::pg_text::TEXT_FORMS;

/// The settings are fixed while this lives, as by a function's `SET` clause. Users' code that runs meanwhile sees them
/// too, so hold it only around conversions.
pub struct PinnedSettings(c_int);

impl PinnedSettings {
    fn none() -> Self {
        // SAFETY: the level is ended by `drop`, or by the abort that follows an error.
        Self(unsafe { pg_sys::NewGUCNestLevel() })
    }

    pub fn begin() -> Self {
        let pinned = Self::none();
        TEXT_FORMS.iter().for_each(|(name, value)| pinned.set(name, value));
        pinned
    }

    /// For values that name objects, such as `regclass`. Users' functions may need their path, so it is not always fixed.
    pub fn with_search_path(self, is_needed: bool) -> Self {
        if is_needed {
            self.set(c"search_path", c"pg_catalog, pg_temp");
        }
        self
    }

    /// Fixes only the settings under which printed values would not be read back as they were, such as `{NULL}`.
    pub fn for_reading_back() -> Self {
        let pinned = Self::none();
        pinned.set(c"array_nulls", c"on");
        pinned.set(c"xmloption", c"content");
        pinned
    }

    /// For statements that only move rows. Compiling does not speed them up, and loads some 50 MB of LLVM.
    pub fn without_jit() -> Self {
        let pinned = Self::none();
        pinned.set(c"jit", c"off");
        pinned
    }

    fn set(&self, name: &CStr, value: &CStr) {
        // SAFETY: the setting exists, so it has a value. The change belongs to this level.
        unsafe {
            if CStr::from_ptr(pg_sys::GetConfigOption(name.as_ptr(), false, false)) != value {
                pg_sys::set_config_option(
                    name.as_ptr(),
                    value.as_ptr(),
                    pg_sys::GucContext::PGC_USERSET,
                    pg_sys::GucSource::PGC_S_SESSION,
                    pg_sys::GucAction::GUC_ACTION_SAVE,
                    true,
                    0,
                    false,
                );
            }
        }
    }
}

impl Drop for PinnedSettings {
    fn drop(&mut self) {
        // An error may have left inner levels open, which only the abort can end in their order.
        if !std::thread::panicking() {
            // SAFETY: this is the innermost level.
            unsafe { pg_sys::AtEOXact_GUC(true, self.0) };
        }
    }
}
