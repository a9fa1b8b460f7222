//! The options of a report.

use std::collections::HashSet;

use serde_json::Value;

use crate::dialect::{self, Dialect};
use crate::error::Result;
use crate::options::Options;

pub struct ReportOptions {
    pub(super) name: Option<String>,
    pub(super) dialects: Vec<&'static Dialect>,
}

impl ReportOptions {
    pub fn read(options: &mut Options) -> Result<Self> {
        let names = options.read("dialect", "names of dialects, and arrays of them", |value| {
            let names = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            names
                .iter()
                .map(Value::as_str)
                .map(|name| name.map(str::to_owned))
                .collect::<Option<Vec<_>>>()
                .filter(|names| !names.is_empty())
        })?;
        let mut dialects =
            names.map_or(Ok(dialect::ALL.to_vec()), |names| names.iter().map(|name| dialect::find(name)).collect())?;
        let mut seen = HashSet::new();
        dialects.retain(|dialect| seen.insert(dialect.name));
        Ok(Self { name: options.text("name")?, dialects })
    }

    /// The name holds each part of the pattern in turn, ignoring case; `*` and `%` stand between parts.
    pub(super) fn selects(&self, name: &str) -> bool {
        let (name, pattern) = (name.to_lowercase(), self.name.as_deref().unwrap_or_default().to_lowercase());
        pattern.split(['*', '%']).try_fold(&*name, |rest, part| Some(rest.split_once(part)?.1)).is_some()
    }
}
