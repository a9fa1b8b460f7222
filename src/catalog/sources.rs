//! Who stored a profile's source. Any writer can put a path into a header, so a path alone must lend no rights.

use schema_profile_core::exchange::AgentArgs;
use schema_profile_core::source::Rights;
use schema_profile_core::workflow::Storer;

use super::SqlCatalog;
use crate::pg::syscache;

impl SqlCatalog<'_> {
    /// Notes that the caller has stored these arguments, if they name a source.
    pub(super) fn write_storer(&self, id: i64, agent_args: &str) {
        if AgentArgs::parse(agent_args).source.is_some() && self.has_format_2() {
            self.run("write_storer", &[id.into(), agent_args.into()]);
        }
    }

    /// None for the caller's own source, and for one from before storers were noted.
    pub(super) fn read_storer(&self, id: i64, recorded: &AgentArgs) -> Option<Storer> {
        if !self.has_format_2() {
            return None;
        }
        let rows = self.run("read_storer", &[id.into()]);
        let is_current = |stored: String| AgentArgs::parse(&stored).reads_as(recorded);
        let Some(row) = rows.first().filter(|row| row.text(0).is_some_and(is_current)) else {
            let reason =
                format!("Nobody is known to have stored this source in profile {id}, as after a plain UPDATE.");
            return Some((reason, Rights::default()));
        };
        let role = row.text(1).filter(|role| *role != syscache::current_user())?;
        // A role that has been dropped may read nothing.
        let rights = self.run("read_rights", &[role.as_str().into()]).first().map(|row| Rights {
            any_remote_path: row.get(0) == Some(true),
            any_local_path: row.get(1) == Some(true),
            allowed_paths: row.text(2).unwrap_or_default(),
            storer: None,
        });
        let reason = format!("Role \"{role}\" stored this source in the profile, and may not read it.");
        Some((reason, rights.unwrap_or_default()))
    }
}
