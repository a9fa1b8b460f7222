//! The engine's way of writing columns: clear them, then add one a call, in any pattern of transactions.

use std::cell::Cell;

use pgrx::pg_sys;
use schema_profile_core::error::{Code, Error, Result};

use super::{ColumnRow, Store, no_such_profile, statements};
use crate::pg::probe::Place;
use crate::pg::spi::{self, Argument, Plan};
use crate::pg::transaction::{self, Moment};
use crate::pg::{catalog, insert, probe, quiet, report};

/// What the last call left behind. While its moment lasts, the header is still locked and the rows are as
/// it left them, so adding the next column takes one statement.
#[derive(Clone, Copy)]
struct Held {
    moment: Moment,
    profile_id: i64,
    header: Option<Place>,
    greatest_order: Option<i64>,
    /// `quiet::ended_writers` from before the rows were looked at.
    ended_writers: Option<u64>,
    /// History knows that a rewrite is under way, or cannot be told.
    is_open: bool,
    /// That of the rows, while this connection has added them all.
    fingerprint: Option<i64>,
    has_integer_ids: bool,
    /// That of the last add.
    insert: Option<Plan>,
}

impl Held {
    fn may_replace(&self, row: &ColumnRow) -> bool {
        self.greatest_order >= Some(row.order)
    }

    fn insert_arguments(&self, row: &ColumnRow) -> [Argument; 7] {
        [
            Argument::number(Some(self.profile_id), self.has_integer_ids),
            Argument::number(Some(row.order), true),
            row.name.as_str().into(),
            row.data_type.as_str().into(),
            row.expression.as_deref().into(),
            Argument::number(row.length, self.has_integer_ids),
            Argument::number(row.scale, true),
        ]
    }

    fn with(self, row: &ColumnRow) -> Self {
        let sum = self.fingerprint.filter(|_| !self.may_replace(row));
        let fingerprint = sum.map(|sum| sum.wrapping_add(row.fingerprint()));
        Self { greatest_order: self.greatest_order.max(Some(row.order)), fingerprint, ..self }
    }

    fn keep(self) {
        HELD.set(Some(Self { moment: quiet::watch(), ..self }));
    }
}

thread_local! {
    static HELD: Cell<Option<Held>> = const { Cell::new(None) };
}

pub fn add_column(call: pg_sys::FunctionCallInfo, id: i64, row: &ColumnRow) -> Result<()> {
    let earlier = HELD.take().filter(|held| held.profile_id == id);
    // Most columns of a transaction need nothing but their insert.
    if let Some(held) = earlier.filter(|held| held.moment == transaction::now() && held.is_open)
        && !(held.may_replace(row) || row.is_end_mark())
        && let Some(plan) = held.insert
        && spi::connect(|connection| insert::try_insert(connection, plan, &held.insert_arguments(row)))
    {
        held.with(row).keep();
        return Ok(());
    }
    super::open(call, |store| store.add_column(id, row, earlier))
}

