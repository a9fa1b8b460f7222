//! The record of what a profile's syncs have loaded into a table. It lies in the table's own database, and knows the
//! table by a `regclass`, which outlasts a rename and a restore.

use std::collections::HashMap;

use serde::{Deserialize, Serialize};
use serde_json::{Value, json};

use super::database::{Answer, Database, Loaded, SyncTable, qualified};
use super::options::{Mode, Settings};
use super::plan::{KnownFile, Plan, stamp};
use crate::diff::Version;
use crate::error::{Code, Error, Result};
use crate::exchange::to_ascii_json;
use crate::model::Column;

const STATEMENTS: &str = include_str!("record.sql");
const OWN_ROWS: &str = "profile_id == $1::pg_catalog.int8 AND target == $2::pg_catalog.oid";
const ROWS_PER_STATEMENT: usize = 5000;

/// How the table was last synced, and the version that it then had, which pruning may since have dropped.
#[derive(Serialize, Deserialize)]
pub(super) struct State {
    pub settings: Settings,
    columns: Vec<Column>,
    bounds: Vec<Column>,
}

impl State {
    pub fn version(&self) -> Version {
        Version { columns: self.columns.clone(), bounds: self.bounds.clone(), ..Version::default() }
    }
}

pub(super) struct Record<'a, D> {
    pub database: &'a D,
    pub profile_id: i64,
    pub table: &'a SyncTable,
}

impl<D: Database> Record<'_, D> {
    /// `None` before the first sync.
    pub fn read(&self) -> Result<Option<State>> {
        let Some(json) = self.run("read_state", None)?.rows.pop().and_then(|mut row| row.pop()?) else {
            return Ok(None);
        };
        if self.table.is_new {
            return self.forget_files().map(|()| None);
        }
        serde_json::from_str(&json).map(Some).map_err(|_| {
            Error::new(Code::NotReady, format!("the record of table {} is damaged", self.table.name)).with_hint(
                format!("Delete its row of {}sync, and sync with option \"reload\".", self.database.record_prefix()),
            )
        })
    }

    /// Whether other profiles are synced into the table too. A mirror deletes rows by the name of their file, which
    /// another source may also have, so it shares its table with none.
    pub fn is_shared(&self, mode: Mode) -> Result<bool> {
        let others: Vec<_> = self.run("read_others", None)?.rows.into_iter().flatten().flatten().collect();
        let message = match others.iter().any(|other| other == "mirror") {
            true => format!("another profile is mirrored into table {}", self.table.name),
            false if mode == Mode::Mirror && !others.is_empty() => {
                format!("cannot mirror into table {}, which another profile is synced into", self.table.name)
            }
            false => return Ok(!others.is_empty()),
        };
        Err(Error::new(Code::NotReady, message).with_hint(
            "Give each mirror a table of its own. Option \"reload\" empties the table, and gives it to this profile.",
        ))
    }

    pub fn files(&self) -> Result<HashMap<String, KnownFile>> {
        let known = |row: Vec<Option<String>>| {
            let [file, bytes, stamp, digest, modified, rows] = row.try_into().ok()?;
            let (bytes, modified, rows) = (bytes?.parse().ok()?, modified?.parse().ok()?, rows?.parse().ok()?);
            Some((file?, KnownFile { bytes, stamp, digest: digest?, modified, rows }))
        };
        let files = self.run("read_files", None)?.rows.into_iter().map(known).collect::<Option<_>>();
        files.ok_or_else(|| Error::new(Code::NotReady, format!("the record of table {} is damaged", self.table.name)))
    }

    pub fn forget_files(&self) -> Result<()> {
        self.run("forget_files", None).map(drop)
    }

    pub fn write(&self, settings: Settings, version: &Version, plan: &Plan, loaded: &Loaded) -> Result<()> {
        let state = State { settings, columns: version.columns.clone(), bounds: version.bounds.clone() };
        self.run("write_state", Some(&to_ascii_json(&state)))?;
        self.run_for_each("delete_files", plan.outdated.iter().map(|file| json!(file)))?;
        let touched = |file: &usize| json!({"file": plan.name(*file), "stamp": stamp(&plan.files[*file])});
        self.run_for_each("restamp_files", plan.touched.iter().map(touched))?;
        let batch_run_num = self.database.batch_run_num();
        let due = plan.due.iter().map(|(file, digest)| {
            let record = &plan.files[*file];
            json!({
                "file": plan.name(*file),
                "bytes": record.file.size,
                "stamp": stamp(record),
                "digest": digest,
                "modified_ns": record.modified_ns(),
                "row_count": loaded.rows_by_file.get(&record.file.path).copied().unwrap_or(0),
                "batch_run_num": batch_run_num,
            })
        });
        self.run_for_each("insert_files", due)?;
        let text = |text: &str| self.database.storable(&text.replace('\0', "\\u{0}"));
        let rejects = loaded.rejects.iter().map(|reject| {
            json!({
                "file": plan.name(reject.file),
                "row_number": reject.row,
                "column_name": reject.column.as_deref().map(text),
                "value": reject.value.as_deref().map(text),
                "reason": text(&reject.reason),
            })
        });
        self.run_for_each("insert_rejects", rejects)
    }

    fn run_for_each(&self, statement: &str, mut rows: impl Iterator<Item = Value>) -> Result<()> {
        loop {
            let part: Vec<_> = rows.by_ref().take(ROWS_PER_STATEMENT).collect();
            if part.is_empty() {
                return Ok(());
            }
            self.run(statement, Some(&Value::from(part).to_string()))?;
        }
    }

    fn run(&self, name: &str, json: Option<&str>) -> Result<Answer> {
        let mut sections = STATEMENTS.split("-- name: ").filter_map(|section| section.split_once('\n'));
        let (_, sql) = sections.find(|(heading, _)| *heading == name).expect("the statement is in record.sql");
        let sql = qualified(&sql.replace("@own@", OWN_ROWS)).replace("@prefix@", &self.database.record_prefix());
        let (id, table) = (self.profile_id.to_string(), self.table.oid.to_string());
        self.database.run(&sql, &[&*id, &table].into_iter().chain(json).collect::<Vec<_>>())
    }
}
