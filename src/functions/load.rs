//! `scan_source`, `scan_source_as` and `load_profile`.

use pgrx::pg_sys::{FunctionCallInfo, Oid};
use pgrx::prelude::*;
use schema_profile_core::change_list::{self, TableChange};
use schema_profile_core::dialect;
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::measure::Undeclared;
use schema_profile_core::model::Profile;
use schema_profile_core::options::Options;
use schema_profile_core::render::{self, Placement, RenderOptions};

use super::arguments::{self, required};
use crate::measuring::{Format, Request};
use crate::pg::catalog::quote_identifier;
use crate::pg::datum::{Jsonb, Text};
use crate::pg::receive::Receiver;
use crate::pg::report::{boundary, heed};
use crate::pg::rowset::RowSet;
use crate::pg::{copy, relation, spi};
use crate::store::{self, AgentArgs};
use crate::{changing, reading};

#[pg_extern(sql = false)]
fn scan_source(call: FunctionCallInfo, source: Option<Text>, format: Option<Text>, options: Option<Jsonb>) {
    boundary(|| {
        let mut options = arguments::options(options)?;
        let request = Request::read(arguments::text(source, "source")?, &arguments::format(format)?, &mut options)?;
        options.finish()?;
        let mut rows = RowSet::new(call)?;
        let wanted: Vec<_> = rows
            .columns
            .iter()
            .zip(&rows.receivers)
            .map(|(column, receiver)| reading::wanted(&column.name, column, receiver))
            .collect();
        request.read_rows(&wanted, Undeclared::Ignore, |next| {
            while let Some(batch) = next()? {
                rows.append(&batch);
            }
            Ok(())
        })
    });
}

#[pg_extern(sql = false)]
fn scan_source_as(
    call: FunctionCallInfo,
    _row_type: Option<pgrx::AnyElement>,
    source: Option<Text>,
    format: Option<Text>,
    options: Option<Jsonb>,
) {
    scan_source(call, source, format, options);
}

#[pg_extern(sql = false)]
fn load_profile(
    call: FunctionCallInfo,
    profile_id: Option<i64>,
    table_name: Option<Text>,
    source: Option<Text>,
    options: Option<Jsonb>,
) -> i64 {
    boundary(|| {
        let (id, table_name) = (
            required(profile_id, "profile_id")?,
            required(arguments::before_options(table_name, "table_name")?, "table_name")?,
        );
        let (source, mut options) = (arguments::before_options(source, "source")?, arguments::options(options)?);
        let (history, recorded) = store::open(call, |store| {
            store.ensure_set_up()?;
            Ok((store.history(id)?, AgentArgs::parse(&store.header(id)?.agent_args)))
        })?;
        let profile = history.profile(history.newest.clone());
        let changes = options.read("changes", "change lists", |list| Some(change_list::parse(list)))?.transpose()?;
        let rendering = RenderOptions { partitions: None, ..RenderOptions::read(&mut options)? };
        let request = request(&profile, recorded, source, &mut options)?;
        let rendering =
            RenderOptions { partitions: Some(request.options.partitions), terminator: String::new(), ..rendering };

        let (table, is_new) = find_or_create(&profile, &table_name, &rendering, request.strict)?;
        if let Some(changes) = changes.filter(|_| !is_new) {
            changing::apply(call, table, &changes)?;
        }
        let placements = evolve(call, table, &profile, &rendering, request.strict)?;
        load(table, &profile, &placements, &request)
    })
}

/// The source is read as the profile's was, unless the options say otherwise.
fn request(profile: &Profile, recorded: AgentArgs, source: Option<String>, options: &mut Options) -> Result<Request> {
    let recorded_format =
        recorded.file_format.filter(|format| matches!(Format::find(format), Ok((_, Format::Files(_)))));
    let Some(path) = source.clone().or(recorded.source.clone().filter(|_| recorded_format.is_some())) else {
        return Err(Error::new(Code::NotReady, format!("profile \"{}\" has no recorded files", profile.name))
            .with_hint("Pass a source."));
    };
    let format = options.text("format")?.or(recorded_format).unwrap_or_else(|| "parquet".to_owned());
    Request::read(path.clone(), &format, options)?.file_format()?;
    options.finish()?;
    let replayed = recorded.options.as_deref().map(Options::parse).transpose()?.unwrap_or_default();
    // A time that chose among the recorded files says nothing about others.
    let replayed = replayed.without("strict").without(if source.is_some() { "modified_after" } else { "" });
    let mut request = Request::read(path, &format, &mut options.clone().or(replayed))?;
    // One day's folder, loaded alone, keeps the partition values that it has in the profile's source.
    request.options.partition_root = recorded.source;
    Ok(request)
}

