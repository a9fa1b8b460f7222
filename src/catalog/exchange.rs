//! Storing what comes as JSON: an imported profile, or figures measured elsewhere.

use schema_profile_core::diff::{Step, Version};
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::exchange::{Document, Heading, Measurements};
use schema_profile_core::model::Column;
use schema_profile_core::workflow::Target;

use super::versions::Author;
use super::{HeaderRow, SqlCatalog, Standing, encoding, no_such_profile};
use crate::pg::syscache;

impl SqlCatalog<'_> {
    /// ELTMaestro's rows need no side tables, so they can be imported before setup.
    pub(super) fn write_import(
        &self,
        name: &str,
        document: &Document,
        fold_in: impl FnOnce(&Version) -> Result<(Vec<Column>, Step)>,
    ) -> Result<i64> {
        let has_history = self.can_read_side_tables() || document.is_measured() || !document.bounds.is_empty();
        if has_history {
            self.check_writable()?;
        }
        let id = self.import_header(name, &document.heading)?;
        let current = self.current(id)?;
        if !has_history {
            self.write_columns(id, &fold_in(&current.newest().version)?.0);
            return Ok(id);
        }
        let before = self.record_live(id, &current, Author::Earlier);
        let (columns, step) = fold_in(&before)?;
        self.write_files(id, &[], &[]);
        self.write_step(id, &before, &columns, &step);
        Ok(id)
    }

    fn import_header(&self, name: &str, heading: &Heading) -> Result<i64> {
        let (id, stored_name) = self.lock_target(Target::Name(name))?;
        let new = heading.over(id.map_or_else(|| Ok(Heading::of_name(name)), |id| self.read_heading(id))?);
        let user = |given: Option<String>| Some(given.unwrap_or_else(syscache::current_user));
        let header = HeaderRow {
            kind: new.profile_type,
            name: stored_name,
            path: new.object_path.as_deref().map(encoding::encode),
            object: new.object_name.as_deref().map(encoding::encode),
            created_by: user(new.created_by),
            updated_by: user(new.updated_by),
            agent_args: new.agent_args,
        };
        let id = self.put_header(id, &header)?;
        if let Some(agent_args) = heading.agent_args.as_deref().filter(|_| self.can_read_side_tables()) {
            self.write_storer(id, agent_args);
        }
        Ok(id)
    }

    pub fn save_measurements(&self, id: i64, measurements: &Measurements) -> Result<()> {
        self.check_writable()?;
        self.lock_header(id).ok_or_else(|| no_such_profile(id))?;
        let current = self.current(id)?;
        if current.standing() == Standing::Unfinished {
            return Err(Error::new(Code::NotReady, format!("the columns of profile {id} are unfinished"))
                .with_detail("A writer is at work, or died half way.")
                .with_hint("Try again after its next complete save."));
        }
        let before = self.record_live(id, &current, Author::Earlier);
        let columns = measurements.fold_into(&current.live, &before.bounds)?;
        self.update_header(id, &HeaderRow { updated_by: Some(syscache::current_user()), ..self.header_row(id)? })?;
        if columns.iter().all(|column| column.detail.is_none()) {
            // Files that a save read before ELTMaestro took over must not count again.
            self.write_files(id, &[], &[]);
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
