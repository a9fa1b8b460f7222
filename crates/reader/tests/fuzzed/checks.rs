//! What must hold for any input, a function for each fuzzer. This is also the library of the crate in `.fuzz/`.

#[path = "checks/files.rs"]
mod files;
#[path = "checks/protocol.rs"]
mod protocol;
#[path = "checks/texts.rs"]
mod texts;

use std::path::{Path, PathBuf};

pub use files::{csv, footer, ndjson, pages};
pub use protocol::protocol;
pub use texts::{agent_args, names, profile, types};

pub fn kept_inputs(target: &str) -> Vec<PathBuf> {
    let mut places = Path::new(env!("CARGO_MANIFEST_DIR")).ancestors().map(|above| above.join("fuzz/inputs"));
    let folder = places.find(|folder| folder.is_dir()).unwrap().join(target);
    let mut inputs: Vec<_> = folder.read_dir().unwrap().map(|entry| entry.unwrap().path()).collect();
    inputs.sort();
    inputs
}
