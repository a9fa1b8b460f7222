//! Hive partitions: folders named `key=value`.

use std::borrow::Cow;

use percent_encoding::percent_decode_str;
use serde::{Deserialize, Serialize};

use crate::model::calendar::parse_date;
use crate::model::scalar::Scalar;
use crate::model::{LogicalType, Profile};

pub const NULL_FOLDER: &str = "__HIVE_DEFAULT_PARTITION__";

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct PartitionValue<'a> {
    pub key: Cow<'a, str>,
    pub text: Option<Cow<'a, str>>,
}

/// The partitions on the way to a file. Where a key repeats, the deepest folder counts.
pub fn partition_values(relative_path: &str) -> Vec<PartitionValue<'_>> {
    let unescape = |text| percent_decode_str(text).decode_utf8().unwrap_or(Cow::Borrowed(text));
    let folders = relative_path.rsplit_once('/').map_or("", |(folders, _)| folders);
    let mut values: Vec<PartitionValue> = Vec::new();
    for (key, text) in folders.split('/').filter_map(|folder| folder.split_once('=')).filter(|(key, _)| !key.is_empty())
    {
        let value = PartitionValue { key: unescape(key), text: (text != NULL_FOLDER).then(|| unescape(text)) };
        values.retain(|earlier| earlier.key != value.key);
        values.push(value);
    }
    values
}

impl PartitionValue<'_> {
    /// Whether it is NULL or an integer, leading zeros or not.
    pub fn may_be_integer(&self) -> bool {
        self.text.as_deref().is_none_or(|text| !text.starts_with('+') && text.parse::<i64>().is_ok())
    }

    /// Only a value that prints back unchanged is a number, so `007` and `+1` stay text.
    pub fn typed(&self) -> Option<(LogicalType, Scalar<'_>)> {
        let text = self.text.as_deref()?;
        if let Some(number) = text.parse::<i64>().ok().filter(|number| number.to_string() == text) {
            let bits = if i32::try_from(number).is_ok() { 32 } else { 64 };
            return Some((LogicalType::signed(bits), Scalar::integer(number)));
        }
        Some(match parse_date(text) {
            Some(days) => (LogicalType::Date, Scalar::Date(days)),
            None => (LogicalType::Text, Scalar::Text(text.as_bytes())),
        })
    }
}

/// The partitions of a profile, for loading files that lie apart from its source.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct ProfilePartitions {
    pub source: Option<String>,
    /// Each partition column, and whether only folders give its values.
    pub keys: Vec<(String, bool)>,
}

impl ProfilePartitions {
    pub fn of(profile: &Profile, source: Option<String>) -> Self {
        let partitions = profile.columns.iter().filter(|column| column.detail.as_ref().is_some_and(|d| d.is_partition));
        Self { source, keys: partitions.map(|column| (column.name.clone(), column.is_only_in_folders())).collect() }
    }
}
