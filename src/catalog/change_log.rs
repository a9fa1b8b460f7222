//! The log of the change lists that were applied to tables.

use pgrx::pg_sys::Oid;
use schema_profile_core::change_list::TableChange;
use schema_profile_core::error::Result;

use super::{SqlCatalog, encoding};

impl SqlCatalog<'_> {
    /// The caller holds the table's lock, which keeps its entries in order.
    pub fn log_changes(&self, table: Oid, changes: &[TableChange]) -> Result<()> {
        self.check_format()?;
        self.run("log_changes", &[table.into(), encoding::to_json(&changes).as_str().into()]);
        Ok(())
    }
}
