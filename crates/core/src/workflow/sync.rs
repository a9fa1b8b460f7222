//! `sync_profile`: one listing, one plan, and one transaction for the rows and the record of their files.

mod database;
mod options;
mod plan;
mod record;
mod table;
mod upsert;

pub use database::{Answer, Database, LoadColumn, Loaded, SyncTable, qualified, quoted};
use options::Mode;
pub use options::SyncOptions;
use plan::Plan;
use record::Record;
use serde::Serialize;
use table::Table;

use super::save::Saved;
use super::{Catalog, Session, Workflow};
use crate::error::{Code, Error, Result, Warned};
use crate::options::Options;
use crate::source::{FileFormat, FileRequest, Pinned, Spellings, Undeclared};
use crate::stats::{CachedFiles, FileRecord};

/// For any failure that has no hint of its own.
const GO_ON: &str =
    "The table, the record of its files and the profile are as they were. Remove the cause, and sync again.";

/// The row of `sync_profile`. A row that is replaced counts as removed and as added.
#[derive(Default, Serialize)]
pub struct Synced {
    pub files: u64,
    pub rows_added: u64,
    pub rows_removed: u64,
    pub rows_rejected: u64,
    pub version: i32,
}

impl<C: Catalog, S: Session> Workflow<'_, C, S> {
    /// The caller commits all of it, or none.
    pub fn sync_profile(
        &self,
        database: &impl Database,
        id: i64,
        table_name: &str,
        options: Options,
    ) -> Result<Synced> {
        database.with_hint(GO_ON, || self.sync(database, id, table_name, options))
    }

    fn sync(&self, database: &impl Database, id: i64, table_name: &str, options: Options) -> Result<Synced> {
        let (options, refreshing) = SyncOptions::split(options, self.session)?;
        // Before the listing, so that an older listing is never applied after a newer one.
        self.catalog.lock(id)?;
        let saved = self.refresh_for_sync(id, &refreshing, options.syncing)?;
        let history = self.catalog.history(id)?;
        if history.newest.number == 0 {
            return self.before_any_file(&saved);
        }
        let (profile, strict) = (history.newest_profile(), saved.request.strict);
        let table = Table { database, found: database.open_table(table_name, &profile, &options.rendering, strict)? };
        let record = Record { database, profile_id: database.record_id(id), table: &table.found };
        let earlier = record.read()?;
        let format = saved.measurement.format.unwrap_or(FileFormat::Parquet);
        let settings = options.settings(earlier.as_ref().map(|state| &state.settings), format, &profile)?;

        let mut synced = Synced { version: history.newest.number, ..Synced::default() };
        if options.reload {
            synced.rows_removed = table.delete_all()?;
            record.forget_files()?;
        }
        let (is_shared, known) = (record.is_shared(settings.mode)?, record.files()?);
        let request = SourceRequest::new(self.session, database, &saved, &options)?;
        let new_columns = earlier.as_ref().map_or(Vec::new(), |state| plan::new_columns(&state.version(), &profile));
        let plan = Plan::new(
            &saved.measurement,
            &request.spellings,
            &known,
            &new_columns,
            settings.mode,
            &options,
            |files| self.session.digest_files(&request.of(files.to_vec())),
        )?;
        let warnings = table.check(&settings, earlier.as_ref().map(|state| &state.settings), &known, is_shared)?;
        self.session
            .heed(Warned { value: (), warnings: [warnings, plan.messages(&table.found.name)].concat() }, strict)?;

        if let Some(state) = &earlier {
            table.follow_renames(&state.version(), &history.newest, &options.rendering)?;
        }
        let placements = database.evolve(&table.found, &history, &profile, &options.rendering, strict)?;
        let mut columns = LoadColumn::all(&profile, &placements);
        if settings.mode == Mode::Upsert {
            columns.extend(table.departed_columns(&history.newest, &options.rendering)?);
        }
        table.prepare(&settings, &mut columns)?;
        if let Some(column) = settings.file_column.as_ref().filter(|_| settings.mode == Mode::Mirror) {
            synced.rows_removed += table.delete_files(column, &plan.outdated)?;
        }
        let load = Load { session: self.session, database, request: &request };
        let loaded = match settings.mode {
            _ if plan.due.is_empty() => Loaded::default(),
            Mode::Upsert => upsert::run(&table, &load, &plan, &columns, &mut synced)?,
            _ => {
                let loaded = load.copy(&table.found.name, &columns, plan.due_files(), false)?;
                synced.rows_added = loaded.rows;
                loaded
            }
        };
        record.write(settings, &history.newest, &plan, &loaded)?;
        Ok(Synced { files: plan.due.len() as u64, rows_rejected: loaded.rejects.len() as u64, ..synced })
    }

    /// The command's first sync has no profile to make a table from.
    fn before_any_file(&self, saved: &Saved) -> Result<Synced> {
        if saved.measurement.young.is_empty() {
            let message = format!("source \"{}\" has no files with columns", saved.request.source);
            return Err(Error::new(Code::MissingFile, message).with_hint("The first sync of a table needs one."));
        }
        self.session.inform(&Error::new(Code::Notice, "every file is younger than option \"min_age\", so all wait"));
        Ok(Synced::default())
    }
}

