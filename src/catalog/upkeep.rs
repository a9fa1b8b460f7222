//! Forgetting and pruning what is kept in the tables that storage format 2 added.

use pgrx::datum::Interval;

use super::SqlCatalog;
use crate::pg::syscache;

impl SqlCatalog<'_> {
    /// Setup creates them all at once.
    pub(super) fn has_format_2(&self) -> bool {
        syscache::relation(self.schema, c"t_sql_profile_source").is_some()
    }

    pub(super) fn forget_format_2(&self, id: i64) {
        if self.has_format_2() {
            self.run("forget_format_2", &[id.into()]);
        }
    }

    /// With `sees_all`, a profile that is not found has been deleted.
    pub(super) fn prune_format_2(&self, older_than: Interval, sees_all: bool) {
        if self.has_format_2() {
            self.run("prune_old_format_2", &[older_than.into()]);
            self.run("prune_past_files", &[]);
            self.run("prune_tasks", &[older_than.into()]);
            if sees_all {
                self.run("prune_deleted_format_2", &[]);
            }
        }
    }
}
