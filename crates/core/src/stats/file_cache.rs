//! What an earlier measurement spares a later one: files that are as they were, or all of it.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;

use serde::{Deserialize, Serialize};

use super::{Evidence, Figures, Layout, Measurement, ValueBounds};
use crate::error::{Error, Warned};
use crate::model::{Column, LogicalType};
use crate::source::{FileFormat, FileRequest, MeasureOptions, Reading, SourceFile};

/// What reading a file found, beside its layout.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileStats {
    pub columns: Figures,
    pub details: Arc<FileDetails>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct FileDetails {
    /// With commas between them.
    pub codecs: String,
    /// For each column of a text format whose type the source decides.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub evidence: Vec<Option<Evidence>>,
    /// The columns that were read again in a merged type, by position.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub widened: Vec<(usize, LogicalType, ValueBounds)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub warnings: Vec<Error>,
    /// Of a text file that is not all ASCII.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub encoding: Option<String>,
    /// What else the reader of a text format needs in order not to open it again.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<serde_json::Value>,
}

/// Most files have no detail but their codecs. Among many files, those share theirs.
#[derive(Default)]
pub struct SharedDetails(HashMap<String, Arc<FileDetails>>);

impl SharedDetails {
    pub fn share(&mut self, mut stats: FileStats) -> FileStats {
        let FileDetails { codecs, evidence, widened, warnings, encoding, text } = &*stats.details;
        if evidence.is_empty() && widened.is_empty() && warnings.is_empty() && encoding.is_none() && text.is_none() {
            stats.details = self.0.entry(codecs.clone()).or_insert(stats.details).clone();
        }
        stats
    }
}

pub struct CachedFile {
    pub layout: Arc<Layout>,
    pub rows: u64,
    pub stats: FileStats,
}

/// The files that need no second read, by their cache keys.
pub type CachedFiles = HashMap<i64, CachedFile>;

/// A whole measurement, which holds for as long as the listing has this digest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub digest: i64,
    pub columns: Vec<Column>,
    #[serde(default)]
    pub format: Option<FileFormat>,
    pub compression: Vec<String>,
    pub warnings: Vec<Error>,
    #[serde(default, skip_serializing_if = "Reading::is_empty")]
    pub reading: Reading,
}

impl Summary {
    /// Without the records of its files.
    pub fn measurement(&self) -> Warned<Measurement> {
        let Self { columns, format, compression, reading, .. } = self.clone();
        let value = Measurement {
            columns,
            format,
            compression,
            summary: Some(self.clone()),
            is_recalled: true,
            reading,
            ..Measurement::default()
        };
        Warned { value, warnings: self.warnings.clone() }
    }
}

/// Tells one state of a file, read in one way, from every other.
pub struct CacheKeys {
    reading: i64,
}

impl CacheKeys {
    /// `format` is the one that was found.
    pub fn new(FileRequest { source, options, .. }: &FileRequest, format: FileFormat) -> Self {
        // Another release may measure differently.
        Self { reading: digest(&(env!("CARGO_PKG_VERSION"), reading_digest(source, format, options))) }
    }

    pub fn cache_key(&self, file: &SourceFile) -> i64 {
        digest(&(self.reading, file))
    }

    /// `schema` is a lake table's, which changes without any file.
    pub fn of_listing(&self, files: &[SourceFile], schema: impl Hash) -> i64 {
        digest(&(self.reading, files, schema))
    }
}

/// Equal for two requests that read each file alike.
pub fn reading_digest(source: &str, format: FileFormat, options: &MeasureOptions) -> i64 {
    let mut options = MeasureOptions { threads: None, modified_after: None, keep_files: true, ..options.clone() };
    // A snapshot chooses files, and changes none.
    (options.text.earlier, options.specific, options.snapshot) = Default::default();
    // What is remembered of a file has its rejects, whatever their number.
    (options.syncing, options.text.max_rejects) = (None, 0);
    digest(&(source, format!("{format:?} {options:?}")))
}

/// The same in every process of one build. Where builds differ, files are only read once more.
pub fn digest(value: &impl Hash) -> i64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish() as i64
}
