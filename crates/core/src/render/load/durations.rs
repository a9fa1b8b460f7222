//! Durations, which a file stores as bare counts of a unit that only its footer names.

use super::Job;
use crate::model::LogicalType::{self, *};
use crate::render::template::fill;

impl Job<'_> {
    /// The table's value for a file's count: an interval, or a count of the table's unit.
    pub(super) fn duration_value(&self, count: &str, from: &LogicalType, to: &LogicalType) -> Option<String> {
        let intervals = self.dialect.types.intervals.as_ref();
        let scaled = |own: u8, wanted: u8| match wanted.checked_sub(own) {
            Some(0) => "{value}".to_owned(),
            Some(digits) => format!("{{value}} * {}", 10_u64.pow(digits.into())),
            None => intervals.map_or("", |intervals| intervals.thousandth).to_owned(),
        };
        let template = match (from, to, intervals) {
            (Months, Months, Some(intervals)) => intervals.from_months.to_owned(),
            (Months, Months, None) => "{value}".to_owned(),
            (Duration { digits }, Duration { .. }, Some(intervals)) => {
                fill(intervals.from_micros, &[("micros", &scaled(*digits, 6)), ("value", "{value}")])
            }
            (Duration { digits: own }, Duration { digits }, None) if own <= digits => scaled(*own, *digits),
            _ => return None,
        };
        Some(fill(&template, &[("value", count)]))
    }

    /// A type in the files whose counts would reach the table as they are, without their unit.
    pub(super) fn bare_count<'t>(&self, from: &'t LogicalType, to: &LogicalType) -> Option<&'t LogicalType> {
        let is_key = |logical: &LogicalType| matches!(logical, Map(key, _) if key.has_durations());
        let is_converted = match from.is_nested() {
            true => {
                to.is_nested()
                    && self.dialect.alter.conversions.reshape.as_ref().is_some_and(|it| it.list.is_some())
                    && !from.any(&is_key)
            }
            false => self.duration_value("", from, to).is_some(),
        };
        from.find(&|logical| (logical.is_duration() && !is_converted).then_some(())).map(|found| found.0)
    }
}
