//! The run log, its alerts, and what they are judged against. Until setup has made their tables, nothing is logged.

use schema_profile_core::diff::Change;
use schema_profile_core::error::excerpt;
use schema_profile_core::gate::{Alert, Arrivals, Baseline, Run, SeenFile};
use schema_profile_core::stats::Measurement;

use super::{SqlCatalog, encoding};
use crate::pg::datum::{self, Text};
use crate::pg::spi::{Argument, Row};
use crate::settings;

fn bigint(count: u64) -> Argument {
    i64::try_from(count).unwrap_or(i64::MAX).into()
}

impl SqlCatalog<'_> {
    /// Under the profile's lock, once its version is recorded with these `changes`. Gives the run's number.
    pub(super) fn write_run(&self, id: i64, run: &Run, changes: &[Change]) -> Option<i64> {
        let counts = [
            run.arrivals.new_files(),
            run.arrivals.removed,
            run.rows_read,
            run.row_count,
            run.values_read,
            run.nulls_read,
        ];
        let (number, version) = self.insert_run(id, counts.map(bigint), None)?;
        if let Some(baseline) = &run.baseline {
            self.run("write_baseline", &[id.into(), encoding::to_json(baseline).as_str().into()]);
        }
        if !run.alerts.is_empty() {
            self.insert_alerts(id, number, &run.alerts);
            self.notify_alerts(id, number, version, &Alert::beyond(&run.alerts, changes));
        }
        Some(number)
    }

    /// `error` quotes no value.
    pub fn write_failed_run(&self, id: i64, error: &str) {
        if self.lock_header(id).is_some() {
            self.insert_run(id, [None::<i64>; 6].map(Argument::from), Some(&datum::escaped_if_needed(error)));
        }
    }

    fn insert_run(&self, id: i64, counts: [Argument; 6], error: Option<&str>) -> Option<(i64, Option<i32>)> {
        if !self.has_format_2() {
            return None;
        }
        let own = [id.into(), error.into(), settings::batch_run_num().into()];
        let rows = self.run("insert_run", &Vec::from_iter(own.into_iter().chain(counts)));
        rows.first().and_then(|row| Some((row.get(0)?, row.get(1))))
    }

    fn insert_alerts(&self, id: i64, run: i64, alerts: &[Alert]) {
        let texts = |text: fn(&Alert) -> Option<&str>| -> Argument {
            let stored = |alert| text(alert).map(|text| Text(datum::escaped_if_needed(text)));
            alerts.iter().map(stored).collect::<Vec<_>>().into()
        };
        self.run(
            "insert_alerts",
            &[
                id.into(),
                run.into(),
                texts(|alert| alert.column_name.as_deref()),
                texts(|alert| Some(alert.kind.label())),
                texts(|alert| Some(&alert.detail)),
                texts(|alert| Some(alert.kind.severity().label())),
                texts(|alert| Some(&alert.first_file)),
            ],
        );
    }

    /// With every key that a notification of drift has.
    fn notify_alerts(&self, id: i64, run: i64, version: Option<i32>, alerts: &[&Alert]) {
        let worst = alerts.iter().map(|alert| alert.kind.severity()).max();
        let Some(worst) = worst.filter(|_| settings::notifies()) else { return };
        let payload = serde_json::json!({
            "profile_id": id,
            "profile_name": self.read_heading(id).ok().and_then(|heading| heading.profile_name).as_deref().map(excerpt),
            "version": version,
            "changes": 0,
            "severity": worst.label(),
            "run": run,
            "alerts": alerts.len(),
        });
        self.run("notify_drift", &[encoding::to_json(&payload).as_str().into()]);
    }

    /// One that cannot be understood is made again from the files.
    pub(super) fn read_baseline(&self, id: i64) -> Option<Baseline> {
        let rows = self.has_format_2().then(|| self.run("read_baseline", &[id.into()]))?;
        serde_json::from_str(&rows.first()?.text(0)?).ok()
    }

    pub(super) fn read_arrivals(&self, id: i64, measurement: &Measurement) -> Arrivals {
        let statement = if self.has_format_2() { "read_seen_files" } else { "read_seen_files_of_format_1" };
        let seen = |row: Row| {
            Some(SeenFile {
                path: row.text(0)?,
                size: row.get::<i64>(1)? as u64,
                modified_ns: row.get(2)?,
                etag: row.text(3),
                rows: row.get::<i64>(4)? as u64,
                run: row.get(5)?,
            })
        };
        Arrivals::new(self.stream(statement, id, seen), measurement, datum::escaped_if_needed)
    }
}
