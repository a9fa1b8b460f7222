//! The options of every function that reads files.

use serde::{Deserialize, Serialize};
use serde_json::Value;

use super::{FileFormat, ProfilePartitions, TextOptions};
use crate::convert::Nul;
use crate::error::{Error, Result};
use crate::options::Options;

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct MeasureOptions {
    pub partitions: bool,
    pub binary_as_string: bool,
    pub case_sensitive: bool,
    /// Reads a lake table's folder as plain files.
    pub raw_files: bool,
    /// Microseconds since 1970.
    pub modified_after: Option<i64>,
    pub threads: Option<u32>,
    /// A Delta version or an Iceberg snapshot id.
    pub snapshot: Option<i64>,
    pub sheet: Option<String>,
    pub text: TextOptions,
    /// The keys given that only some formats take, to be checked once the format is known.
    pub specific: Vec<String>,
    /// Only the functions that read rows have this option.
    pub nul: Nul,
    /// Only a scan has this option: the most rows to give.
    pub limit: Option<u64>,
    /// Not an option of the user's: whether to keep what each file holds.
    pub keep_files: bool,
    /// Not an option of the user's: the partitions of the profile that another source's rows are loaded for.
    pub profile_partitions: Option<ProfilePartitions>,
    pub syncing: Option<Syncing>,
}

/// The files are measured for a sync, so that there may be none.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub struct Syncing {
    /// In microseconds. Younger files are left out.
    pub min_age: Option<i64>,
}

impl Default for MeasureOptions {
    fn default() -> Self {
        Self {
            partitions: true,
            binary_as_string: false,
            case_sensitive: false,
            raw_files: false,
            modified_after: None,
            threads: None,
            snapshot: None,
            sheet: None,
            text: TextOptions::default(),
            specific: Vec::new(),
            nul: Nul::Error,
            limit: None,
            keep_files: false,
            profile_partitions: None,
            syncing: None,
        }
    }
}

impl MeasureOptions {
    /// `parse_time` gives microseconds since 1970; the caller knows the time zone.
    pub fn read(options: &mut Options, format: FileFormat, parse_time: impl Fn(&str) -> Option<i64>) -> Result<Self> {
        let given =
            options.given().iter().filter(|(key, value)| !value.is_null() && FileFormat::is_specific_option(key));
        let (specific, default) = (given.map(|(key, _)| key.clone()).collect(), Self::default());
        // A client whose JSON numbers are doubles can give a snapshot's id only as a string.
        let id = |value: &Value| value.as_i64().or_else(|| value.as_str()?.parse().ok());
        options.barring(format.foreign_options(), |options| {
            Ok(Self {
                partitions: options.flag("partitions", default.partitions)?,
                binary_as_string: options.flag("binary_as_string", default.binary_as_string)?,
                case_sensitive: options.flag("case_sensitive", default.case_sensitive)?,
                raw_files: options.flag("raw_files", default.raw_files)?,
                modified_after: options.read(
                    "modified_after",
                    "timestamps, such as \"2024-01-31 08:00+00\"",
                    |value| parse_time(value.as_str()?),
                )?,
                threads: options.positive("threads")?,
                snapshot: options.read(
                    "snapshot",
                    "a Delta table's versions, and an Iceberg table's snapshot ids",
                    id,
                )?,
                sheet: options.text("sheet")?,
                text: TextOptions::read(options)?,
                specific,
                ..default
            })
        })
    }

    /// An option that the format which was `found` would ignore is a mistake, as it is where the format is named.
    pub fn ensure_suited_to(&self, found: FileFormat) -> Result<()> {
        let foreign = found.foreign_options();
        let Some(key) = self.specific.iter().find(|key| foreign.contains(&key.as_str())) else { return Ok(()) };
        Err(Error::invalid(format!("unrecognized option \"{key}\" for format \"{}\"", found.name()))
            .with_detail("That is the format in which the source was found to be.")
            .with_hint("Leave the option out, or name the format."))
    }
}
