//! Option `expect`: what the new files have to be like.

use serde_json::Value;

use super::Delivery;
use super::delivery::{key, percent, share};
use crate::diff::{Change, Refusal};
use crate::error::{Code, Error, Result, excerpt};
use crate::options::Options;
use crate::source::MeasureOptions;

#[derive(Default)]
pub struct Expectations {
    min_rows: Option<u64>,
    /// In microseconds, and as it was given.
    max_age: Option<(i64, String)>,
    max_null_share: Vec<(String, f64)>,
}

impl Expectations {
    pub fn read(options: &mut Options, parse_interval: impl Fn(&str) -> Option<i64>) -> Result<Self> {
        let gate = |value: &Value| match value {
            Value::String(word) if word.eq_ignore_ascii_case(Refusal::NONE) => Some(Options::default()),
            other => Options::new(other.clone()).ok(),
        };
        let expected = "\"none\", and objects such as {\"min_rows\": 1000}";
        let mut given = options.read("expect", expected, gate)?.unwrap_or_default();
        let age = |value: &Value| {
            let text = value.as_str()?;
            Some((parse_interval(text).filter(|micros| *micros > 0)?, excerpt(text)))
        };
        let shares = |value: &Value| {
            let share = |value: &Value| value.as_f64().filter(|share| (0.0..=1.0).contains(share));
            value.as_object()?.iter().map(|(name, value)| Some((name.clone(), share(value)?))).collect()
        };
        let mut read = || {
            let expectations = Self {
                min_rows: given.read("min_rows", "whole numbers from 0", Value::as_u64)?,
                max_age: given.read("max_age", "positive intervals, such as \"26 hours\"", age)?,
                max_null_share: given
                    .read("max_null_share", "objects of shares from 0 to 1, such as {\"email\": 0.05}", shares)?
                    .unwrap_or_default(),
            };
            given.finish().map(|()| expectations)
        };
        read().map_err(|error| error.with_detail("It is inside option \"expect\"."))
    }

    pub fn limits_age(&self) -> bool {
        self.max_age.is_some()
    }

    /// Without a `delivery` only the `age` counts, which is the newest file's, in microseconds.
    pub(crate) fn check(
        &self,
        profile_name: &str,
        delivery: Option<&Delivery>,
        age: Option<i64>,
        options: &MeasureOptions,
    ) -> Result<()> {
        let mut failures = delivery.map_or(Vec::new(), |delivery| self.failures(delivery, options));
        if let Some((age, (_, limit))) = age.zip(self.max_age.as_ref()).filter(|(age, (limit, _))| age > limit) {
            let (seconds, subject) = (age / 1_000_000, if delivery.is_some() { "new file" } else { "file so far" });
            let age = format!("{}:{:02}:{:02}", seconds / 3600, seconds / 60 % 60, seconds % 60);
            failures.push(("max_age", format!("The newest {subject} is {age} hours old, and max_age is \"{limit}\".")));
        }
        if failures.is_empty() {
            return Ok(());
        }
        let (mut failed, lines): (Vec<_>, Vec<_>) = failures.into_iter().unzip();
        failed.dedup();
        let (name, failed) = (excerpt(profile_name), failed.join(", "));
        Err(Error::new(Code::Refused, format!("the source of profile \"{name}\" fails option \"expect\": {failed}"))
            .with_detail(Change::list(lines))
            .with_hint("Nothing was stored. To go on this once, set the option to null; \"none\" removes it."))
    }

    fn failures(&self, delivery: &Delivery, options: &MeasureOptions) -> Vec<(&'static str, String)> {
        let (rows, mut failures) = (delivery.rows, Vec::new());
        if let Some(least) = self.min_rows.filter(|least| rows < *least) {
            failures.push(("min_rows", format!("The number of new rows is {rows}, and min_rows is {least}.")));
        }
        for (name, most) in &self.max_null_share {
            // A file that lacks the column loads as nulls.
            let tally = delivery.columns.get(&key(name, options));
            let nulls = rows.saturating_sub(tally.map_or(0, |tally| tally.rows - tally.nulls));
            if share(nulls, rows) > *most {
                let found = match tally {
                    Some(_) => format!("is null in {nulls} of {rows} new rows ({})", percent(share(nulls, rows))),
                    None => "is not among the new rows' columns".to_owned(),
                };
                let line = format!("Column \"{}\" {found}, and its max_null_share is {most}.", excerpt(name));
                failures.push(("max_null_share", line));
            }
        }
        failures
    }
}
