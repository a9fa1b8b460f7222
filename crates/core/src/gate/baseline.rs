//! What is usual for a profile's files. It outlasts them, and its size does not grow with the runs.

use std::collections::{BTreeMap, BTreeSet};

use serde::{Deserialize, Serialize};

use super::delivery::{Tally, key, percent, share};
use super::fields::CommonFields;
use super::{Alert, AlertKind, Delivery};
use crate::model::{Column, LogicalType};
use crate::source::MeasureOptions;
use crate::stats::{FileRecord, NEARLY_FULL_PERCENT};

/// How many deliveries say what is usual.
const RECENT: usize = 7;
const NULL_SHARE_RISE: f64 = 0.1;
/// In standard errors. A smaller difference may be chance, as it often is among few rows.
const BEYOND_CHANCE: f64 = 3.5;

#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Baseline {
    fields: CommonFields,
    /// Of the recent deliveries, oldest first.
    rows: Vec<u64>,
    /// For each column, its nulls and rows in the recent deliveries that had it.
    nulls: BTreeMap<String, Vec<(u64, u64)>>,
    /// The columns that were told to be nearly full, with their types' bits.
    nearly_full: BTreeSet<(String, u8)>,
    /// Of the whole source.
    pub row_count: u64,
    /// The time of the newest file ever, in nanoseconds since 1970.
    pub newest: Option<i64>,
}

fn push_recent<T>(recent: &mut Vec<T>, newest: T) {
    recent.push(newest);
    recent.drain(..recent.len().saturating_sub(RECENT));
}

impl Baseline {
    /// For a profile that starts anew.
    pub fn forget(self) -> Self {
        Self { newest: self.newest, ..Self::default() }
    }

    pub fn is_unknown(&self) -> bool {
        self.fields.is_unknown()
    }

    /// Takes in files that are not to be judged. Other options, or a lake table's log, may have changed their columns.
    pub(crate) fn accept(&mut self, files: &[&FileRecord], options: &MeasureOptions) {
        // They may be the deliveries of many nights, so each counts as one.
        if self.is_unknown() {
            let mut by_time = files.to_vec();
            by_time.sort_by_key(|record| record.file.modified);
            for record in &by_time[by_time.len().saturating_sub(RECENT)..] {
                self.remember(&Delivery::of_files(vec![record], options));
            }
        }
        self.fields.narrow(files, options);
    }

    /// Takes in new files. `columns` are the profile's. The counts of a `rewrite` of old rows mean nothing.
    pub(crate) fn judge(
        &mut self,
        delivery: &Delivery,
        columns: &[Column],
        is_rewrite: bool,
        options: &MeasureOptions,
    ) -> Vec<Alert> {
        let mut alerts = self.fields.narrow(&delivery.files, options);
        let keys: Vec<_> = columns.iter().map(|column| key(&column.name, options)).collect();
        for (column, key) in columns.iter().zip(&keys) {
            let Some(tally) = delivery.columns.get(key) else { continue };
            alerts.extend(self.nulls_rose(column, key, tally).filter(|_| !is_rewrite));
            alerts.extend(self.nearly_full(column, key, tally));
        }
        if !is_rewrite {
            alerts.extend(self.rows_fell(delivery));
            self.remember(delivery);
        }
        let keys: BTreeSet<_> = keys.into_iter().collect();
        self.nulls.retain(|key, _| keys.contains(key));
        self.nearly_full.retain(|(key, _)| keys.contains(key));
        alerts
    }

    fn remember(&mut self, delivery: &Delivery) {
        push_recent(&mut self.rows, delivery.rows);
        for (key, tally) in delivery.columns.iter().filter(|(_, tally)| tally.rows > 0) {
            push_recent(self.nulls.entry(key.clone()).or_default(), (tally.nulls, tally.rows));
        }
    }

    fn nulls_rose(&self, column: &Column, key: &str, tally: &Tally) -> Option<Alert> {
        let recent = self.nulls.get(key)?;
        let highest = recent.iter().map(|(nulls, rows)| share(*nulls, *rows)).fold(0.0, f64::max);
        let (nulls, rows) = recent.iter().fold((0.0, 0.0), |sum, it| (sum.0 + it.0 as f64, sum.1 + it.1 as f64));
        let (now, pooled) = (share(tally.nulls, tally.rows), (nulls + tally.nulls as f64) / (rows + tally.rows as f64));
        let error = (pooled * (1.0 - pooled) * (1.0 / rows + 1.0 / tally.rows as f64)).sqrt();
        let has_risen = now - highest > NULL_SHARE_RISE && now - nulls / rows > BEYOND_CHANCE * error;
        let (file, _) = tally.emptiest.filter(|_| has_risen)?;
        Some(Alert {
            column_name: Some(column.name.clone()),
            kind: AlertKind::NullsRose,
            detail: format!("It is null in {} of the new rows, and was in at most {}.", percent(now), percent(highest)),
            first_file: file.file.path.clone(),
        })
    }

    fn rows_fell(&self, delivery: &Delivery) -> Option<Alert> {
        let mut recent = self.rows.clone();
        recent.sort_unstable();
        let usual = *recent.get(recent.len().checked_sub(1)? / 2)?;
        let fall = usual.checked_sub(delivery.rows)?;
        let has_fallen = fall > delivery.rows && fall as f64 > BEYOND_CHANCE * (usual as f64).sqrt();
        let first = delivery.files.first().filter(|_| has_fallen)?;
        Some(Alert {
            column_name: None,
            kind: AlertKind::RowsFell,
            detail: format!("The number of new rows is {}, and {usual} is usual.", delivery.rows),
            first_file: first.file.path.clone(),
        })
    }

    fn nearly_full(&mut self, column: &Column, key: &str, tally: &Tally) -> Option<Alert> {
        let ((file, filled), logical) = (tally.fullest?, column.logical_type());
        let is_own_type = matches!(logical, LogicalType::Int { bits, .. } if bits == filled);
        (is_own_type && self.nearly_full.insert((key.to_owned(), filled))).then(|| Alert {
            column_name: Some(column.name.clone()),
            kind: AlertKind::NearlyFull,
            detail: format!("A value has reached {NEARLY_FULL_PERCENT}% of the limit of {logical}."),
            first_file: file.file.path.clone(),
        })
    }
}
