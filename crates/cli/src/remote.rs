//! `sync`: a PostgreSQL without the extension, as a sync sees it through one transaction.

mod columns;
mod connection;
mod evolve;
mod record;
mod rows;
mod server;
mod target;
mod text_input;

use std::cell::Cell;

use schema_profile_core::dialect;
use schema_profile_core::error::{Code, Error, Result, Warned};
use schema_profile_core::model::Profile;
use schema_profile_core::options::Options;
use schema_profile_core::render::{self, Placement, RenderOptions};
use schema_profile_core::source::{FileRequest, Undeclared};
use schema_profile_core::stats::CachedFiles;
use schema_profile_core::workflow::{
    Answer, Database, Format, History, LoadColumn, Loaded, MemoryCatalog, Session, SyncTable, Synced, Workflow,
};

use crate::input::absolute;
use crate::profile_file;
use crate::session::Terminal;
use record::Record;
use server::Server;
use target::Target;

/// That of a table's profile, unless it has several.
const PROFILE_NAME: &str = "default";

type Steps<'a> = Workflow<'a, MemoryCatalog, Terminal>;

pub fn sync(
    steps: &Steps,
    source: &str,
    format: &str,
    connection: &str,
    table: &str,
    mut options: Options,
) -> Result<Synced> {
    let (format, kind) = Format::find(format)?;
    if !matches!(kind, Format::Files(_)) || source.ends_with(profile_file::ENDING) {
        return Err(Error::invalid("only a source of files can be synced")
            .with_hint("Give a file, a folder, a glob or a bucket's URL. The profile is kept in the database."));
    }
    let (source, name) = (absolute(source)?, options.text("profile_name")?);
    let name = name.as_deref().unwrap_or(PROFILE_NAME);

    let server = Server::begin(connection::connect(connection)?)?;
    let target = Target::lock(&server, table)?;
    let record = Record::open(&server, &target)?;
    let (id, earlier) = steps.catalog.resume(name, record.read(&target, name)?, &source, format)?;
    if let Some(earlier) = earlier.filter(|earlier| earlier.trim_end_matches('/') != source.trim_end_matches('/')) {
        steps.session.inform(
            &Error::new(Code::Notice, format!("the source was \"{earlier}\" last time, and is taken to be the same"))
                .with_hint("For several sources in one table, give each its own option \"profile_name\"."),
        );
    }
    let remote = Remote { steps, server: &server, target: &target, record: &record, name, id: Cell::new(None) };
    let synced = steps.sync_profile(&remote, id, table, options.without("profile_name"))?;
    if let Some(record_id) = remote.id.get() {
        record.write(record_id, steps.catalog.keep(id)?)?;
        server.commit()?;
    }
    for alert in steps.catalog.alerts(id)? {
        steps.session.warn(&Error::new(Code::Notice, "a new file has raised an alert").with_detail(alert.to_string()));
    }
    Ok(synced)
}

struct Remote<'a> {
    steps: &'a Steps<'a>,
    server: &'a Server,
    target: &'a Target,
    record: &'a Record<'a>,
    /// The profile's name, and its id in the record once the table is open.
    name: &'a str,
    id: Cell<Option<i64>>,
}

impl Database for Remote<'_> {
    fn record_prefix(&self) -> String {
        self.record.prefix.clone()
    }

    fn record_id(&self, _: i64) -> i64 {
        self.id.get().expect("the table is open")
    }

    fn batch_run_num(&self) -> Option<i64> {
        None
    }

    fn run(&self, sql: &str, parameters: &[&str]) -> Result<Answer> {
        self.server.run(sql, parameters)
    }

    fn with_hint<T>(&self, hint: &str, work: impl FnOnce() -> Result<T>) -> Result<T> {
        work().map_err(|error| error.or_hint(hint))
    }

    fn storable(&self, text: &str) -> String {
        let escaped = |c: char| if c.is_ascii() { c.to_string() } else { c.escape_unicode().to_string() };
        if self.server.is_utf8 { text.to_owned() } else { text.chars().map(escaped).collect() }
    }

    fn open_table(&self, _: &str, profile: &Profile, options: &RenderOptions, strict: bool) -> Result<SyncTable> {
        let (name, is_new) = (self.target.name.clone(), self.target.oid.is_none());
        if is_new {
            let options = RenderOptions { if_not_exists: false, ..options.clone() };
            let statements = render::render_ddl(profile, dialect::find("postgresql")?, Some(&name), &options)?;
            self.steps.session.heed(statements, strict)?.iter().try_for_each(|sql| self.server.execute(sql))?;
        }
        let oid = self.server.value("SELECT $1::pg_catalog.regclass::pg_catalog.oid::pg_catalog.text", &[&name])?;
        let table = SyncTable { oid, name, is_new };
        self.id.set(Some(self.record.enrol(&table, self.name)?));
        Ok(table)
    }

    fn evolve(
        &self,
        table: &SyncTable,
        history: &History,
        profile: &Profile,
        options: &RenderOptions,
        strict: bool,
    ) -> Result<Vec<Placement>> {
        evolve::evolve(self.steps, self.server, table, history, profile, options, strict)
    }

    fn copy(
        &self,
        table: &str,
        columns: &[LoadColumn],
        request: FileRequest,
        cached: &CachedFiles,
        undeclared: Undeclared,
    ) -> Result<Warned<Loaded>> {
        rows::copy(self.server, table, columns, request, cached, undeclared)
    }
}
