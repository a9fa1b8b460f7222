//! Storing what comes as JSON: an imported profile, or figures measured elsewhere.

use schema_profile_core::diff::{Step, Version};
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::exchange::{Document, Heading, Measurements};
use schema_profile_core::model::Column;

use super::recording::Author;
use super::{HeaderRow, Standing, Store, encoding, no_such_profile, object_name_of, object_path_of};
use crate::pg::catalog;

impl Store<'_> {
    pub fn export(&self, id: i64, version: Option<i32>) -> Result<Document> {
        let version = self.version(&self.history(id)?, version)?;
        let row = self.header_row(id)?;
        let heading = Heading {
            profile_name: Some(encoding::decode(row.name)),
            profile_type: row.kind,
            object_path: row.path.map(encoding::decode),
            object_name: row.object.map(encoding::decode),
            agent_args: row.agent_args,
            created_by: row.created_by,
            updated_by: row.updated_by,
        };
        Ok(Document::of(heading, version))
    }

    /// The engine's rows need no side tables, so they can be imported before setup.
    pub fn import(
        &self,
        name: &str,
        document: &Document,
        fold_in: impl FnOnce(&Version) -> Result<(Vec<Column>, Step)>,
    ) -> Result<i64> {
        let has_history = self.can_read_side_tables() || document.is_measured() || !document.bounds.is_empty();
        if has_history {
            self.ensure_can_save()?;
        }
        let id = self.import_header(name, &document.heading)?;
        let current = self.current(id)?;
        if !has_history {
            self.write_columns(id, &fold_in(&current.newest().version)?.0);
            return Ok(id);
        }
        let before = self.record_live(id, &current, Author::Earlier);
        let (columns, step) = fold_in(&before)?;
        self.write_files(id, &[]);
        self.write_step(id, &before, &columns, &step);
        Ok(id)
    }

    /// What the document leaves out stays as it is, or in a new profile follows from the name.
    fn import_header(&self, name: &str, heading: &Heading) -> Result<i64> {
        let id = self.lock_name(&encoding::encode(name))?.map(|(id, _)| id);
        let old = match id {
            Some(id) => self.header_row(id)?,
            None => HeaderRow {
                kind: Some("IMPORTED".to_owned()),
                name: encoding::encode(name),
                path: Some(encoding::encode(object_path_of(name))),
                object: Some(encoding::encode(object_name_of(name))),
                created_by: None,
                updated_by: None,
                agent_args: Some(String::new()),
            },
        };
        let user = |given: &Option<String>| Some(given.clone().unwrap_or_else(catalog::current_user));
        let header = HeaderRow {
            kind: heading.profile_type.clone().or(old.kind),
            name: old.name,
            path: heading.object_path.as_deref().map(encoding::encode).or(old.path),
            object: heading.object_name.as_deref().map(encoding::encode).or(old.object),
            created_by: user(&heading.created_by),
            updated_by: user(&heading.updated_by),
            agent_args: heading.agent_args.clone().or(old.agent_args),
        };
        let id = self.put_header(id, &header)?;
        if let Some(agent_args) = heading.agent_args.as_deref().filter(|_| self.can_read_side_tables()) {
            self.write_storer(id, agent_args);
        }
        Ok(id)
    }

    pub fn save_measurements(&self, id: i64, measurements: &Measurements) -> Result<()> {
        self.ensure_can_save()?;
        self.lock_header(id).ok_or_else(|| no_such_profile(id))?;
        let current = self.current(id)?;
        if current.standing() == Standing::Unfinished {
            return Err(Error::new(Code::NotReady, format!("the columns of profile {id} are unfinished"))
                .with_detail("A writer is at work, or died half way.")
                .with_hint("Try again after its next complete save."));
        }
        let before = self.record_live(id, &current, Author::Earlier);
        let columns = measurements.fold_into(&current.live, &before.bounds)?;
        self.update_header(id, &HeaderRow { updated_by: Some(catalog::current_user()), ..self.header_row(id)? })?;
        if columns.iter().all(|column| column.detail.is_none()) {
            // Files that a save read before the engine took over must not count again.
            self.write_files(id, &[]);
        }
        self.write_step(id, &before, &columns, &before.step(&columns, false));
        Ok(())
    }

    fn write_step(&self, id: i64, before: &Version, columns: &[Column], step: &Step) {
        self.write_columns(id, columns);
        self.record(id, before, step, Author::Caller);
        self.run("write_measured", &[id.into(), encoding::to_json(&columns).as_str().into()]);
        // A refresh must not take the profile for that of its unchanged files.
        self.write_summary(id, None);
    }
}
