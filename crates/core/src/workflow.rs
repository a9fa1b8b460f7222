//! What the SQL functions and the command do, step by step. A `Catalog` keeps the profiles, and a `Session` reads
//! the sources, so the same steps run with a server and without one.

mod catalog;
mod diff;
mod evolve;
mod exchange;
mod follow;
mod judge;
mod lake;
mod load;
mod memory;
mod render;
mod request;
mod save;
mod sync;
mod target;

use std::collections::HashMap;

pub use catalog::{Catalog, History, Revision, Save, Storer, Target, object_name_of, object_path_of};
pub use diff::diff_files;
pub use evolve::{Evolution, LiveTable};
pub use memory::{KeptProfile, MemoryCatalog};
pub use request::{Format, ProfileRow, Request, profile_source};
pub use sync::{Answer, Database, LoadColumn, Loaded, SyncOptions, SyncTable, Synced, qualified, quoted};
pub use target::{FileState, TargetKey, TargetRecord, Targets};

use crate::error::{Code, Error, Result, Warned};
use crate::model::Column;
use crate::source::{FileRequest, Host};
use crate::stats::{CachedFiles, Measurement};

/// The caller's side: its rights and settings, its way to files and tables, and where its messages go.
pub trait Session {
    fn host(&self) -> Host;

    /// Microseconds since 1970.
    fn parse_time(&self, text: &str) -> Option<i64>;

    /// Microseconds.
    fn parse_interval(&self, text: &str) -> Option<i64>;

    /// A digest of the bytes of each file that the request has pinned and chosen.
    fn digest_files(&self, request: &FileRequest) -> Result<Vec<String>>;

    /// The digest of the `Summary` that measuring would give now.
    fn listing_digest(&self, request: &FileRequest) -> Result<i64>;

    /// Reads only the files that are not `cached`.
    fn measure_files(&self, request: &FileRequest, cached: CachedFiles) -> Result<Warned<Measurement>>;

    fn measure_table(&self, name: &str) -> Result<Warned<Vec<Column>>>;

    fn measure_query(&self, sql: &str) -> Result<Warned<Vec<Column>>>;

    /// The `COLLATE` clause of each column of a table, as far as the session can see one.
    fn collations(&self, _table: &str) -> HashMap<String, String> {
        HashMap::new()
    }

    fn warn(&self, warning: &Error);

    fn inform(&self, notice: &Error);

    /// Tells the warnings; under `strict`, the first is an error.
    fn heed<T>(&self, mut warned: Warned<T>, strict: bool) -> Result<T> {
        warned.warnings.extract_if(.., |told| told.code == Code::Notice).for_each(|notice| self.inform(&notice));
        if let Some(first) = warned.warnings.first().filter(|_| strict) {
            let others: Vec<_> =
                warned.warnings.iter().skip(1).take(20).map(|other| format!("Also {other}.")).collect();
            return Err(first
                .clone()
                .with_detail(format!("Option \"strict\" makes this an error. {}", others.join(" ")).trim_end()));
        }
        warned.warnings.iter().for_each(|warning| self.warn(warning));
        Ok(warned.value)
    }
}

/// Its methods have the names and the arguments of the SQL functions.
pub struct Workflow<'a, C, S> {
    pub catalog: &'a C,
    pub session: &'a S,
}
