//! The options of every function that reads files.

use serde::{Deserialize, Serialize};

use super::{FileFormat, ProfilePartitions, TextOptions};
use crate::convert::Nul;
use crate::error::Result;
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
    pub text: TextOptions,
    /// Only the functions that read rows have this option.
    pub nul: Nul,
    /// Only a scan has this option: the most rows to give.
    pub limit: Option<u64>,
    /// Not an option of the user's: whether to keep what each file holds.
    pub keep_files: bool,
    /// Not an option of the user's: the partitions of the profile that another source's rows are loaded for.
    pub profile_partitions: Option<ProfilePartitions>,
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
            text: TextOptions::default(),
            nul: Nul::Error,
            limit: None,
            keep_files: false,
            profile_partitions: None,
        }
    }
}

impl MeasureOptions {
    /// `parse_time` gives microseconds since 1970; the caller knows the time zone.
    pub fn read(options: &mut Options, format: FileFormat, parse_time: impl Fn(&str) -> Option<i64>) -> Result<Self> {
        let default = Self::default();
        Ok(Self {
            partitions: options.flag("partitions", default.partitions)?,
            binary_as_string: format == FileFormat::Parquet
                && options.flag("binary_as_string", default.binary_as_string)?,
            case_sensitive: options.flag("case_sensitive", default.case_sensitive)?,
            raw_files: options.flag("raw_files", default.raw_files)?,
            modified_after: options.read("modified_after", "timestamps, such as \"2024-01-31 08:00+00\"", |value| {
                parse_time(value.as_str()?)
            })?,
            threads: options.positive("threads")?,
            text: TextOptions::read(options, format)?,
            nul: default.nul,
            limit: None,
            keep_files: false,
            profile_partitions: None,
        })
    }
}
