//! ELTMaestro's way of writing columns: clear them, then add one a call, in any pattern of transactions.

use std::cell::Cell;

use pgrx::pg_sys;
use schema_profile_core::error::{Code, Error, Result};

use super::{LegacyColumn, SqlCatalog, no_such_profile};
use crate::pg::spi::Argument;
use crate::pg::transaction::{self, Moment};
use crate::pg::{report, syscache};

/// What the last call left behind. While its moment lasts, the header is still locked and the rows are as it left
/// them, so adding the next column takes one statement. Nothing is assumed beyond the transaction.
#[derive(Clone, Copy)]
struct Progress {
    moment: Moment,
    profile_id: i64,
    /// No column has this order, or a greater one.
    free_from: i64,
    /// History knows that a rewrite is under way, or cannot be told.
    is_open: bool,
}

thread_local! {
    static PROGRESS: Cell<Option<Progress>> = const { Cell::new(None) };
}

fn keep(profile_id: i64, free_from: i64, is_open: bool) {
    PROGRESS.set(Some(Progress { moment: transaction::now(), profile_id, free_from, is_open }));
}

impl SqlCatalog<'_> {
    pub fn clear_columns(&self, id: i64) {
        PROGRESS.set(None);
        let exists = self.lock_if_permitted(id).is_ok();
        if exists && self.state.is_some() && syscache::may(self.columns, pg_sys::ACL_SELECT) {
            let mut cleared: Vec<_> =
                self.run("take_columns", &[id.into()]).iter().map(|row| LegacyColumn::read(&row)).collect();
            cleared.sort_by_key(|row| row.order);
            self.beside_legacy_rows(id, || self.open_rewrite(id, Some(&cleared)));
        } else {
            self.run("delete_columns", &[id.into()]);
        }
        if exists {
            keep(id, i64::MIN, true);
        }
    }

    pub fn add_column(&self, id: i64, row: &LegacyColumn) -> Result<()> {
        let (free_from, is_open) = match PROGRESS.take() {
            Some(last) if last.profile_id == id && last.moment == transaction::now() => (last.free_from, last.is_open),
            _ => self.read_progress(id, row.order)?,
        };
        if !is_open {
            self.beside_legacy_rows(id, || self.open_rewrite(id, None));
        }
        if row.order < free_from && self.can_replace() {
            self.run("delete_column", &[id.into(), row.order.into()]);
        }
        let has_integer_ids = syscache::column_type(self.columns, c"profile_id") == Some(pg_sys::INT4OID);
        self.run(
            "insert_column",
            &[
                Argument::number(Some(id), has_integer_ids),
                Argument::number(Some(row.order), true),
                row.name.as_str().into(),
                row.data_type.as_str().into(),
                row.expression.as_deref().into(),
                Argument::number(row.length, has_integer_ids),
                Argument::number(row.scale, true),
            ],
        );
        let is_last = self.state.is_some() && row.is_end_mark();
        if is_last {
            self.beside_legacy_rows(id, || self.close_rewrite(id));
        }
        keep(id, free_from.max(row.order.saturating_add(1)), !is_last);
        Ok(())
    }

    /// Locks the profile, and gives `free_from` and `is_open` for a column of this order.
    fn read_progress(&self, id: i64, order: i64) -> Result<(i64, bool)> {
        self.lock_if_permitted(id)?;
        // Where the rows cannot be seen, any order may be taken.
        if !(self.can_replace() && self.can_read_side_tables()) {
            return Ok((i64::MAX, true));
        }
        let is_taken = self.run("read_progress", &[id.into(), order.into()]).value::<bool>();
        Ok((if is_taken == Some(false) { order } else { i64::MAX }, is_taken.is_some()))
    }

    /// Before setup there may be no index, and looking for a row to replace would read the whole table.
    fn can_replace(&self) -> bool {
        self.state.is_some() && syscache::may(self.columns, pg_sys::ACL_SELECT | pg_sys::ACL_DELETE)
    }

    /// The old `clear_` and `add_` needed no privilege on the header table.
    fn lock_if_permitted(&self, id: i64) -> Result<()> {
        if syscache::may(self.headers, pg_sys::ACL_SELECT | pg_sys::ACL_UPDATE) && self.lock_header(id).is_none() {
            return Err(no_such_profile(id));
        }
        Ok(())
    }

    /// Work on the side tables that must never cost ELTMaestro its legacy row.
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