impl Store<'_> {
    pub fn clear_columns(&self, id: i64) -> Result<()> {
        let locked = self.lock_if_permitted(id, None);
        let ended_writers = quiet::ended_writers();
        if locked.is_ok() && self.state.is_some() && catalog::may(self.columns, pg_sys::ACL_SELECT) {
            let mut cleared: Vec<_> =
                self.run("take_columns", &[id.into()]).iter().map(|row| ColumnRow::read(&row)).collect();
            cleared.sort_by_key(|row| row.order);
            self.beside_legacy_rows(id, || self.open_rewrite(id, Some(&cleared)));
        } else {
            self.run("delete_columns", &[id.into()]);
        }
        HELD.set(locked.ok().map(|header| Held {
            moment: quiet::watch(),
            profile_id: id,
            header,
            greatest_order: None,
            ended_writers,
            is_open: true,
            fingerprint: self.state.map(|_| 0),
            has_integer_ids: self.has_integer_ids(),
            insert: None,
        }));
        Ok(())
    }

    fn add_column(&self, id: i64, row: &ColumnRow, earlier: Option<Held>) -> Result<()> {
        let held = match earlier {
            Some(held) if held.moment == transaction::now() => held,
            earlier => self.take_hold(id, row.order, earlier)?,
        };
        if !held.is_open {
            self.beside_legacy_rows(id, || self.open_rewrite(id, None));
        }
        if held.may_replace(row) && self.can_replace() {
            self.run("delete_column", &[id.into(), row.order.into()]);
        }
        let arguments = held.insert_arguments(row);
        let plan = statements::plan(self.connection, self.schema, "insert_column", &arguments);
        let is_direct = insert::try_insert(self.connection, plan, &arguments);
        if !is_direct {
            self.connection.execute(plan, &arguments, self.snapshot);
        }
        let is_last = self.state.is_some() && row.is_end_mark();
        let held = Held { is_open: !is_last, insert: is_direct.then_some(plan), ..held.with(row) };
        if is_last {
            self.beside_legacy_rows(id, || self.close_rewrite(id, held.fingerprint));
        }
        held.keep();
        Ok(())
    }

    /// `earlier` is what this connection knew of the profile in an earlier transaction.
    fn take_hold(&self, id: i64, order: i64, earlier: Option<Held>) -> Result<Held> {
        let was_committed = earlier.is_some_and(|earlier| quiet::was_committed_at(earlier.moment));
        let header = self.lock_if_permitted(id, earlier.and_then(|earlier| earlier.header))?;
        let ended_writers = quiet::ended_writers();
        let is_alone =
            |earlier: &Held| was_committed && earlier.ended_writers.is_some_and(|then| ended_writers == Some(then + 1));
        // Another writer's clear, or its last column, would show in the greatest order.
        let is_undisturbed = |earlier: &Held| {
            let greatest = || probe::greatest(self.columns, c"profile_id", id, c"column_order");
            earlier.greatest_order.is_some_and(|last| last < order && self.can_replace() && greatest() == Some(last))
        };
        if let Some(earlier) = earlier.filter(|held| held.is_open && (is_alone(held) || is_undisturbed(held))) {
            return Ok(Held { header, ended_writers, ..earlier });
        }
        // Where the rows cannot be seen, any order may be taken.
        let (greatest_order, is_open) = (self.can_replace() && self.can_read_side_tables())
            .then(|| self.run("read_progress", &[id.into()]).first().map(|row| (row.get(0), row.get(1) == Some(true))))
            .flatten()
            .unwrap_or((Some(i64::MAX), true));
        let fingerprint = greatest_order.is_none().then_some(0);
        Ok(Held {
            moment: transaction::now(),
            profile_id: id,
            header,
            greatest_order,
            ended_writers,
            is_open,
            fingerprint,
            has_integer_ids: self.has_integer_ids(),
            insert: None,
        })
    }

    fn has_integer_ids(&self) -> bool {
        catalog::column_type(self.columns, c"profile_id") == Some(pg_sys::INT4OID)
    }

    /// Before setup there may be no index, and looking for a row to replace would read the whole table.
    fn can_replace(&self) -> bool {
        self.state.is_some() && catalog::may(self.columns, pg_sys::ACL_SELECT | pg_sys::ACL_DELETE)
    }

    /// The old `clear_` and `add_` needed no privilege on the header table. Gives the header's place, where known.
    fn lock_if_permitted(&self, id: i64, last_seen: Option<Place>) -> Result<Option<Place>> {
        if !catalog::may(self.headers, pg_sys::ACL_SELECT | pg_sys::ACL_UPDATE) {
            return Ok(None);
        }
        match probe::lock_row(self.headers, c"profile_id", id, last_seen) {
            None if self.lock_header(id).is_none() => Err(no_such_profile(id)),
            place => Ok(place),
        }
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
