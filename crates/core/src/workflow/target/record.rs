//! What is kept of a target: a table in some warehouse that a profile's statements are run on.

use serde_json::{Map, Value};

use crate::diff::Version;
use crate::error::Result;
use crate::model::pair_columns;
use crate::workflow::Catalog;

pub struct TargetKey {
    pub profile_id: i64,
    pub dialect: &'static str,
    /// Quoted.
    pub table: String,
}

#[derive(PartialEq)]
pub struct TargetRecord {
    /// The table as a caller names it.
    pub name: String,
    pub run: i64,
    /// A copy, which outlasts pruning.
    pub version: Version,
    pub options: Map<String, Value>,
}

#[derive(Clone)]
pub struct FileState {
    /// Below the source.
    pub path: String,
    pub size: i64,
    pub modified_ns: i64,
    pub etag: Option<String>,
    pub rows: i64,
    /// Of its bytes. Only for a target's file that has no ETag, and could be read when it was marked.
    pub digest: Option<String>,
}

pub trait Targets: Catalog {
    /// A run's number and version. `None` asks for the newest.
    fn run_version(&self, id: i64, run: Option<i64>) -> Option<(i64, Option<i32>)>;

    /// The source as a run that is still kept saw it, in path order.
    fn files_of_run(&self, id: i64, run: i64) -> Vec<FileState>;

    fn target(&self, key: &TargetKey) -> Result<Option<TargetRecord>>;

    fn target_files(&self, key: &TargetKey) -> Vec<FileState>;

    fn write_target(&self, key: &TargetKey, record: &TargetRecord);

    /// Each of `files` replaces the record of its path.
    fn write_target_files(&self, key: &TargetKey, files: &[FileState], forgotten: &[&str]);
}

/// Of the columns that have left the profile, a table has only those that it got and kept.
pub(super) fn as_applied(mut version: Version, earlier: Option<&TargetRecord>, drops_columns: bool) -> Version {
    let had = earlier.filter(|_| !drops_columns).map(|it| [&it.version.columns[..], &it.version.departed].concat());
    let mut pairs = pair_columns(&had.unwrap_or_default(), &version.departed).into_iter();
    version.departed.retain(|_| pairs.next().flatten().is_some());
    version
}