/// Asks for some of the very files that were measured.
struct SourceRequest<'a> {
    request: FileRequest,
    saved: &'a Saved,
    spellings: Spellings,
}

impl<'a> SourceRequest<'a> {
    fn new(session: &impl Session, database: &impl Database, saved: &'a Saved, options: &SyncOptions) -> Result<Self> {
        let mut request = saved.request.for_files(session)?;
        request.format = saved.measurement.format.unwrap_or(request.format);
        let reading = &mut request.options;
        reading.text.earlier = saved.measurement.reading.clone().or(std::mem::take(&mut reading.text.earlier));
        reading.text.max_rejects = options.max_rejects.unwrap_or(saved.max_rejects);
        reading.nul = options.nul;
        let paths = saved.measurement.files.iter().map(|record| record.file.relative_path());
        let paths = paths.chain(saved.measurement.young.iter().map(String::as_str));
        Ok(Self { request, saved, spellings: Spellings::new(paths, |path| database.storable(path)) })
    }

    fn files(&self) -> &'a [FileRecord] {
        &self.saved.measurement.files
    }

    fn of(&self, chosen: Vec<usize>) -> FileRequest {
        let files = self.files().iter().map(|record| record.file.clone()).collect();
        let (table_state, spellings) = (self.saved.measurement.table_state.clone(), self.spellings.clone());
        let pinned = Pinned { files, chosen, table_state, spellings };
        FileRequest { pinned: Some(pinned), ..self.request.clone() }
    }
}

struct Load<'a, S, D> {
    session: &'a S,
    database: &'a D,
    request: &'a SourceRequest<'a>,
}

impl<S: Session, D: Database> Load<'_, S, D> {
    /// Files that are read `again` were judged when they were loaded.
    fn copy(&self, table: &str, columns: &[LoadColumn], files: Vec<usize>, again: bool) -> Result<Loaded> {
        let (mut request, strict) = (self.request.of(files), self.request.saved.request.strict);
        if again {
            request.options.text.max_rejects = u64::MAX;
        }
        // How one CSV file is read depends on the starts of all, which are remembered.
        let with_starts = self.request.files().iter().filter(|_| request.format == FileFormat::Csv);
        let cached: CachedFiles = with_starts.map(|record| (record.cache_key, record.cached())).collect();
        let undeclared = if again { Undeclared::Ignore } else { Undeclared::Warn.or_refuse(strict) };
        let mut loaded = self.database.copy(table, columns, request, &cached, undeclared)?;
        loaded
            .warnings
            .retain(|told| !again && told.code != Code::Notice && !self.request.saved.warnings.contains(told));
        self.session.heed(loaded, strict)
    }
}
