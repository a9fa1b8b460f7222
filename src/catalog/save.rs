//! Storing a measurement, all at once.

use pgrx::pg_sys;
use schema_profile_core::diff::{Step, Version};
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::gate::Run;
use schema_profile_core::model::Column;
use schema_profile_core::workflow::{Revision, Save, Target};

use super::versions::Author;
use super::{HeaderRow, SqlCatalog, encoding, no_such_profile};
use crate::pg::datum::Text;
use crate::pg::syscache;

impl SqlCatalog<'_> {
    pub(super) fn check_writable(&self) -> Result<()> {
        if !syscache::may(self.columns, pg_sys::ACL_INSERT) {
            return Err(Error::new(Code::Privilege, "permission denied for table t_sql_profile_column")
                .with_hint("Saving a profile needs SELECT, INSERT, UPDATE and DELETE on the profile tables."));
        }
        self.check_format()
    }

    pub(super) fn read_revision(&self, target: Target) -> Option<Revision> {
        let id = match target {
            Target::Id(id) => id,
            Target::Name(name) => self.find_newest(name)?,
        };
        Some(Revision { id, mark: self.run("read_revision", &[id.into()]).first()?.text(0)? })
    }

    pub(super) fn write_save(
        &self,
        save: &Save,
        fold_in: impl FnOnce(&Version) -> Result<(Vec<Column>, Step, Run)>,
    ) -> Result<Option<i64>> {
        let (id, name) = self.lock_target(save.target)?;
        if id.and_then(|id| self.read_revision(Target::Id(id))) != save.seen {
            return Ok(None);
        }
        let id = self.write_header(id, name, save)?;
        if save.is_callers_source {
            self.write_storer(id, &save.agent_args);
        }
        let current = self.current(id)?;
        let before = self.record_live(id, &current, Author::Earlier);
        let (columns, step, run) = fold_in(&before)?;
        if current.live != columns || current.rewrite.has_gaps {
            self.write_columns(id, &columns);
        }
        self.record(id, &before, &step, Author::Caller);
        self.run("write_measured", &[id.into(), encoding::to_json(&columns).as_str().into()]);
        let number = self.write_run(id, &run, &step.changes);
        if !save.keeps_stored_files {
            self.write_files(id, save.files, &run.first_runs(number));
            self.write_summary(id, save.summary);
        }
        Ok(Some(id))
    }

    /// Gives the id, if there is such a profile, and the name to store. An existing name keeps its spelling, by which
    /// ELTMaestro looks it up.
    pub(super) fn lock_target(&self, target: Target) -> Result<(Option<i64>, String)> {
        Ok(match target {
            Target::Id(id) => (Some(id), self.lock_header(id).ok_or_else(|| no_such_profile(id))?),
            Target::Name(name) => {
                let name = encoding::encode(name);
                self.lock_name(&name)?.map_or((None, name), |(id, stored)| (Some(id), stored))
            }
        })
    }

    fn write_header(&self, id: Option<i64>, name: String, save: &Save) -> Result<i64> {
        let header = HeaderRow {
            kind: Some(save.kind.clone()),
            name,
            path: Some(encoding::encode(&save.object_path)),
            object: Some(encoding::encode(&save.object_name)),
            created_by: Some(syscache::current_user()),
            updated_by: Some(syscache::current_user()),
            agent_args: Some(save.agent_args.clone()),
        };
        self.put_header(id, &header)
    }

    pub(super) fn write_columns(&self, id: i64, columns: &[Column]) {
        let encoded = |text: fn(&Column) -> Option<&String>| -> Vec<_> {
            columns.iter().map(|column| text(column).map(|text| Text(encoding::encode(text)))).collect()
        };
        let lengths: Vec<_> = columns.iter().map(|column| column.length).collect();
        let scales: Vec<_> = columns.iter().map(|column| column.scale).collect();
        let [names, types, expressions] =
            [encoded(|c| Some(&c.name)), encoded(|c| Some(&c.data_type)), encoded(|c| c.expression.as_ref())];
        self.run("delete_columns", &[id.into()]);
        self.run(
            "insert_columns",
            &[id.into(), names.into(), types.into(), expressions.into(), lengths.into(), scales.into()],
        );
    }
}
