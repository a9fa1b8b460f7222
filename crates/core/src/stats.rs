//! What measuring finds in files, and how that merges into a profile's columns.

mod caution;
mod column_meter;
mod evidence;
mod figures;
mod file_cache;
mod file_record;
mod layout;
mod merge;
mod source_stats;
mod text_layout;
mod value_bounds;

pub use caution::Caution;
pub use column_meter::{ColumnMeter, TableColumn};
pub use evidence::{Decision, Evidence, Fields, Judge, Walk, contradiction, disobedience};
pub use figures::{ColumnFigures, Figures};
pub use file_cache::{
    CacheKeys, CachedFile, CachedFiles, FileDetails, FileStats, SharedDetails, Summary, digest, reading_digest,
};
pub use file_record::{FileRecord, diff_files, merge_records, trace_to_files};
pub use layout::{FieldIds, Layout, LayoutColumn};
pub use merge::Merge;
use serde::{Deserialize, Serialize};
pub use source_stats::{ColumnStats, MAX_WARNINGS, SharedStats, SourceStats, Targets};
pub use text_layout::{CsvLayout, TextLayout};
pub use value_bounds::{NEARLY_FULL_PERCENT, ValueBounds};

use crate::model::Column;
use crate::source::{FileFormat, Reading};

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Measurement {
    pub columns: Vec<Column>,
    /// The one that was found, for a source of files.
    pub format: Option<FileFormat>,
    /// The codecs met, in alphabetical order.
    pub compression: Vec<String>,
    /// In path order; empty without `keep_files`.
    #[serde(skip)]
    pub files: Vec<FileRecord>,
    /// Only with `keep_files`, and where no file is too young to be cached.
    pub summary: Option<Summary>,
    /// It is a stored summary's, so the files are as they were, and `files` is empty.
    #[serde(skip)]
    pub is_recalled: bool,
    /// Empty but for the text formats.
    pub reading: Reading,
    /// Names a lake table's snapshot, so that it can be read again.
    pub table_state: Option<String>,
    /// The files that a sync's `min_age` has left out, by their paths below the source.
    pub young: Vec<String>,
    /// The source has a data file without a byte, which is not among `files`.
    pub has_blank_files: bool,
}
