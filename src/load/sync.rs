//! This database, as a sync sees it.

use pgrx::pg_sys::{self, FunctionCallInfo, Oid};
use schema_profile_core::error::{Result, Warned};
use schema_profile_core::model::Profile;
use schema_profile_core::render::{Placement, RenderOptions};
use schema_profile_core::source::{FileRequest, Undeclared};
use schema_profile_core::stats::CachedFiles;
use schema_profile_core::workflow::{Answer, Database, History, LoadColumn, Loaded, SyncTable};

use super::{evolve, find_or_create, rows};
use crate::pg::pinned::PinnedSettings;
use crate::pg::{datum, relation, report, spi, syscache};
use crate::settings;

pub struct OwnDatabase(pub FunctionCallInfo);

impl Database for OwnDatabase {
    fn record_prefix(&self) -> String {
        syscache::quote_identifier(&syscache::schema_name(syscache::schema_of(self.0))) + ".t_sql_profile_"
    }

    fn record_id(&self, profile_id: i64) -> i64 {
        profile_id
    }

    fn batch_run_num(&self) -> Option<i64> {
        settings::batch_run_num()
    }

    fn run(&self, sql: &str, parameters: &[&str]) -> Result<Answer> {
        let _settings = PinnedSettings::without_jit();
        Ok(spi::connect(|connection| {
            let found = connection.execute_once(sql, &Vec::from_iter(parameters.iter().map(|text| (*text).into())));
            let rows = found.iter().map(|row| (0..row.width()).map(|column| row.text(column)).collect());
            Answer { count: found.count as u64, rows: rows.collect() }
        }))
    }

    fn with_hint<T>(&self, hint: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        report::adding_hint(hint, work).map_err(|error| error.or_hint(hint))
    }

    fn storable(&self, text: &str) -> String {
        datum::escaped_if_needed(text)
    }

    fn open_table(&self, name: &str, profile: &Profile, options: &RenderOptions, strict: bool) -> Result<SyncTable> {
        loop {
            let (table, is_new) = find_or_create(profile, name, options, strict)?;
            relation::ensure_may_insert(table)?;
            // The weakest lock that conflicts with itself.
            relation::lock(table, pg_sys::ShareUpdateExclusiveLock);
            if relation::find(name) == Some(table) {
                return Ok(SyncTable { oid: table.to_u32(), name: relation::qualified_name(table), is_new });
            }
            relation::unlock(table, pg_sys::ShareUpdateExclusiveLock);
        }
    }

    fn evolve(
        &self,
        table: &SyncTable,
        history: &History,
        profile: &Profile,
        options: &RenderOptions,
        strict: bool,
    ) -> Result<Vec<Placement>> {
        evolve(self.0, Oid::from(table.oid), history, profile, options, strict)
    }

    fn copy(
        &self,
        table: &str,
        columns: &[LoadColumn],
        request: FileRequest,
        cached: &CachedFiles,
        undeclared: Undeclared,
    ) -> Result<Warned<Loaded>> {
        rows::copy(relation::find_existing(table)?, columns, request, cached, undeclared)
    }
}
