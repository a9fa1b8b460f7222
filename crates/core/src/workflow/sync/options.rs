//! A sync's own options, and those of them that its table keeps for later nights.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use crate::convert::Nul;
use crate::error::{Error, Result, excerpt};
use crate::model::{NameIndex, Profile};
use crate::options::Options;
use crate::render::RenderOptions;
use crate::source::{FileFormat, Syncing};
use crate::workflow::Session;

const FILE_COLUMN: &str = "_source_file";
/// PostgreSQL cuts a longer name.
const MAX_NAME_BYTES: usize = 63;

#[derive(Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub(super) enum Mode {
    Append,
    Mirror,
    Upsert,
}

#[derive(PartialEq, Eq, Serialize, Deserialize)]
pub(super) struct Settings {
    pub mode: Mode,
    /// Empty but for an upsert.
    pub key: Vec<String>,
    pub file_column: Option<String>,
}

pub struct SyncOptions {
    mode: Option<Mode>,
    key: Option<Vec<String>>,
    file_column: Option<String>,
    pub(super) skips_changed_files: bool,
    pub(super) reload: bool,
    pub(super) rescan: bool,
    pub(super) max_rejects: Option<u64>,
    pub(super) nul: Nul,
    pub(super) syncing: Syncing,
    pub(super) rendering: RenderOptions,
}

impl SyncOptions {
    pub fn read(options: &mut Options, session: &impl Session) -> Result<Self> {
        let modes = [("append", Mode::Append), ("mirror", Mode::Mirror), ("upsert", Mode::Upsert)];
        let names = |value: &Value| {
            let names = value.as_array().map_or(std::slice::from_ref(value), Vec::as_slice);
            names.iter().map(|name| name.as_str().map(str::to_owned)).collect::<Option<Vec<_>>>()
        };
        let name =
            |value: &Value| value.as_str().filter(|name| (1..=MAX_NAME_BYTES).contains(&name.len())).map(Into::into);
        let age = |value: &Value| session.parse_interval(value.as_str()?).filter(|micros| *micros >= 0);
        Ok(Self {
            mode: options.choice("mode", &modes)?,
            key: options
                .read("key", "arrays of column names", |value| names(value).filter(|names| !names.is_empty()))?,
            file_column: options.read("file_column", "names of up to 63 bytes", name)?,
            skips_changed_files: options.choice("changed_files", &[("error", false), ("skip", true)])?.unwrap_or(false),
            reload: options.flag("reload", false)?,
            rescan: options.flag("rescan", false)?,
            max_rejects: options.read("max_rejects", "whole numbers from 0", Value::as_u64)?,
            nul: Nul::read(options)?,
            syncing: Syncing { min_age: options.read("min_age", "intervals, such as \"10 minutes\"", age)? },
            rendering: RenderOptions {
                partitions: Some(true),
                terminator: String::new(),
                is_unbounded: true,
                ..RenderOptions::read(options)?
            },
        })
    }

    /// With the options that are left for the refresh, which stores them.
    pub(super) fn split(mut options: Options, session: &impl Session) -> Result<(Self, Options)> {
        let own = options.select(|options| Self::read(options, session))?;
        let is_shared = |key: &&String| matches!(key.as_str(), "rescan" | "partitions");
        let rest = own.given().keys().filter(|key| !is_shared(key)).fold(options, |rest, key| rest.without(key));
        Ok((Self::read(&mut own.clone(), session)?, rest))
    }

    /// What is not given stays as it was on the `earlier` nights.
    pub(super) fn settings(
        &self,
        earlier: Option<&Settings>,
        format: FileFormat,
        profile: &Profile,
    ) -> Result<Settings> {
        let usual = if format.is_lake_table() { Some(Mode::Mirror) } else { earlier.map(|earlier| earlier.mode) };
        let mode = self.mode.or(usual).unwrap_or(Mode::Append);
        if format.is_lake_table() && mode != Mode::Mirror {
            return Err(Error::invalid("a lake table can only be synced in mode \"mirror\"")
                .with_detail("It rewrites its files when rows change, so they would be loaded twice.")
                .with_hint("Leave out option \"mode\"."));
        }
        let key = self.key.clone().or(earlier.map(|earlier| earlier.key.clone()).filter(|_| mode == Mode::Upsert));
        let key = key.unwrap_or_default();
        if key.is_empty() == (mode == Mode::Upsert) {
            return Err(Error::invalid("option \"key\" and mode \"upsert\" need each other")
                .with_hint("Give both, as in {\"mode\": \"upsert\", \"key\": [\"id\"]}, or neither."));
        }
        let file_column = self.file_column.clone().or(earlier.and_then(|earlier| earlier.file_column.clone()));
        let file_column = file_column.or((mode == Mode::Mirror).then(|| FILE_COLUMN.to_owned()));
        let names = NameIndex::new(profile.columns.iter().map(|column| &*column.name));
        if let Some(name) = file_column.as_ref().filter(|name| names.find(name).is_some()) {
            return Err(Error::invalid(format!("the source has a column \"{}\" of its own", excerpt(name)))
                .with_hint("Give the column for each row's file another name, in option \"file_column\"."));
        }
        Ok(Settings { mode, key, file_column })
    }
}
