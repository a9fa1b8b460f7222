//! The bars of a profile's chart of rows and nulls.

use super::html::{counted, grouped};
use super::{MAX_VERSIONS, RunInfo};

pub(super) struct Chart {
    pub title: &'static str,
    /// What a full bar stands for.
    pub most: String,
    /// Oldest first.
    pub bars: Vec<Bar>,
}

pub(super) struct Bar {
    pub percent: u32,
    pub is_failed: bool,
    pub words: String,
}

pub(super) fn percent(share: f64) -> String {
    if share > 0.0 && share < 0.001 { "<0.1%".to_owned() } else { format!("{:.1}%", share * 100.0) }
}

pub(super) fn charts(runs: &[RunInfo]) -> [Chart; 2] {
    let runs = &runs[runs.len().saturating_sub(MAX_VERSIONS as usize)..];
    let chart = |title, figure: fn(&RunInfo) -> f64, words: fn(&RunInfo) -> String, scale: fn(f64) -> String| {
        let most = runs.iter().map(figure).fold(0.0, f64::max);
        let bar = |run: &RunInfo| Bar {
            percent: if most > 0.0 { (figure(run) / most * 100.0).ceil() as u32 } else { 0 },
            is_failed: run.error.is_some(),
            words: format!("{}: {}", run.at.text, if run.error.is_some() { "failed".to_owned() } else { words(run) }),
        };
        Chart { title, most: scale(most), bars: runs.iter().map(bar).collect() }
    };
    let nulls = |run: &RunInfo| run.null_share.map_or_else(|| "no new values".to_owned(), percent);
    [
        chart("New rows", |run| run.rows as f64, |run| counted(run.rows, "row"), |most| grouped(most as u64)),
        chart("Nulls among them", |run| run.null_share.unwrap_or(0.0), nulls, percent),
    ]
}
