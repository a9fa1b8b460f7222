//! The options of a target: those of the call, over those that it was last marked with.

use serde_json::{Map, Value};

use super::TargetRecord;
use crate::dialect::Dialect;
use crate::error::Result;
use crate::options::Options;
use crate::render::{AlterOptions, LoadOptions, RenderOptions};

/// These are about one night's change.
const ONE_CALL_OPTIONS: [&str; 2] = ["reload", "renames"];

pub(super) struct TargetOptions {
    pub rendering: RenderOptions,
    pub alter: AlterOptions,
    pub load: LoadOptions,
    pub reload: bool,
    pub strict: bool,
    /// For later calls.
    pub kept: Map<String, Value>,
    /// For `sync_profile`.
    pub passed_on: Options,
}

impl TargetOptions {
    pub fn read(given: Options, record: Option<&TargetRecord>, dialect: &Dialect) -> Result<Self> {
        let stored = record.map(|record| record.options.clone()).unwrap_or_default();
        let mut options = given.or(Options::new(Value::Object(stored))?);
        let is_kept = |(key, value): &(String, Value)| !value.is_null() && !ONE_CALL_OPTIONS.contains(&key.as_str());
        let passed_on = options.select(|own| RenderOptions::read(own).and(own.flag("reload", false)))?;
        let read = Self {
            rendering: RenderOptions::read(&mut options)?,
            alter: AlterOptions::read(&mut options)?,
            load: options.barring(vec!["saved_files_only"], |options| LoadOptions::read(options, dialect))?,
            reload: options.flag("reload", false)?,
            strict: options.flag("strict", false)?,
            kept: options.given().clone().into_iter().filter(is_kept).collect(),
            passed_on: passed_on.without("terminator").without("table_location"),
        };
        options.finish().map(|()| read)
    }
}

impl TargetRecord {
    /// The options with which its next ALTERs are rendered.
    pub(crate) fn altering(&self, dialect: &Dialect) -> Result<(RenderOptions, AlterOptions)> {
        TargetOptions::read(Options::default(), Some(self), dialect).map(|options| (options.rendering, options.alter))
    }
}
