//! Who stored a profile's source. Any writer can put a path into a header, so a path alone must lend no rights.

use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::exchange::AgentArgs;
use schema_profile_core::source::Access;

use super::Store;
use crate::pg::catalog;

/// Another role that stored a source, and what it may read today.
#[derive(Clone)]
pub struct Storer {
    pub role: String,
    pub access: Access,
}

impl Store<'_> {
    fn knows_storers(&self) -> bool {
        catalog::relation(self.schema, c"t_sql_profile_source").is_some()
    }

    /// Notes that the caller has stored these arguments, if they name a source.
    pub(super) fn write_storer(&self, id: i64, agent_args: &str) {
        if AgentArgs::parse(agent_args).source.is_some() && self.knows_storers() {
            self.run("write_storer", &[id.into(), agent_args.into()]);
        }
    }

    pub(super) fn forget_storer(&self, id: i64) {
        if self.knows_storers() {
            self.run("forget_storer", &[id.into()]);
        }
    }

    pub(super) fn prune_storers(&self) {
        if self.knows_storers() {
            self.run("prune_storers", &[]);
        }
    }

    /// Whose rights, beside the caller's, limit the reading of a `recorded` source. None for the caller's own source,
    /// and for one from before storers were noted.
    pub fn storer(&self, id: i64, recorded: &AgentArgs) -> Result<Option<Storer>> {
        if !self.knows_storers() {
            return Ok(None);
        }
        let rows = self.run("read_storer", &[id.into()]);
        let is_current = |stored: String| AgentArgs::parse(&stored).reads_as(recorded);
        let Some(row) = rows.first().filter(|row| row.text(0).is_some_and(is_current)) else {
            let source = excerpt(recorded.source.as_deref().unwrap_or_default());
            return Err(Error::new(Code::Privilege, format!("permission denied to read \"{source}\""))
                .with_detail(format!("Nobody is known to have stored it in profile {id}, as after a plain UPDATE."))
                .with_hint(Access::STORED_SOURCE_HINT));
        };
        let Some(role) = row.text(1).filter(|role| *role != catalog::current_user()) else { return Ok(None) };
        // A role that has been dropped may read nothing.
        let access = self.run("read_rights", &[role.as_str().into()]).first().map_or_else(Access::default, |row| {
            Access::new(row.get(1) == Some(true), &row.text(2).unwrap_or_default())
                .with_any_s3_path(row.get(0) == Some(true))
        });
        Ok(Some(Storer { role, access }))
    }
}
