//! Loading files into a table of this database, which is created or widened first.

use pgrx::pg_sys::{self, FunctionCallInfo, Oid};
use schema_profile_core::change_list::TableChange;
use schema_profile_core::dialect;
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::measure::Undeclared;
use schema_profile_core::model::Profile;
use schema_profile_core::render::{self, Placement, RenderOptions};

use crate::measuring::Request;
use crate::pg::catalog::quote_identifier;
use crate::pg::receive::Receiver;
use crate::pg::report::heed;
use crate::pg::{copy, query, relation, spi};
use crate::{changing, reading, store};

/// Gives the number of rows. `changes` apply only to a table that was there before.
pub fn load_into(
    call: FunctionCallInfo,
    table_name: &str,
    profile: &Profile,
    changes: Option<&[TableChange]>,
    options: &RenderOptions,
    request: &Request,
) -> Result<i64> {
    let (table, is_new) = find_or_create(profile, table_name, options, request.strict)?;
    if let Some(changes) = changes.filter(|_| !is_new) {
        changing::apply(call, table, changes)?;
    }
    let placements = evolve(call, table, profile, options, request.strict)?;
    load(table, profile, &placements, request)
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
    let (mut actions, mut changes) = (Vec::new(), Vec::new());
    for placement in &placements {
        let (column, Some(sql_type)) = (placement.name.clone(), placement.new_type.clone()) else { continue };
        if let Some(index) = placement.existing {
            actions.extend(widening(&attributes[index], &sql_type)?);
            changes.push(TableChange::Convert { column, sql_type });
        } else {
            actions.push(format!("ADD COLUMN {} {sql_type}", quote_identifier(&column)));
            changes.push(TableChange::Append { column, sql_type });
        }
    }
    if !actions.is_empty() {
        spi::run_once(&format!("ALTER TABLE {name} {}", actions.join(", ")));
        store::open(call, |store| store.log_changes(table, &changes))?;
    }
    Ok(placements)
}

/// Files' times without a zone are read as UTC, so those in the table must be too, whatever the session's zone.
fn widening(column: &relation::Attribute, sql_type: &str) -> Result<Vec<String>> {
    let (name, (type_id, _)) = (quote_identifier(&column.name), query::resolve_type(sql_type)?);
    let gains_zone =
        matches!(column.type_id, pg_sys::DATEOID | pg_sys::TIMESTAMPOID) && sql_type.starts_with("TIMESTAMPTZ");
    let using = if gains_zone { format!(" USING {name}::timestamp AT TIME ZONE 'UTC'") } else { String::new() };
    let retype = format!("TYPE {sql_type}{}{using}", column.collate_clause(type_id));
    let actions = [&*retype].into_iter().chain(column.storage_actions(type_id));
    Ok(actions.map(|action| format!("ALTER COLUMN {name} {action}")).collect())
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
