//! What must hold for any input, a function for each fuzzer. This is also the library of the crate in `.fuzz/`.

#[path = "checks/files.rs"]
mod files;
#[path = "checks/protocol.rs"]
mod protocol;
#[path = "checks/source.rs"]
mod source;
#[path = "checks/tables.rs"]
mod tables;
#[path = "checks/texts.rs"]
mod texts;

use std::backtrace::Backtrace;
use std::panic::Location;
use std::path::{Path, PathBuf};

pub use files::{avro, csv, footer, json, orc, pages, sheet};
pub use protocol::protocol;
pub use tables::log;
pub use texts::{agent_args, names, profile, types, values};

/// Where Cargo keeps the sources of other crates.
const CRATES: &str = "/registry/src/";
const STANDARD_LIBRARY: &str = "/rustc/";

pub fn kept_inputs(target: &str) -> Vec<PathBuf> {
    entries(&fuzz_folder().join("inputs").join(target))
}

fn fuzz_folder() -> PathBuf {
    let mut places = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().map(|above| above.join("fuzz"));
    places.find(|folder| folder.join("inputs").is_dir()).unwrap()
}

fn entries(folder: &Path) -> Vec<PathBuf> {
    let mut entries: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    entries.sort();
    entries
}

/// A fuzzer stops at any panic. The readers turn those of the crates that they call into errors, so only ours count.
#[allow(dead_code, reason = "only the fuzzers call it")]
pub fn allow_foreign_panics() {
    let stop = std::panic::take_hook();
    std::panic::set_hook(Box::new(move |panic| {
        let place = panic.location().map_or("", Location::file);
        // Some panics, as in `sum` and `with_capacity`, are placed in the standard library, whoever called it.
        if !(place.contains(CRATES) || (place.starts_with(STANDARD_LIBRARY) && caller().contains(CRATES))) {
            stop(panic);
        }
    }));
}

/// The place of the innermost call that is neither the standard library's nor this file's.
fn caller() -> String {
    let calls = Backtrace::force_capture().to_string();
    let mut places = calls.lines().filter_map(|line| line.trim_start().strip_prefix("at "));
    places
        .find(|place| !place.starts_with(STANDARD_LIBRARY) && !place.contains("checks.rs"))
        .unwrap_or_default()
        .to_owned()
}
