//! Loading files into a table of this database, which is created or widened first.

pub mod changes;
mod renames;
pub mod rows;
pub mod sync;

use pgrx::pg_sys::{self, FunctionCallInfo, Oid};
use schema_profile_core::change_list::TableChange;
use schema_profile_core::dialect;
use schema_profile_core::diff::Version;
use schema_profile_core::error::Result;
use schema_profile_core::model::Profile;
use schema_profile_core::render::{self, Placement, RenderOptions};
use schema_profile_core::source::Undeclared;
use schema_profile_core::stats::CachedFiles;
use schema_profile_core::workflow::{Catalog, Evolution, History, LiveTable, LoadColumn, Request, Session};

use crate::catalog;
use crate::pg::pinned::PinnedSettings;
use crate::pg::relation::{self, Attribute};
use crate::pg::syscache::quote_identifier;
use crate::pg::{query, report, spi, transaction};
use crate::session::Backend;

/// Gives the number of rows. `changes` apply only to a table that was there before.
pub fn load_into(
    call: FunctionCallInfo,
    table_name: &str,
    history: &History,
    profile: &Profile,
    changes: Option<&[TableChange]>,
    options: &RenderOptions,
    request: &Request,
) -> Result<i64> {
    let (table, is_new) = find_or_create(profile, table_name, options, request.strict)?;
    if let Some(changes) = changes.filter(|_| !is_new) {
        changes::apply(call, table, changes)?;
    }
    if !is_new && request.follows_renames {
        renames::follow(call, table, history, options)?;
    }
    let placements = evolve(call, table, history, profile, options, request.strict)?;
    let (columns, undeclared) = (LoadColumn::all(profile, &placements), Undeclared::Warn.or_refuse(request.strict));
    let loaded = rows::copy(table, &columns, request.for_files(&Backend)?, &CachedFiles::new(), undeclared)?;
    Ok(Backend.heed(loaded, request.strict)?.rows as i64)
}

fn find_or_create(profile: &Profile, name: &str, options: &RenderOptions, strict: bool) -> Result<(Oid, bool)> {
    if let Some(table) = relation::find_after_changes(name) {
        return Ok((table, false));
    }
    let options = RenderOptions { if_not_exists: false, ..options.clone() };
    let statements =
        Backend.heed(render::render_ddl(profile, dialect::find("postgresql")?, Some(name), &options)?, strict)?;
    let create = || {
        statements.iter().for_each(|statement| spi::run_once(statement));
        relation::find_existing(name)
    };
    // Where another transaction is creating the table too, this waits for it, and fails if it commits.
    if let Ok(table) = transaction::attempt(create) {
        return Ok((table, true));
    }
    // Any other failure happens again, and is raised.
    relation::find_after_changes(name).map_or_else(|| Ok((create()?, true)), |table| Ok((table, false)))
}

/// Adds and widens columns. It never drops a constraint, and never replaces a domain.
fn evolve(
    call: FunctionCallInfo,
    table: Oid,
    history: &History,
    profile: &Profile,
    options: &RenderOptions,
    strict: bool,
) -> Result<Vec<Placement>> {
    let plan = || {
        let own = OwnTable { call, table, attributes: relation::attributes(table)?, profile_id: history.id };
        Evolution::plan(&own, history, profile, options)
    };
    relation::lock(table, pg_sys::RowExclusiveLock);
    let first = plan()?;
    if first.changes_nothing() {
        return Ok(first.placements.value);
    }
    let name = relation::qualified_name(table);
    lock_exclusively(table);
    let Evolution { placements, untyped } = plan()?;
    let placements = Backend.heed(placements, strict)?;
    let attributes = relation::attributes(table)?;
    let (mut actions, mut changes) = (Vec::new(), Vec::new());
    for placement in &placements {
        let (column, Some(sql_type)) = (placement.name.clone(), placement.new_type.clone()) else { continue };
        if let Some(index) = placement.existing {
            actions.extend(widening(&attributes[index], &sql_type, untyped.contains(&index))?);
            changes.push(TableChange::Convert { column, sql_type });
        } else {
            actions.push(format!("ADD COLUMN {} {sql_type}", quote_identifier(&column)));
            changes.push(TableChange::Append { column, sql_type });
        }
    }
    if !actions.is_empty() {
        // Files' times without a zone are read as UTC, so those in the table must be too, whatever the session's zone.
        let settings = PinnedSettings::begin();
        report::adding_hint(Evolution::HINT, || spi::run_once(&format!("ALTER TABLE {name} {}", actions.join(", "))));
        drop(settings);
        catalog::open(call, |catalog| catalog.log_changes(table, &changes))?;
    }
    Ok(placements)
}

/// Another load may be making the same changes. If both kept their weaker locks, each would wait for the other.
fn lock_exclusively(table: Oid) {
    let name = relation::qualified_name(table);
    relation::unlock(table, pg_sys::RowExclusiveLock);
    relation::unlock(table, pg_sys::AccessShareLock);
    spi::run_once(&format!("LOCK TABLE {name} IN ACCESS EXCLUSIVE MODE"));
}

struct OwnTable {
    call: FunctionCallInfo,
    table: Oid,
    attributes: Vec<Attribute>,
    profile_id: i64,
}

impl LiveTable for OwnTable {
    fn shape(&self) -> Profile {
        relation::as_profile(&self.attributes)
    }

    fn has_users_type(&self, column: usize) -> bool {
        relation::is_users_type(self.attributes[column].type_id)
    }

    fn is_unused(&self, column: usize) -> Result<bool> {
        let is_free = Evolution::is_free(self.table.to_u32(), self.attributes[column].number);
        let (table, column) = (relation::qualified_name(self.table), quote_identifier(&self.attributes[column].name));
        // The query's lock is given up again: two loads that kept it could not both go on to alter the table.
        transaction::read_only(|| {
            Ok(spi::holds(&is_free) && !spi::holds(&format!("SELECT FROM {table} WHERE {column} IS NOT NULL")))
        })
    }

    fn older_version(&self, number: i32) -> Result<Option<Version>> {
        catalog::open(self.call, |catalog| catalog.older_version(self.profile_id, number))
    }
}

/// The actions of `ALTER TABLE` that give a column another type, and keep the rest of its definition.
fn widening(column: &Attribute, sql_type: &str, is_empty: bool) -> Result<Vec<String>> {
    let (name, (type_id, _)) = (quote_identifier(&column.name), query::resolve_type(sql_type)?);
    let using = if is_empty { " USING NULL" } else { "" };
    let retype = format!("TYPE {sql_type}{}{using}", column.collate_clause(type_id));
    let actions = [&*retype].into_iter().chain(column.storage_actions(type_id));
    Ok(actions.map(|action| format!("ALTER COLUMN {name} {action}")).collect())
}
