//! What a sync does to its table beside loading it.

use std::collections::HashMap;

use super::database::{Database, LoadColumn, SyncTable, qualified, quoted};
use super::options::{Mode, Settings};
use super::plan::KnownFile;
use crate::change_list::TableChange;
use crate::dialect;
use crate::diff::Version;
use crate::error::{Code, Error, Result, excerpt};
use crate::model::{NameIndex, Profile};
use crate::render::{RenderOptions, TableRenames, render_columns};
use crate::source::Role;

const COLUMN_NAMES: &str = "
    SELECT attname::pg_catalog.text FROM pg_catalog.pg_attribute
     WHERE attrelid == $1::pg_catalog.oid AND attnum OPERATOR(pg_catalog.>) 0 AND NOT attisdropped ORDER BY attnum";
/// The columns of each index that `ON CONFLICT` can use, as JSON.
const UNIQUE_KEYS: &str = "
    SELECT (SELECT pg_catalog.json_agg(attname) FROM pg_catalog.pg_attribute
             WHERE attrelid == indrelid AND attnum == ANY ((indkey::pg_catalog.int2[])[0:indnkeyatts OPERATOR(pg_catalog.-) 1])
           )::pg_catalog.text
      FROM pg_catalog.pg_index
     WHERE indrelid == $1::pg_catalog.oid AND indisunique AND indimmediate AND indisvalid AND indpred IS NULL AND indexprs IS NULL";
const MAY_READ: &str = "SELECT '' WHERE pg_catalog.has_any_column_privilege($1::pg_catalog.oid, 'SELECT')";

pub(super) struct Table<'a, D> {
    pub database: &'a D,
    pub found: SyncTable,
}

