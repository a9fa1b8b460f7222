//! Where files lie: listing them, and reading their bytes.

mod access;
mod local;
mod s3;

use std::ops::Range;

use access::Access;
use schema_profile_core::control::Control;
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::source::{FileRequest, SourceFile};

use crate::table::Selection;
use crate::table::lake::Table;

/// The most files that a source may have.
const MAX_FILES: usize = 1_000_000;

/// A place that holds files. It checks the caller's rights on every path that it lists or opens.
pub trait Store: Send + Sync {
    /// The files that a file's name, a folder or a glob stands for.
    fn list(&self, source: &str, selection: &Selection, control: &Control) -> Result<Found>;

    /// Fails if the file is no longer as it was listed.
    fn open(&self, file: &SourceFile) -> Result<Box<dyn ReadAt>>;

    /// Whether each read is a request, so that threads mostly wait.
    fn is_remote(&self) -> bool {
        false
    }

    /// The part of `memory_limit` that is set aside for expected reads.
    fn cache_bytes(&self) -> usize {
        0
    }
}

/// The store that a source lies in. This is the one place that knows them all.
pub fn connect(FileRequest { source, host, .. }: &FileRequest) -> Result<Box<dyn Store>> {
    let access = Access::new(&host.rights);
    Ok(if source.starts_with('/') || !source.contains("://") {
        Box::new(local::Local(access))
    } else {
        Box::new(s3::S3::connect(source, access, host)?)
    })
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
}

/// As Spark has it: a partition's key may start with an underscore, and Hadoop marks a copy that is under way.
fn is_hidden(name: &[u8], is_folder: bool) -> bool {
    match name.first() {
        Some(b'.') => true,
        Some(b'_') => !(is_folder && name.contains(&b'=')),
        _ => name.ends_with(b"._COPYING_"),
    }
}

fn changed(noun: &str, path: &str) -> Error {
    Error::new(Code::Io, format!("{noun} \"{path}\" changed while it was being read"))
        .with_hint("Run the call again once nothing is writing to it.")
}

fn too_many_files(source: &str) -> Error {
    Error::new(Code::Limit, format!("source \"{source}\" has more than {MAX_FILES} files and folders"))
        .with_hint("Give a folder further down, or a narrower glob.")
}
