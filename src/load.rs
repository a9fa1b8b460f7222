//! Loading files into a table of this database, which is created or widened first.

pub mod changes;
mod renames;
pub mod rows;
pub mod sync;

use pgrx::pg_sys::{self, FunctionCallInfo, Oid};
use schema_profile_core::change_list::TableChange;
use schema_profile_core::dialect;
use schema_profile_core::error::{Error, Result};
use schema_profile_core::model::{LogicalType, Profile, pair_names};
use schema_profile_core::render::{self, Placement, RenderOptions};
use schema_profile_core::source::Undeclared;
use schema_profile_core::stats::CachedFiles;
use schema_profile_core::workflow::{Catalog, History, LoadColumn, Request, Session};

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
        let attributes = relation::attributes(table)?;
        let (mut shape, dialect) = (relation::as_profile(&attributes), dialect::find("postgresql")?);
        let mut planned = render::evolution(&shape, profile, dialect, options)?;
        let untyped = untyped_columns(call, table, &attributes, history, profile, &planned.value)?;
        if !untyped.is_empty() {
            for detail in shape
                .columns
                .iter_mut()
                .enumerate()
                .filter(|(index, _)| untyped.contains(index))
                .filter_map(|(_, column)| column.detail.as_mut())
            {
                detail.logical_type = LogicalType::Null;
            }
            planned = render::evolution(&shape, profile, dialect, options)?;
        }
        for placement in planned.value.iter_mut().filter(|placement| {
            placement.existing.is_some_and(|index| relation::is_users_type(attributes[index].type_id))
        }) {
            placement.new_type = None;
        }
        Ok::<_, Error>((planned, untyped))
    };
    relation::lock(table, pg_sys::RowExclusiveLock);
    let first = plan()?.0.value;
    if first.iter().all(|placement| placement.new_type.is_none()) {
        return Ok(first);
    }
    let name = relation::qualified_name(table);
    lock_exclusively(table);
    let (planned, untyped) = plan()?;
    let placements = Backend.heed(planned, strict)?;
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
        let hint = "The table needs wider or further columns for the files. Make that change yourself, as its owner and after \
            dropping any view that stands in its way. diff_table lists what it lacks.";
        report::adding_hint(hint, || spi::run_once(&format!("ALTER TABLE {name} {}", actions.join(", "))));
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

/// The positions of the columns that are text only because the profile once had the null type for them, and hold no value.
fn untyped_columns(
    call: FunctionCallInfo,
    table: Oid,
    attributes: &[Attribute],
    history: &History,
    profile: &Profile,
    placements: &[Placement],
) -> Result<Vec<usize>> {
    let mut candidates = Vec::new();
    for placement in placements.iter().filter(|placement| placement.may_be_untyped) {
        if let Some(index) = placement.existing
            && is_unused(table, &attributes[index])?
        {
            candidates.push((index, &*profile.columns[placement.index].name));
        }
    }
    let (mut untyped, mut number) = (Vec::new(), history.newest.number - 1);
    while !candidates.is_empty()
        && number > 0
        && let Some(version) = catalog::open(call, |catalog| catalog.older_version(history.id, number))?
    {
        let names = version.columns.iter().map(|column| &*column.name);
        let mut earlier = pair_names(names, candidates.iter().map(|(_, name)| *name)).into_iter();
        let was_null = |_: &mut _| {
            earlier.next().flatten().is_some_and(|index| version.columns[index].logical_type() == LogicalType::Null)
        };
        untyped.extend(candidates.extract_if(.., was_null).map(|(index, _)| index));
        number -= 1;
    }
    Ok(untyped)
}

/// Whether the role may change the column, nothing such as a view or a default depends on it, and it holds only NULLs.
fn is_unused(table: Oid, column: &Attribute) -> Result<bool> {
    let (id, number) = (table.to_u32(), column.number);
    let is_free = format!(
        "SELECT FROM pg_catalog.pg_class c
          WHERE c.oid OPERATOR(pg_catalog.=) '{id}' AND c.relkind OPERATOR(pg_catalog.=) ANY ('{{r,p}}')
            AND pg_catalog.pg_has_role(c.relowner, 'USAGE')
            AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend
                             WHERE (refclassid, refobjid, refobjsubid) OPERATOR(pg_catalog.=) (c.tableoid, c.oid, {number}))"
    );
    let (table, column) = (relation::qualified_name(table), quote_identifier(&column.name));
    // The query's lock is given up again: two loads that kept it could not both go on to alter the table.
    transaction::read_only(|| {
        Ok(spi::holds(&is_free) && !spi::holds(&format!("SELECT FROM {table} WHERE {column} IS NOT NULL")))
    })
}

/// The actions of `ALTER TABLE` that give a column another type, and keep the rest of its definition.
fn widening(column: &Attribute, sql_type: &str, is_empty: bool) -> Result<Vec<String>> {
    let (name, (type_id, _)) = (quote_identifier(&column.name), query::resolve_type(sql_type)?);
    let using = if is_empty { " USING NULL" } else { "" };
    let retype = format!("TYPE {sql_type}{}{using}", column.collate_clause(type_id));
    let actions = [&*retype].into_iter().chain(column.storage_actions(type_id));
    Ok(actions.map(|action| format!("ALTER COLUMN {name} {action}")).collect())
}