fn find_or_create(profile: &Profile, name: &str, options: &RenderOptions, strict: bool) -> Result<(Oid, bool)> {
    if let Some(table) = relation::find(name) {
        return Ok((table, false));
    }
    heed(render::render_ddl(profile, dialect::find("postgresql")?, Some(name), options)?, strict)?
        .iter()
        .for_each(|statement| spi::run_once(statement));
    Ok((relation::find_existing(name)?, true))
}

/// Adds and widens columns. It never drops a constraint, and never replaces a domain.
fn evolve(
    call: FunctionCallInfo,
    table: Oid,
    profile: &Profile,
    options: &RenderOptions,
    strict: bool,
) -> Result<Vec<Placement>> {
    let plan = || {
        let attributes = relation::attributes(table)?;
        let mut planned =
            render::evolution(&relation::as_profile(&attributes), profile, dialect::find("postgresql")?, options)?;
        for placement in planned.value.iter_mut().filter(|placement| {
            placement.existing.is_some_and(|index| relation::is_users_type(attributes[index].type_id))
        }) {
            placement.new_type = None;
        }
        Ok::<_, Error>(planned)
    };
    relation::lock(table, pg_sys::RowExclusiveLock);
    let first = plan()?.value;
    if first.iter().all(|placement| placement.new_type.is_none()) {
        return Ok(first);
    }
    // Another load may be making the same changes. If both kept their weaker locks, each would wait for the other.
    let name = relation::qualified_name(table);
    relation::unlock(table, pg_sys::RowExclusiveLock);
    relation::unlock(table, pg_sys::AccessShareLock);
    spi::run_once(&format!("LOCK TABLE {name} IN ACCESS EXCLUSIVE MODE"));
    let placements = heed(plan()?, strict)?;
    let attributes = relation::attributes(table)?;
    let (actions, changes): (Vec<_>, Vec<_>) = placements
        .iter()
        .filter_map(|placement| {
            let (column, sql_type) = (placement.name.clone(), placement.new_type.clone()?);
            Some(match placement.existing {
                Some(index) => (widening(&attributes[index], &sql_type), TableChange::Convert { column, sql_type }),
                None => (
                    format!("ADD COLUMN {} {sql_type}", quote_identifier(&column)),
                    TableChange::Append { column, sql_type },
                ),
            })
        })
        .unzip();
    if !actions.is_empty() {
        spi::run_once(&format!("ALTER TABLE {name} {}", actions.join(", ")));
        store::open(call, |store| store.log_changes(table, &changes))?;
    }
    Ok(placements)
}

/// Files' times without a zone are read as UTC, so those in the table must be too, whatever the session's zone.
fn widening(column: &relation::Attribute, sql_type: &str) -> String {
    let name = quote_identifier(&column.name);
    let gains_zone =
        matches!(column.type_id, pg_sys::DATEOID | pg_sys::TIMESTAMPOID) && sql_type.starts_with("TIMESTAMPTZ");
    let using = if gains_zone { format!(" USING {name}::timestamp AT TIME ZONE 'UTC'") } else { String::new() };
    format!("ALTER COLUMN {name} TYPE {sql_type}{using}")
}

fn load(table: Oid, profile: &Profile, placements: &[Placement], request: &Request) -> Result<i64> {
    let attributes = relation::attributes(table)?;
    let (mut names, mut receivers, mut wanted) = (Vec::new(), Vec::new(), Vec::new());
    for placement in placements {
        let Some(column) = attributes.iter().find(|column| column.name == placement.name) else {
            return Err(Error::new(
                Code::UndefinedColumn,
                format!("column \"{}\" is missing from the table", placement.name),
            )
            .with_hint("Retry the load."));
        };
        let receiver = Receiver::new(column.type_id, column.type_modifier)?;
        wanted.push(reading::wanted(&profile.columns[placement.index].name, column, &receiver));
        names.push(&*column.name);
        receivers.push(receiver);
    }
    request
        .read_rows(&wanted, Undeclared::Warn, |next| copy::copy_from(table, &names, &mut receivers, next))
        .map(|rows| rows as i64)
}
