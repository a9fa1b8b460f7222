//! Writing history. Whoever calls these holds the profile's lock.

use schema_profile_core::diff::{Change, Step, Version};
use schema_profile_core::error::{Result, excerpt};
use schema_profile_core::model::{Column, widest};

use super::history::{Current, Standing};
use super::{LegacyColumn, SqlCatalog, encoding};
use crate::pg::datum::{self, Text};
use crate::pg::spi::Argument;
use crate::pg::syscache;
use crate::settings;

/// To whom a version is credited.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Author {
    /// This call.
    Caller,
    /// The run of ELTMaestro that began the rewrite, or nobody for plain DML.
    Earlier,
}

fn with_run<const N: usize>(arguments: [Argument; N]) -> Vec<Argument> {
    let run = settings::run();
    arguments.into_iter().chain([run.batch_run_num.into(), run.job_id.into(), run.step_id.into()]).collect()
}

impl SqlCatalog<'_> {
    /// Records the live rows if they are finished, and gives the newest version.
    pub(super) fn record_live(&self, id: i64, current: &Current, author: Author) -> Version {
        if current.recorded.columns == current.live {
            return current.recorded.clone();
        }
        let step = current.newest();
        self.record(id, &current.recorded, &step, author);
        step.version
    }

    pub(super) fn record(&self, id: i64, before: &Version, step: &Step, author: Author) {
        let Step { version, changes } = step;
        if version == before {
            return;
        }
        let json = |columns: &Vec<Column>, is_needed: bool| is_needed.then(|| encoding::to_json(columns));
        let columns = encoding::to_json(&version.columns);
        let bounds = json(&version.bounds, version.bounds != widest(&[], &version.columns));
        let departed = json(&version.departed, !version.departed.is_empty());
        let count = version.columns.len() as i32;
        let is_earlier = author == Author::Earlier;
        self.run(
            "write_version",
            &with_run([
                id.into(),
                version.number.into(),
                count.into(),
                columns.as_str().into(),
                bounds.as_deref().into(),
                departed.as_deref().into(),
                is_earlier.into(),
            ]),
        );
        if !changes.is_empty() {
            self.record_changes(id, version.number, changes);
        }
    }

    fn record_changes(&self, id: i64, version: i32, changes: &[Change]) {
        let texts = |text: fn(&Change) -> Option<&str>| -> Argument {
            changes
                .iter()
                .map(|change| text(change).map(|text| Text(datum::escaped_if_needed(text))))
                .collect::<Vec<_>>()
                .into()
        };
        self.run(
            "insert_changes",
            &[
                id.into(),
                version.into(),
                texts(|change| Some(&change.column_name)),
                texts(|change| Some(change.kind.label())),
                texts(|change| change.old_value.as_deref()),
                texts(|change| change.new_value.as_deref()),
                texts(|change| Some(change.kind.severity().label())),
                texts(|change| change.first_file.as_deref()),
            ],
        );
        if settings::notifies() {
            self.notify(id, version, changes);
        }
    }

    fn notify(&self, id: i64, version: i32, changes: &[Change]) {
        let payload = serde_json::json!({
            "profile_id": id,
            "profile_name": self.read_heading(id).ok().and_then(|heading| heading.profile_name).as_deref().map(excerpt),
            "version": version,
            "changes": changes.len(),
            "severity": changes.iter().map(|change| change.kind.severity()).max().map(|worst| worst.label()),
        });
        self.run("notify_drift", &[encoding::to_json(&payload).as_str().into()]);
    }

    /// ELTMaestro begins to change the columns: what it found there, or has `cleared`, is recorded first.
    pub(super) fn open_rewrite(&self, id: i64, cleared: Option<&[LegacyColumn]>) -> Result<()> {
        let is_unchanged = |rows| {
            self.run("open_if_unchanged", &with_run([id.into(), LegacyColumn::fingerprint_of(rows).into()])).count > 0
        };
        if cleared.is_some_and(is_unchanged) {
            return Ok(());
        }
        let current = self.current_with(id, cleared)?;
        self.record_live(id, &current, Author::Earlier);
        let is_unfinished = current.standing() == Standing::Unfinished;
        // A very first run that was never closed may have died, which only its successor can show.
        let is_attempt = is_unfinished || (current.recorded.number == 0 && current.rewrite.is_open);
        let attempt =
            (cleared.is_some() && is_attempt && !current.rewrite.has_gaps).then(|| encoding::to_json(&current.live));
        self.run("open_rewrite", &with_run([id.into(), attempt.as_deref().into(), cleared.is_some().into()]));
        if !is_unfinished {
            self.run("write_fingerprint", &[id.into(), current.fingerprint.into()]);
        }
        Ok(())
    }

    /// ELTMaestro has added its last column.
    pub(super) fn close_rewrite(&self, id: i64) -> Result<()> {
        let rows: Vec<_> = self.run("read_columns", &[id.into()]).iter().map(|row| LegacyColumn::read(&row)).collect();
        if self.run("close_if_unchanged", &[id.into(), LegacyColumn::fingerprint_of(&rows).into()]).count > 0 {
            return Ok(());
        }
        let current = self.current(id)?;
        if current.standing() != Standing::Unfinished {
            self.record_live(id, &current, Author::Caller);
            self.run("close_rewrite", &[id.into()]);
            self.run("write_fingerprint", &[id.into(), current.fingerprint.into()]);
        }
        Ok(())
    }

    /// Records a version that plain DML made, or that was there before setup. True if there was one.
    pub fn record_pending(&self, id: i64) -> Result<bool> {
        // Columns that row security hides would be recorded as dropped.
        if syscache::hides_rows(self.columns) {
            return Ok(false);
        }
        // ELTMaestro may be half way through a list that has no end mark.
        let is_due = |current: &Current| current.standing() == Standing::Pending && !current.rewrite.is_open;
        if !is_due(&self.current(id)?) || self.lock_header(id).is_none() {
            return Ok(false);
        }
        let current = self.current(id)?;
        Ok(is_due(&current) && self.record_live(id, &current, Author::Earlier).number > 0)
    }

    pub fn all_ids(&self) -> Vec<i64> {
        self.run("all_names", &[]).iter().filter_map(|row| row.get(0)).collect()
    }

    /// Gives the number of versions dropped.
    pub fn prune(&self, older_than: pgrx::datum::Interval) -> i64 {
        let old: i64 = self.run("prune_history", &[older_than.into()]).value().unwrap_or(0);
        // A profile that row security hides cannot be told from one that plain DML has deleted.
        let sees_all = !syscache::hides_rows(self.headers);
        self.prune_format_2(older_than, sees_all);
        if !sees_all {
            return old;
        }
        old + self.run("prune_deleted", &[]).value().unwrap_or(0)
    }
}
