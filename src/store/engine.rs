//! The engine's way of writing columns: clear them, then add one a call, in any pattern of transactions.

use std::cell::Cell;

use pgrx::pg_sys;
use schema_profile_core::diff::Version;
use schema_profile_core::error::{Code, Error, Result};

use super::{ColumnRow, Store, encoding, no_such_profile};
use crate::pg::spi::Argument;
use crate::pg::transaction::{self, Moment};
use crate::pg::{catalog, probe, report};

/// What the last call left behind. While its moment lasts, the header is still locked and the rows are as
/// it left them, so adding the next column takes one statement.
#[derive(Clone, Copy)]
struct Held {
    moment: Moment,
    profile_id: i64,
    greatest_order: Option<i64>,
    /// History knows that a rewrite is under way, or cannot be told.
    is_open: bool,
    /// That of the rows, while this connection has added them all.
    fingerprint: Option<i64>,
    has_integer_ids: bool,
}

thread_local! {
    static HELD: Cell<Option<Held>> = const { Cell::new(None) };
}

impl Store<'_> {
    pub fn clear_columns(&self, id: i64) -> Result<()> {
        let exists = self.lock_if_permitted(id);
        if exists && self.state.is_some() && catalog::may(self.columns, pg_sys::ACL_SELECT) {
            let mut cleared: Vec<_> =
                self.run("take_columns", &[id.into()]).iter().map(|row| ColumnRow::read(&row)).collect();
            cleared.sort_by_key(|row| row.order);
            self.beside_legacy_rows(id, || self.open_rewrite(id, Some(&cleared)));
        } else {
            self.run("delete_columns", &[id.into()]);
        }
        HELD.set(exists.then(|| Held {
            moment: transaction::now(),
            profile_id: id,
            greatest_order: None,
            is_open: true,
            fingerprint: Some(0),
            has_integer_ids: self.has_integer_ids(),
        }));
        Ok(())
    }

    pub fn add_column(&self, id: i64, row: &ColumnRow) -> Result<()> {
        let held = match HELD.take().filter(|held| held.profile_id == id) {
            Some(held) if held.moment == transaction::now() => held,
            earlier => self.take_hold(id, row.order, earlier)?,
        };
        if !held.is_open {
            self.beside_legacy_rows(id, || self.open_rewrite(id, None));
        }
        let may_replace = held.greatest_order >= Some(row.order);
        let fingerprint = held
            .fingerprint
            .filter(|_| !may_replace && self.state.is_some())
            .map(|sum| sum.wrapping_add(row.fingerprint()));
        if may_replace && self.can_replace() {
            self.run("delete_column", &[id.into(), row.order.into()]);
        }
        let (name, data_type, expression) = (row.name.as_str(), row.data_type.as_str(), row.expression.as_deref());
        self.run(
            "insert_column",
            &[
                Argument::number(Some(id), held.has_integer_ids),
                Argument::number(Some(row.order), true),
                name.into(),
                data_type.into(),
                expression.into(),
                Argument::number(row.length, held.has_integer_ids),
                Argument::number(row.scale, true),
            ],
        );
        let is_last =
            self.state.is_some() && encoding::try_decode(name).is_some_and(|name| Version::is_end_mark(&name));
        if is_last {
            self.beside_legacy_rows(id, || self.close_rewrite(id, fingerprint));
        }
        HELD.set(Some(Held {
            moment: transaction::now(),
            greatest_order: held.greatest_order.max(Some(row.order)),
            is_open: !is_last,
            fingerprint,
            ..held
        }));
        Ok(())
    }

    /// `earlier` is what this connection knew of the profile in an earlier transaction.
    fn take_hold(&self, id: i64, order: i64, earlier: Option<Held>) -> Result<Held> {
        if !self.lock_if_permitted(id) {
            return Err(no_such_profile(id));
        }
        // Another writer's clear, or its last column, would show in the greatest order.
        let is_undisturbed = |earlier: &Held| {
            let greatest = || probe::greatest(self.columns, c"profile_id", id, c"column_order");
            earlier.is_open
                && earlier
                    .greatest_order
                    .is_some_and(|last| last < order && self.can_replace() && greatest() == Some(last))
        };
        if let Some(earlier) = earlier.filter(is_undisturbed) {
            return Ok(earlier);
        }
        let (greatest_order, is_open) = match (self.can_replace(), self.can_read_side_tables()) {
            (true, true) => self
                .run("read_progress", &[id.into()])
                .first()
                .map_or((None, true), |row| (row.get(0), row.get(1) == Some(true))),
            (true, false) => (Some(i64::MAX), true),
            (false, _) => (None, true),
        };
        let fingerprint = (greatest_order.is_none() && self.can_replace()).then_some(0);
        Ok(Held {
            moment: transaction::now(),
            profile_id: id,
            greatest_order,
            is_open,
            fingerprint,
            has_integer_ids: self.has_integer_ids(),
        })
    }

    fn has_integer_ids(&self) -> bool {
        catalog::column_type(self.columns, c"profile_id") == Some(pg_sys::INT4OID)
    }

    /// Before setup there may be no index, and looking for a row to replace would read the whole table.
    fn can_replace(&self) -> bool {
        self.state.is_some()
            && [pg_sys::ACL_SELECT, pg_sys::ACL_DELETE].into_iter().all(|needed| catalog::may(self.columns, needed))
    }

    /// The old `clear_` and `add_` needed no privilege on the header table. False if there is no such profile.
    fn lock_if_permitted(&self, id: i64) -> bool {
        let may_lock =
            [pg_sys::ACL_SELECT, pg_sys::ACL_UPDATE].into_iter().all(|needed| catalog::may(self.headers, needed));
        !may_lock || probe::lock_row(self.headers, c"profile_id", id).is_some() || self.lock_header(id).is_some()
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