impl<D: Database> Table<'_, D> {
    /// Not `TRUNCATE`, which would block readers, and show an empty table to those that began earlier.
    pub fn delete_all(&self) -> Result<u64> {
        Ok(self.database.run(&format!("DELETE FROM {}", self.found.name), &[])?.count)
    }

    pub fn delete_files(&self, column: &str, files: &[String]) -> Result<u64> {
        if files.is_empty() {
            return Ok(0);
        }
        let among = qualified("::pg_catalog.text == ANY ($1::pg_catalog.text[])");
        let sql = format!("DELETE FROM {} WHERE {}{among}", self.found.name, quoted(column));
        Ok(self.database.run(&sql, &[&array(files.iter().map(String::as_str))])?.count)
    }

    /// Holds the table against its record. Gives the warning where its rows are not those that were `known` to be there.
    pub fn check(
        &self,
        settings: &Settings,
        earlier: Option<&Settings>,
        known: &HashMap<String, KnownFile>,
        is_shared: bool,
    ) -> Result<Vec<Error>> {
        let name = &self.found.name;
        if let Some(column) =
            settings.file_column.as_ref().filter(|_| settings.mode == Mode::Mirror && !known.is_empty())
            && !(earlier.is_some_and(|earlier| earlier.mode == Mode::Mirror) && self.column_names()?.contains(column))
            && (!self.column_names()?.contains(column)
                || self.has_rows(&format!("WHERE {} IS NULL", quoted(column)))? == Some(true))
        {
            return Err(Error::new(
                Code::NotReady,
                format!("the rows of table {name} do not name their files in column \"{column}\""),
            )
            .with_detail("A mirror needs that to replace them.")
            .with_hint("Set option \"reload\" once, to empty the table and load every file."));
        }
        let expects_rows = known.values().any(|file| file.rows > 0);
        if self.found.is_new || is_shared || (earlier.is_some() && !expects_rows) {
            return Ok(Vec::new());
        }
        // By the key's index, so that an upsert never scans.
        let key = self.unique_keys()?.into_iter().next().filter(|_| settings.mode == Mode::Upsert);
        let order = key.map(|key| format!("ORDER BY {}", list(key.iter().map(String::as_str)))).unwrap_or_default();
        let message = match self.has_rows(&order)? {
            Some(false) if expects_rows => {
                format!("table {name} is empty, though {} files were loaded into it", known.len())
            }
            Some(true) if !expects_rows => format!("table {name} has rows that no sync has loaded"),
            _ => return Ok(Vec::new()),
        };
        let detail = match expects_rows {
            true => "They are not loaded again.",
            false => "They stay. If they came from the same files, the table now has them twice.",
        };
        let warning = Error::new(Code::NotReady, message).with_detail(detail);
        Ok(vec![warning.with_hint("Set option \"reload\" once, to empty the table and load every file.")])
    }

    /// `None` for a role that may only write.
    fn has_rows(&self, clause: &str) -> Result<Option<bool>> {
        if self.about(MAY_READ)?.is_empty() {
            return Ok(None);
        }
        Ok(Some(self.database.run(&format!("SELECT '' FROM {} {clause} LIMIT 1", self.found.name), &[])?.count > 0))
    }

    pub fn follow_renames(&self, earlier: &Version, newest: &Version, options: &RenderOptions) -> Result<()> {
        if newest.columns.iter().all(|column| column.field_key().is_none()) {
            return Ok(());
        }
        let names = self.column_names()?;
        let names: Vec<_> = names.iter().map(String::as_str).collect();
        for change in
            TableRenames::new(&names, newest, dialect::find("postgresql")?, options).known_to_be(earlier).changes()?
        {
            if let TableChange::Rename { column, to } = change {
                self.alter(&format!("RENAME COLUMN {} TO {}", quoted(&column), quoted(&to)))?;
            }
        }
        Ok(())
    }

    /// The table's columns that no file has any more. A row that replaces another must not keep its values in them.
    pub fn departed_columns(&self, version: &Version, options: &RenderOptions) -> Result<Vec<LoadColumn>> {
        if version.departed.is_empty() {
            return Ok(Vec::new());
        }
        let departed =
            Profile { columns: version.departed.clone(), bounds: version.bounds.clone(), ..Profile::default() };
        let options =
            RenderOptions { name_case: options.name_case, partitions: Some(true), ..RenderOptions::default() };
        let (targets, names) =
            (render_columns(&departed, dialect::find("postgresql")?, &options)?.value, self.column_names()?);
        let held = targets.into_iter().filter(|target| names.contains(&target.name));
        Ok(held
            .map(|it| LoadColumn { name: it.name, source_name: it.source_name, field_key: None, role: Role::Value })
            .collect())
    }

    /// Gives the table the file column and the key that the settings need, and the `columns` their roles.
    pub fn prepare(&self, settings: &Settings, columns: &mut Vec<LoadColumn>) -> Result<()> {
        let in_files = NameIndex::new(columns.iter().map(|column| &*column.source_name));
        let in_table = NameIndex::new(columns.iter().map(|column| &*column.name));
        let position = |name: &String| {
            in_files.find(name).or_else(|| in_table.find(name)).ok_or_else(|| {
                Error::new(
                    Code::UndefinedColumn,
                    format!("column \"{}\" in option \"key\" is not in the source", excerpt(name)),
                )
                .with_hint("Name columns that every file has.")
            })
        };
        for position in settings.key.iter().map(position).collect::<Result<Vec<_>>>()? {
            columns[position].role = Role::Key;
        }
        let key: Vec<_> =
            columns.iter().filter(|column| column.role == Role::Key).map(|column| &*column.name).collect();
        if !key.is_empty() {
            self.ensure_unique(&key)?;
        }
        let Some(name) = &settings.file_column else { return Ok(()) };
        if !self.column_names()?.contains(name) {
            self.alter(&format!("ADD COLUMN {} pg_catalog.text", quoted(name)))?;
        }
        columns.push(LoadColumn::for_file(name));
        Ok(())
    }

    fn ensure_unique(&self, key: &[&str]) -> Result<()> {
        let is_it = |own: &Vec<String>| own.len() == key.len() && own.iter().all(|name| key.contains(&name.as_str()));
        if self.unique_keys()?.iter().any(is_it) {
            return Ok(());
        }
        let key = list(key.iter().copied());
        if self.found.is_new {
            return self.alter(&format!("ADD PRIMARY KEY ({key})"));
        }
        let hint = "Mode \"upsert\" needs a unique index on its key. Remove the rows that repeat a key, or set option \"reload\". \
            On a partitioned table the key must include the partition's columns.";
        let create = format!("CREATE UNIQUE INDEX ON {} ({key})", self.found.name);
        self.database.with_hint(hint, || self.database.run(&create, &[]).map(drop))
    }

    fn unique_keys(&self) -> Result<Vec<Vec<String>>> {
        Ok(self.about(UNIQUE_KEYS)?.iter().filter_map(|json| serde_json::from_str(json).ok()).collect())
    }

    fn column_names(&self) -> Result<Vec<String>> {
        self.about(COLUMN_NAMES)
    }

    fn about(&self, query: &str) -> Result<Vec<String>> {
        let answer = self.database.run(&qualified(query), &[&self.found.oid.to_string()])?;
        Ok(answer.rows.into_iter().flatten().flatten().collect())
    }

    fn alter(&self, action: &str) -> Result<()> {
        self.database.run(&format!("ALTER TABLE {} {action}", self.found.name), &[]).map(drop)
    }
}

pub(super) fn list<'a>(names: impl Iterator<Item = &'a str>) -> String {
    names.map(quoted).collect::<Vec<_>>().join(", ")
}

/// The text of a `text[]`.
pub(super) fn array<'a>(texts: impl Iterator<Item = &'a str>) -> String {
    let elements: Vec<_> =
        texts.map(|text| format!("\"{}\"", text.replace('\\', "\\\\").replace('"', "\\\""))).collect();
    format!("{{{}}}", elements.join(","))
}
