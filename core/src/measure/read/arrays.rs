//! A JSON array as a PostgreSQL array.

use base64::{Engine, prelude::BASE64_STANDARD};

use super::Wire;
use super::convert::{Cell, Converter, Fit, misfit, wrong_kind};
use crate::error::Code;
use crate::measure::text::json::Json;
use crate::model::LogicalType;
use crate::model::scalar::Scalar;

const MAX_DIMENSIONS: usize = 6;
/// Each takes some 40 bytes while it is converted.
const MAX_ELEMENTS: usize = 10_000_000;

/// In a nested value, as opposed to text that holds JSON, binary is in base64.
pub(super) fn write(
    converter: &mut Converter,
    text: &str,
    element: &Wire,
    element_type: u32,
    is_nested: bool,
) -> Fit<()> {
    let Ok(array @ Json::Array(_)) = Json::parse(text, MAX_ELEMENTS, converter.control) else {
        return misfit(Code::InvalidText, "it is not a list");
    };
    let most = if matches!(element, Wire::Json { .. }) { 1 } else { MAX_DIMENSIONS };
    let (mut level, mut lengths) = (vec![&array], Vec::new());
    while let Some(Json::Array(first)) = level.first().filter(|_| lengths.len() < most) {
        lengths.push(first.len());
        let rows: Option<Vec<_>> = level
            .iter()
            .map(|row| if let Json::Array(row) = row { Some(row).filter(|row| row.len() == first.len()) } else { None })
            .collect();
        level = rows.map_or_else(ragged, Ok)?.into_iter().flatten().collect();
    }
    if level.is_empty() && lengths.len() > 1 {
        return ragged();
    }
    lengths.truncate(if level.is_empty() { 0 } else { most });
    let bounds = lengths.iter().flat_map(|length| [*length as u32, 1]);
    converter.out.extend([lengths.len() as u32, 0, element_type].into_iter().chain(bounds).flat_map(u32::to_be_bytes));

    for value in level {
        let mut held = Vec::new();
        let cell = match (value, element) {
            (Json::Null, _) => None,
            (Json::Array(_), _) if most > 1 => return ragged(),
            (Json::String(text), Wire::Bytes) if is_nested => {
                held = BASE64_STANDARD.decode(&**text).or_else(|_| wrong_kind())?;
                Some(Cell::Scalar(Scalar::Bytes(&held)))
            }
            (Json::String(text), _) if most > 1 => Some(Cell::Written(text)),
            _ => {
                value.print(&LogicalType::Variant, &mut held);
                Some(Cell::Json(&held))
            }
        };
        converter.write_field(cell, element)?;
    }
    Ok(())
}

fn ragged<T>() -> Fit<T> {
    misfit(
        Code::InvalidText,
        "its inner lists are empty, null or of different lengths, which jsonb can hold and an array cannot",
    )
}
