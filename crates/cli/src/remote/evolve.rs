//! Adds and widens a table's columns.

use schema_profile_core::convert::oid;
use schema_profile_core::diff::Version;
use schema_profile_core::error::Result;
use schema_profile_core::model::Profile;
use schema_profile_core::render::{Placement, RenderOptions};
use schema_profile_core::workflow::{Catalog, Evolution, History, LiveTable, Session, SyncTable, quoted};

use super::Steps;
use super::columns::{Attribute, attributes, letter};
use super::server::Server;

const NEW_TYPE: &str = "
    SELECT typstorage::pg_catalog.text, (NOT typcollation == 0)::pg_catalog.text
      FROM pg_catalog.pg_type WHERE oid == $1::pg_catalog.regtype";

pub fn evolve(
    steps: &Steps,
    server: &Server,
    table: &SyncTable,
    history: &History,
    profile: &Profile,
    options: &RenderOptions,
    strict: bool,
) -> Result<Vec<Placement>> {
    let live = RemoteTable { steps, server, table, attributes: attributes(server, &table.name)?, id: history.id };
    let plan = || Evolution::plan(&live, history, profile, options);
    let first = plan()?;
    if first.changes_nothing() {
        return Ok(first.placements.value);
    }
    let lock = format!("LOCK TABLE {} IN ACCESS EXCLUSIVE MODE", table.name);
    server.execute(&lock).map_err(|error| error.or_hint(Evolution::HINT))?;
    // A column that was unused may have been given a value since.
    let Evolution { placements, untyped } = plan()?;
    let placements = steps.session.heed(placements, strict)?;
    let mut actions = Vec::new();
    for placement in &placements {
        match (&placement.new_type, placement.existing) {
            (None, _) => {}
            (Some(sql_type), None) => actions.push(format!("ADD COLUMN {} {sql_type}", quoted(&placement.name))),
            (Some(sql_type), Some(index)) => {
                actions.extend(widening(server, &live.attributes[index], sql_type, untyped.contains(&index))?);
            }
        }
    }
    if !actions.is_empty() {
        // Files' times without a zone are read as UTC, so those in the table must be too.
        let alter = || server.run(&format!("ALTER TABLE {} {}", table.name, actions.join(", ")), &[]);
        server.with_text_forms(alter).map_err(|error| error.or_hint(Evolution::HINT))?;
    }
    Ok(placements)
}

/// The actions that give a column another type, and keep the rest of its definition.
fn widening(server: &Server, column: &Attribute, sql_type: &str, is_empty: bool) -> Result<Vec<String>> {
    let [storage, is_collatable] = server.rows(NEW_TYPE, &[sql_type])?.pop().unwrap_or_default();
    let keeps_collation = is_collatable == "true" && !column.collation.is_empty();
    let collate = if keeps_collation { format!(" COLLATE {}", column.collation) } else { String::new() };
    let retype = format!("TYPE {sql_type}{collate}{}", if is_empty { " USING NULL" } else { "" });
    let kept =
        Evolution::storage_actions(column.storage, column.compression, [column.storage_of_type, letter(&storage)]);
    Ok([&*retype]
        .into_iter()
        .chain(kept)
        .map(|action| format!("ALTER COLUMN {} {action}", quoted(&column.name)))
        .collect())
}

struct RemoteTable<'a> {
    steps: &'a Steps<'a>,
    server: &'a Server,
    table: &'a SyncTable,
    attributes: Vec<Attribute>,
    /// The profile's.
    id: i64,
}

impl LiveTable for RemoteTable<'_> {
    fn shape(&self) -> Profile {
        let columns = self.attributes.iter().map(|it| it.pg_type.declared().column(it.name.clone(), !it.not_null));
        Profile { kind: "TABLE".to_owned(), columns: columns.collect(), ..Profile::default() }
    }

    fn has_users_type(&self, column: usize) -> bool {
        self.attributes[column].pg_type.id >= oid::FIRST_OF_USERS
    }

    fn is_unused(&self, column: usize) -> Result<bool> {
        let Attribute { name, number, .. } = &self.attributes[column];
        let holds = |query: String| self.server.run(&format!("{query} LIMIT 1"), &[]).map(|answer| answer.count > 0);
        Ok(holds(Evolution::is_free(self.table.oid, *number))?
            && !holds(format!("SELECT FROM {} WHERE {} IS NOT NULL", self.table.name, quoted(name)))?)
    }

    fn older_version(&self, number: i32) -> Result<Option<Version>> {
        self.steps.catalog.older_version(self.id, number)
    }
}
