//! What a sync asks of the PostgreSQL that holds its table: the extension's own, or one that the command connects to.

use std::collections::HashMap;

use crate::error::{Result, Warned};
use crate::model::Profile;
use crate::render::{Placement, RenderOptions};
use crate::source::{Batch, FileRequest, Reject, Role, Undeclared};
use crate::stats::CachedFiles;
use crate::workflow::History;

pub trait Database {
    /// What the names of the record's tables begin with, their quoted schema included.
    fn record_prefix(&self) -> String;

    /// The number that the record knows a profile by, once its table is open.
    fn record_id(&self, profile_id: i64) -> i64;

    fn batch_run_num(&self) -> Option<i64>;

    /// One statement. Its parameters are of type text, and so are the columns of its rows.
    fn run(&self, sql: &str, parameters: &[&str]) -> Result<Answer>;

    /// Gives the `hint` to any error of `work` that has none.
    fn with_hint<T>(&self, hint: &str, work: impl FnOnce() -> Result<T>) -> Result<T>;

    /// With escapes for what the database's encoding lacks.
    fn storable(&self, text: &str) -> String;

    /// Creates the table if need be, and keeps other syncs out of it until the transaction ends, but no reader or writer.
    fn open_table(&self, name: &str, profile: &Profile, options: &RenderOptions, strict: bool) -> Result<SyncTable>;

    /// Adds and widens columns as `load_profile` does.
    fn evolve(
        &self,
        table: &SyncTable,
        history: &History,
        profile: &Profile,
        options: &RenderOptions,
        strict: bool,
    ) -> Result<Vec<Placement>>;

    fn copy(
        &self,
        table: &str,
        columns: &[LoadColumn],
        request: FileRequest,
        cached: &CachedFiles,
        undeclared: Undeclared,
    ) -> Result<Warned<Loaded>>;
}

pub struct Answer {
    /// How many rows the statement gave or changed.
    pub count: u64,
    pub rows: Vec<Vec<Option<String>>>,
}

pub struct SyncTable {
    pub oid: u32,
    /// With its schema, and quoted.
    pub name: String,
    pub is_new: bool,
}

/// A column of the table, and what fills it.
#[derive(Clone)]
pub struct LoadColumn {
    pub name: String,
    /// Its name in the files.
    pub source_name: String,
    pub field_key: Option<String>,
    pub role: Role,
}

impl LoadColumn {
    pub fn all(profile: &Profile, placements: &[Placement]) -> Vec<Self> {
        let column = |placement: &Placement| {
            let source = &profile.columns[placement.index];
            let field_key = source.field_key().map(str::to_owned);
            Self { name: placement.name.clone(), source_name: source.name.clone(), field_key, role: Role::Value }
        };
        placements.iter().map(column).collect()
    }

    pub(super) fn for_file(name: &str) -> Self {
        Self { name: name.to_owned(), source_name: name.to_owned(), field_key: None, role: Role::FileName }
    }
}

#[derive(Default)]
pub struct Loaded {
    /// Those that went into the table. A trigger may drop some.
    pub rows: u64,
    /// Those that each file gave, by its whole path.
    pub rows_by_file: HashMap<String, u64>,
    pub rejects: Vec<Reject>,
}

impl Loaded {
    pub fn count(&mut self, batch: &Batch) {
        *self.rows_by_file.entry(batch.file.clone()).or_default() += batch.rows;
    }
}

pub fn quoted(name: &str) -> String {
    format!("\"{}\"", name.replace('"', "\"\""))
}

/// The statements run under the caller's `search_path`, on which users' triggers rely, so they qualify every name.
pub fn qualified(sql: &str) -> String {
    sql.replace("==", "OPERATOR(pg_catalog.=)")
}
