//! ELTMaestro's way of writing columns: clear them, then add one a call, in any pattern of transactions.

use std::cell::RefCell;

use pgrx::pg_sys;
use schema_profile_core::error::{Code, Error, Result};

use super::{LegacyColumn, SqlCatalog, no_such_profile};
use crate::pg::spi::Argument;
use crate::pg::transaction::{self, Moment};
use crate::pg::{quiet, report, syscache};

/// What the last call left behind. It holds while its moment lasts, since the header is still locked; and in the next
/// transaction if no other on the server has written meanwhile.
struct Progress {
    moment: Moment,
    /// `quiet::ended_writers` from when the header was locked.
    ended_writers: Option<u64>,
    profile_id: i64,
    /// The header's `ctid`, where this role may lock it.
    header: Option<String>,
    /// No column has this order, or a greater one. `i64::MAX` where that is not known.
    free_from: i64,
    /// History knows that a rewrite is under way, or cannot be told.
    is_open: bool,
}

thread_local! {
    static PROGRESS: RefCell<Option<Progress>> = const { RefCell::new(None) };
}

impl Progress {
    fn new(profile_id: i64, header: Option<String>, free_from: i64) -> Self {
        let (moment, ended_writers) = (transaction::now(), quiet::ended_writers());
        Self { moment, ended_writers, profile_id, header, free_from, is_open: true }
    }

    fn keep(self) {
        PROGRESS.set(Some(Self { moment: quiet::watch(), ..self }));
    }
}

impl SqlCatalog<'_> {
    pub fn clear_columns(&self, id: i64) {
        PROGRESS.set(None);
        let progress = self.lock_if_permitted(id, None).map(|header| Progress::new(id, header, i64::MIN));
        if progress.is_ok() && self.state.is_some() && syscache::may(self.columns, pg_sys::ACL_SELECT) {
            let mut cleared: Vec<_> =
                self.run("take_columns", &[id.into()]).iter().map(|row| LegacyColumn::read(&row)).collect();
            cleared.sort_by_key(|row| row.order);
            self.beside_legacy_rows(id, || self.open_rewrite(id, Some(&cleared)));
        } else {
            self.run("delete_columns", &[id.into()]);
        }
        progress.into_iter().for_each(Progress::keep);
    }

    pub fn add_column(&self, id: i64, row: &LegacyColumn) -> Result<()> {
        let (progress, is_free) = match PROGRESS.take().filter(|last| last.profile_id == id) {
            Some(last) if last.moment == transaction::now() => (last, false),
            last => self.resume(id, row.order, last)?,
        };
        if !progress.is_open {
            self.beside_legacy_rows(id, || self.open_rewrite(id, None));
        }
        if !is_free && row.order < progress.free_from && self.can_replace() {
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
        Progress { free_from: progress.free_from.max(row.order.saturating_add(1)), is_open: !is_last, ..progress }
            .keep();
        Ok(())
    }

    /// Locks the profile and finds out where its rewrite stands, and whether a look has shown this order to be free.
    fn resume(&self, id: i64, order: i64, last: Option<Progress>) -> Result<(Progress, bool)> {
        let was_committed = last.as_ref().is_some_and(|last| quiet::was_committed_at(last.moment));
        let header = self.lock_if_permitted(id, last.as_ref().and_then(|last| last.header.as_deref()))?;
        let now = Progress::new(id, header, i64::MAX);
        let is_undisturbed = |last: &Progress| {
            was_committed
                && last.free_from <= order
                && last.ended_writers.is_some_and(|then| now.ended_writers == Some(then + 1))
        };
        if let Some(Progress { free_from, is_open, .. }) = last.filter(is_undisturbed) {
            return Ok((Progress { free_from, is_open, ..now }, false));
        }
        // Where the rows cannot be seen, any order may be taken.
        if !(self.can_replace() && self.can_read_side_tables()) {
            return Ok((now, false));
        }
        let is_taken = self.run("read_progress", &[id.into(), order.into()]).value::<bool>();
        Ok((Progress { is_open: is_taken.is_some(), ..now }, is_taken == Some(false)))
    }

    /// Before setup there may be no index, and looking for a row to replace would read the whole table.
    fn can_replace(&self) -> bool {
        self.state.is_some() && syscache::may(self.columns, pg_sys::ACL_SELECT | pg_sys::ACL_DELETE)
    }

    /// The old `clear_` and `add_` needed no privilege on the header table. Gives the header's `ctid`, if it was locked.
    fn lock_if_permitted(&self, id: i64, last_seen: Option<&str>) -> Result<Option<String>> {
        if !syscache::may(self.headers, pg_sys::ACL_SELECT | pg_sys::ACL_UPDATE) {
            return Ok(None);
        }
        if let Some(place) =
            last_seen.filter(|place| self.run("lock_header_again", &[id.into(), (*place).into()]).count > 0)
        {
            return Ok(Some(place.to_owned()));
        }
        Ok(self.run("lock_header", &[id.into()]).first().ok_or_else(|| no_such_profile(id))?.text(1))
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
