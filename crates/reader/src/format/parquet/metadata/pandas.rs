//! `pandas`: a frame's index and dtypes, as JSON.

use schema_profile_core::error::excerpt;
use schema_profile_core::model::LogicalType;
use schema_profile_core::stats::Caution;
use serde::Deserialize;
use serde_json::value::RawValue;

use super::{Meaning, Metadata};

#[derive(Deserialize)]
struct Frame<'a> {
    /// Each is the name of a stored column, or a `RangeIndex`.
    #[serde(borrow, default)]
    index_columns: Vec<&'a RawValue>,
    #[serde(default)]
    columns: Vec<Column>,
}

#[derive(Deserialize)]
struct RangeIndex<'a> {
    #[serde(borrow)]
    name: Option<&'a RawValue>,
}

#[derive(Deserialize)]
struct Column {
    field_name: Option<String>,
    numpy_type: Option<String>,
}

pub fn read(json: &[u8], metadata: &mut Metadata) -> Option<()> {
    let frame: Frame = serde_json::from_slice(json).ok()?;
    // A frame has at most one, and without a name it only numbers the rows.
    let range = frame.index_columns.iter().find_map(|index| serde_json::from_str::<RangeIndex>(index.get()).ok());
    if let Some(name) = range.and_then(|range| range.name) {
        let name = serde_json::from_str(name.get()).unwrap_or_else(|_| name.get().to_owned());
        metadata.cautions.push(Caution::RangeIndex(excerpt(&name)));
    }
    for column in frame.columns {
        let digits = match column.numpy_type.as_deref() {
            Some("timedelta64[s]") => 0,
            Some("timedelta64[ms]") => 3,
            Some("timedelta64[us]") => 6,
            Some("timedelta64[ns]") => 9,
            _ => continue,
        };
        let meaning = Meaning { leaves: vec![Some(LogicalType::Duration { digits })], extension: None };
        metadata.note(&column.field_name.unwrap_or_default(), meaning);
    }
    Some(())
}
