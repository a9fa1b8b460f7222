//! Judging a run's new files by themselves, since the merged profile hides what they lack.

mod alert;
mod arrivals;
mod baseline;
mod delivery;
mod expect;
mod fields;

pub use alert::{Alert, AlertKind};
pub use arrivals::{Arrivals, SeenFile};
pub use baseline::Baseline;
pub(crate) use delivery::Delivery;
use delivery::Tally;
pub use expect::Expectations;

/// What one save, refresh or sync found.
#[derive(Default)]
pub struct Run {
    pub arrivals: Arrivals,
    pub rows_read: u64,
    /// In those rows.
    pub values_read: u64,
    pub nulls_read: u64,
    /// Of the whole source.
    pub row_count: u64,
    pub alerts: Vec<Alert>,
    /// `None` if it stays as it is.
    pub baseline: Option<Baseline>,
}

impl Run {
    pub(crate) fn with_counts(self, delivery: &Delivery) -> Self {
        let sum = |count: fn(&Tally) -> u64| delivery.columns.values().map(count).fold(0, u64::saturating_add);
        Self { rows_read: delivery.rows, values_read: sum(|it| it.rows), nulls_read: sum(|it| it.nulls), ..self }
    }

    /// For each file, the run that first saw it in its present state, where this one has that `number`.
    pub fn first_runs(&self, number: Option<i64>) -> Vec<i64> {
        self.arrivals.first_runs.iter().map(|first| first.or(number).unwrap_or(0)).collect()
    }
}
