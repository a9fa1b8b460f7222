//! A request to read files, as the caller puts it to whoever opens them.

mod format;
mod host;
mod measure_options;
mod partition;
mod pattern;
mod reading;
mod rows;
mod text_options;

use std::path::PathBuf;

pub use format::FileFormat;
pub use host::{Host, RemoteSettings, Rights};
pub use measure_options::{MeasureOptions, Syncing};
pub use partition::{NULL_FOLDER, PartitionValue, ProfilePartitions, partition_values};
pub use pattern::{Pattern, compile_glob, ensure_glob_fits, escape_glob};
pub use reading::{Decided, Form, Reading};
pub use rows::{Batch, Reject, Role, RowRequest, Undeclared, Wanted};
use serde::{Deserialize, Serialize};
pub use text_options::TextOptions;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct FileRequest {
    pub source: String,
    pub format: FileFormat,
    pub options: MeasureOptions,
    pub host: Host,
    pub pinned: Option<Pinned>,
}

/// The listing that an earlier call made, in place of a new one.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Pinned {
    pub files: Vec<SourceFile>,
    /// The positions of those to read, in the order in which to read them.
    pub chosen: Vec<usize>,
    /// As in `Measurement`.
    pub table_state: Option<String>,
    pub spellings: Spellings,
}

/// The paths below the source that a database's encoding cannot hold, each with the text that stands for it there.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Spellings(std::collections::HashMap<String, String>);

impl Spellings {
    pub fn new<'a>(paths: impl Iterator<Item = &'a str>, spell: impl Fn(&str) -> String) -> Self {
        let spelled = paths.filter(|path| !path.is_ascii()).map(|path| (path.to_owned(), spell(path)));
        Self(spelled.filter(|(path, text)| path != text).collect())
    }

    pub fn of<'a>(&'a self, path: &'a str) -> &'a str {
        self.0.get(path).map_or(path, String::as_str)
    }
}

impl FileRequest {
    /// With the default options.
    pub fn new(source: impl Into<String>, format: FileFormat, host: Host) -> Self {
        Self { source: source.into(), format, options: MeasureOptions::default(), host, pinned: None }
    }

    /// Which of the `listed` files to read, in order.
    pub fn chosen(&self, listed: usize) -> Vec<usize> {
        self.pinned.as_ref().map_or_else(|| (0..listed).collect(), |pinned| pinned.chosen.clone())
    }
}

#[derive(Clone, Debug, Default, Hash, Serialize, Deserialize)]
pub struct SourceFile {
    /// The path as messages show it.
    pub path: String,
    /// Where in `path` the part below the given folder begins.
    pub below: usize,
    pub size: u64,
    /// Nanoseconds since 1970.
    pub modified: i128,
    /// Changes whenever the content does.
    pub etag: Option<String>,
    /// The exact path, only where it is not UTF-8.
    #[serde(with = "crate::protocol::fields::path")]
    pub exact_path: Option<PathBuf>,
    /// In a lake table: a digest of what the log adds to the file, which is its partition values and its deletes.
    pub log_entry: Option<i64>,
}

impl SourceFile {
    pub fn relative_path(&self) -> &str {
        &self.path[self.below..]
    }

    /// None in a lake table, where the names of folders mean nothing.
    pub fn folder_values(&self) -> Vec<PartitionValue<'_>> {
        if self.log_entry.is_some() { Vec::new() } else { partition_values(self.relative_path()) }
    }
}

/// A row of `discover_sources`. It has either a format or a note.
#[derive(Debug, Serialize, Deserialize)]
pub struct DataSet {
    pub name: String,
    pub source: String,
    pub format: Option<String>,
    pub files: u64,
    pub bytes: u64,
    pub note: Option<String>,
}
