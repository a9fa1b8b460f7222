//! Renaming a table's columns as its lake table has.

use pgrx::pg_sys::{self, FunctionCallInfo, Oid};
use schema_profile_core::change_list::TableChange;
use schema_profile_core::dialect;
use schema_profile_core::error::Result;
use schema_profile_core::render::{RenderOptions, TableRenames};
use schema_profile_core::workflow::{Catalog, History};

use super::{changes, lock_exclusively};
use crate::catalog;
use crate::pg::relation;

pub fn follow(call: FunctionCallInfo, table: Oid, history: &History, options: &RenderOptions) -> Result<()> {
    if history.newest.columns.iter().all(|column| column.field_key().is_none()) {
        return Ok(());
    }
    relation::lock(table, pg_sys::RowExclusiveLock);
    if plan(call, table, history, options)?.is_empty() {
        // The next step takes it again, and must be able to give it up.
        relation::unlock(table, pg_sys::RowExclusiveLock);
        return Ok(());
    }
    lock_exclusively(table);
    // Another load may have come first, and a swap that is made twice is undone.
    changes::apply(call, table, &plan(call, table, history, options)?)
}

fn plan(call: FunctionCallInfo, table: Oid, history: &History, options: &RenderOptions) -> Result<Vec<TableChange>> {
    let attributes = relation::attributes(table)?;
    let names: Vec<_> = attributes.iter().map(|column| &*column.name).collect();
    let mut renames = TableRenames::new(&names, &history.newest, dialect::find("postgresql")?, options);
    for number in (1..history.newest.number).rev() {
        match catalog::open(call, |catalog| catalog.older_version(history.id, number))? {
            Some(version) => renames.consider(&version),
            None => break,
        }
    }
    renames.changes()
}
