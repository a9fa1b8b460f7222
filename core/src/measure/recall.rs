//! What an earlier measurement spares a later one: files that are as they were, or all of it.

use std::collections::HashMap;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::sync::Arc;
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use serde::{Deserialize, Serialize};

use super::tally::{Extent, Layout};
use super::{FileFormat, MeasureOptions, Measurement};
use crate::error::{Error, Warned};
use crate::model::{Column, LogicalType};
use crate::source::SourceFile;

/// A file younger than a tick of its file system's clock can change again and keep its time. In nanoseconds:
/// a tick of the kernel's, and one of the coarsest among those that count whole seconds.
const FINE_TICK: i128 = 20_000_000;
const COARSE_TICK: i128 = 2_000_000_000;

/// What reading a file found, beside its layout.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Figures {
    /// For each column of the layout: how many values it has, and how far they reach.
    #[serde(with = "compact")]
    pub(super) columns: Vec<(u64, Extent)>,
    pub(super) codecs: Vec<String>,
    /// The columns that were read again in a merged type, by position.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) widened: Vec<(usize, LogicalType, Extent)>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub(super) warnings: Vec<Error>,
}

pub struct Remembered {
    pub layout: Arc<Layout>,
    pub rows: u64,
    pub figures: Figures,
}

/// By the files' stamps.
pub type RememberedFiles = HashMap<i64, Remembered>;

/// A whole measurement, which holds for as long as the listing has this digest.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Summary {
    pub digest: i64,
    pub(super) columns: Vec<Column>,
    pub(super) compression: Vec<String>,
    pub(super) warnings: Vec<Error>,
}

impl Summary {
    /// Without the records of its files.
    pub fn measurement(&self) -> Warned<Measurement> {
        let (columns, compression) = (self.columns.clone(), self.compression.clone());
        let value = Measurement { columns, compression, files: Vec::new(), summary: Some(self.clone()) };
        Warned { value, warnings: self.warnings.clone() }
    }
}

/// Tells one state of a file, read in one way, from every other.
pub(super) struct Stamper {
    reading: i64,
    /// When reading began, in nanoseconds since 1970.
    read_at: i128,
}

impl Stamper {
    pub fn new(source: &str, format: FileFormat, options: &MeasureOptions) -> Self {
        let options = MeasureOptions { threads: None, modified_after: None, keep_files: true, ..options.clone() };
        Self {
            // Another release may measure differently.
            reading: digest(&(env!("CARGO_PKG_VERSION"), source, format!("{format:?} {options:?}"))),
            read_at: now(),
        }
    }

    pub fn stamp(&self, file: &SourceFile) -> i64 {
        digest(&(self.reading, file))
    }

    pub fn stamp_all(&self, files: &[SourceFile]) -> i64 {
        digest(&(self.reading, files))
    }

    /// Waits out a fine tick, so that a file that has only just been written can be remembered too.
    pub fn let_settle(&mut self, files: &[SourceFile]) {
        let started = now();
        if files.iter().any(|file| (0..FINE_TICK).contains(&(started - file.modified))) {
            std::thread::sleep(Duration::from_nanos(FINE_TICK as u64));
        }
        self.read_at = now();
    }

    pub fn is_settled(&self, file: &SourceFile) -> bool {
        let tick = if file.modified % 1_000_000_000 == 0 { COARSE_TICK } else { FINE_TICK };
        // An ETag tells versions apart without a clock.
        file.etag.is_some() || file.modified + tick <= self.read_at
    }
}

fn now() -> i128 {
    SystemTime::now().duration_since(UNIX_EPOCH).unwrap_or_default().as_nanos() as i128
}

/// The same in every process of one build. Where builds differ, files are only read once more.
pub fn digest(value: &impl Hash) -> i64 {
    let mut hasher = DefaultHasher::new();
    value.hash(&mut hasher);
    hasher.finish() as i64
}

/// Arrays without names, since there is one for each column of each file.
mod compact {
    use serde::{Deserialize, Deserializer, Serializer};

    use super::Extent;

    pub fn serialize<S: Serializer>(columns: &[(u64, Extent)], to: S) -> Result<S::Ok, S::Error> {
        to.collect_seq(columns.iter().map(|(values, extent)| (values, extent.bytes, extent.chars, extent.days)))
    }

    pub fn deserialize<'de, D: Deserializer<'de>>(from: D) -> Result<Vec<(u64, Extent)>, D::Error> {
        let columns = Vec::deserialize(from)?.into_iter();
        Ok(columns.map(|(values, bytes, chars, days)| (values, Extent { bytes, chars, days })).collect())
    }
}
