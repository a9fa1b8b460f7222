//! The engine's way of writing columns: clear them, then add one a call, in any pattern of transactions.

use std::cell::Cell;

use pgrx::pg_sys;
use schema_profile_core::error::{Code, Error, Result};

use super::{Store, no_such_profile};
use crate::pg::transaction::{self, Moment};
use crate::pg::{catalog, report};

/// As stored: the texts are in base64.
pub struct ColumnRow {
    pub order: i64,
    pub name: String,
    pub data_type: String,
    pub expression: Option<String>,
    pub length: Option<i64>,
    pub scale: Option<i64>,
}

/// What the last call left behind. While its moment lasts, the header is still locked and the rows are as
/// it left them, so adding the next column takes one statement.
#[derive(Clone, Copy)]
struct Held {
    moment: Moment,
    profile_id: i64,
    greatest_order: Option<i64>,
}

thread_local! {
    static HELD: Cell<Option<Held>> = const { Cell::new(None) };
}

impl Store<'_> {
    pub fn clear_columns(&self, id: i64) -> Result<()> {
        let exists = self.lock_if_permitted(id);
        if exists {
            self.beside_legacy_rows(id, || {
                self.run("forget_measured", &[id.into()]);
                Ok(())
            });
        }
        self.run("delete_columns", &[id.into()]);
        HELD.set(exists.then(|| Held { moment: transaction::now(), profile_id: id, greatest_order: None }));
        Ok(())
    }

    pub fn add_column(&self, id: i64, row: &ColumnRow) -> Result<()> {
        // Before setup there may be no index, and looking for a row to replace would read the whole table.
        let replaces = || {
            self.state.is_some()
                && [pg_sys::ACL_SELECT, pg_sys::ACL_DELETE].into_iter().all(|needed| catalog::may(self.columns, needed))
        };
        let greatest_order = match HELD.take().filter(|held| held.profile_id == id && held.moment == transaction::now())
        {
            Some(held) => held.greatest_order,
            None if !self.lock_if_permitted(id) => return Err(no_such_profile(id)),
            None if replaces() => self.run("greatest_order", &[id.into()]).value(),
            None => None,
        };
        if greatest_order >= Some(row.order) && replaces() {
            self.run("delete_column", &[id.into(), row.order.into()]);
        }
        let (name, data_type, expression) = (row.name.as_str(), row.data_type.as_str(), row.expression.as_deref());
        self.run(
            "insert_column",
            &[
                id.into(),
                row.order.into(),
                name.into(),
                data_type.into(),
                expression.into(),
                row.length.into(),
                row.scale.into(),
            ],
        );
        HELD.set(Some(Held {
            moment: transaction::now(),
            profile_id: id,
            greatest_order: greatest_order.max(Some(row.order)),
        }));
        Ok(())
    }

    /// The old `clear_` and `add_` needed no privilege on the header table. False if there is no such profile.
    fn lock_if_permitted(&self, id: i64) -> bool {
        let may_lock =
            [pg_sys::ACL_SELECT, pg_sys::ACL_UPDATE].into_iter().all(|needed| catalog::may(self.headers, needed));
        !may_lock || self.lock_header(id).is_some()
    }

    /// Work on the side tables that must never cost the engine its legacy row.
    pub(super) fn beside_legacy_rows(&self, id: i64, work: impl FnOnce() -> Result<()>) {
        if self.state.is_some()
            && let Err(reason) = transaction::attempt(work)
        {
            report::warn(
                &Error::new(Code::NotReady, format!("could not write the history of profile {id}: {reason}"))
                    .with_detail("The profile itself is written.")
                    .with_hint("After a grant on t_sql_profile_column, run SELECT setup_profile_storage() again."),
            );
        }
    }
}
