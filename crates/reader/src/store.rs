//! Where files lie: listing them, and reading their bytes.

mod access;
mod local;
mod remote;
mod stream;

use std::collections::HashMap;
use std::ops::Range;
use std::sync::{Arc, Mutex};

use access::Access;
use schema_profile_core::control::{Control, lock};
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::source::{Host, SourceFile};
pub use stream::Stream;

use crate::table::Selection;
use crate::table::lake::Table;

/// The most files that a source may have.
pub const MAX_FILES: usize = 1_000_000;
/// How many files are asked for before their turn. Requests mostly wait, so many more can be under way than threads.
pub const FILES_AHEAD: usize = 64;
/// Each has threads and a cache of its own.
const MAX_BUCKETS: usize = 16;

/// A place that holds files. It checks the caller's rights on every path that it lists or opens.
pub trait Store: Send + Sync {
    /// The files that a file's name, a folder or a glob stands for. For a lake table's root, it may leave them out.
    fn list(&self, source: &str, selection: &Selection, control: &Control) -> Result<Found>;

    /// What lies directly in a folder, hidden or not. `path` ends in a slash. A folder that is not there is empty.
    fn folder(&self, path: &str, control: &Control) -> Result<Folder>;

    /// The file at exactly this path, which a log has named. Where the log gives its `size`, a remote store is not asked.
    fn file(&self, path: &str, size: Option<u64>) -> Result<SourceFile>;

    /// Fails if the file is no longer as it was listed.
    fn open(&self, file: &SourceFile) -> Result<Box<dyn ReadAt>>;

    /// Hints that the file will be opened soon.
    fn expect_open(&self, _file: &SourceFile) {}

    /// Whether each read is a request, so that threads mostly wait.
    fn is_remote(&self) -> bool {
        false
    }

    /// The part of `memory_limit` that is set aside for expected reads.
    fn cache_bytes(&self) -> usize {
        0
    }
}

/// The stores of one call. A table's log may name files in any of them.
pub struct Stores {
    host: Host,
    local: Arc<dyn Store>,
    /// By scheme and bucket.
    remote: Mutex<HashMap<String, Arc<dyn Store>>>,
}

impl Stores {
    pub fn new(host: &Host) -> Self {
        Self { host: host.clone(), local: Arc::new(local::Local(Access::new(&host.rights))), remote: Mutex::default() }
    }

    /// The store that a path lies in. This is the one place that knows them all.
    pub fn of(&self, path: &str) -> Result<Arc<dyn Store>> {
        let Some((scheme, rest)) = path.split_once("://").filter(|_| !path.starts_with('/')) else {
            return Ok(self.local.clone());
        };
        let bucket = &path[..scheme.len() + "://".len() + rest.find('/').unwrap_or(rest.len())];
        let mut remote = lock(&self.remote);
        if !remote.contains_key(bucket) {
            if remote.len() == MAX_BUCKETS {
                return Err(Error::new(
                    Code::Limit,
                    format!("the source's files lie in more than {MAX_BUCKETS} buckets"),
                )
                .with_hint("Rewrite the table into fewer."));
            }
            let store = remote::Remote::connect(path, Access::new(&self.host.rights), &self.host)?;
            remote.insert(bucket.to_owned(), Arc::new(store));
        }
        Ok(remote[bucket].clone())
    }
}

/// An open file.
pub trait ReadAt: Send + Sync {
    fn size(&self) -> u64;

    fn read_at(&self, offset: u64, into: &mut [u8]) -> Result<()>;

    /// Names the ranges that will probably be read, for a source where each read is a request.
    fn expect_reads(&self, _ranges: &dyn Fn() -> Vec<Range<u64>>) {}
}

/// What a store finds for a source.
#[derive(Default)]
pub struct Found {
    pub files: Vec<SourceFile>,
    pub tables: Vec<Table>,
    pub warnings: Vec<Error>,
}

/// A folder's own entries, in no order. A file's relative path is its name.
#[derive(Default)]
pub struct Folder {
    pub files: Vec<SourceFile>,
    pub folders: Vec<String>,
    /// The names that could not be looked at, each with the reason.
    pub faults: Vec<(String, Error)>,
}

/// As Spark has it: a partition's key may start with an underscore, and Hadoop marks a copy that is under way.
pub fn is_hidden(name: &[u8], is_folder: bool) -> bool {
    match name.first() {
        Some(b'.') => true,
        Some(b'_') => !(is_folder && name.contains(&b'=')),
        // Excel's mark that a workbook is open.
        Some(b'~') if !is_folder && name.starts_with(b"~$") => true,
        _ => name.ends_with(b"._COPYING_"),
    }
}

pub fn changed(noun: &str, path: &str) -> Error {
    Error::new(Code::Io, format!("{noun} \"{path}\" changed while it was being read"))
        .with_hint("Run the call again once nothing is writing to it.")
}

fn too_many_files(source: &str) -> Error {
    Error::new(Code::Limit, format!("source \"{source}\" has more than {MAX_FILES} files and folders"))
        .with_hint("Give a folder further down, or a narrower glob.")
}
