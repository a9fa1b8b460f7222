//! A JSON array, or PostgreSQL's own text for an array, as a PostgreSQL array.

use base64::{Engine, prelude::BASE64_STANDARD};

use super::Wire;
use super::converter::{Cell, Converter, Fit, misfit, wrong_kind};
use crate::error::Code;
use crate::model::scalar::Scalar;
use crate::pg_text::{ArrayText, MAX_DIMENSIONS};
use crate::text::json::{Scanner, Token};

/// The most elements of an array. Each takes 16 bytes while it is converted.
const MAX_ELEMENTS: usize = 10_000_000;

/// In a nested value, as opposed to text that holds JSON, binary is in base64.
pub fn write(converter: &mut Converter, text: &str, element: &Wire, element_type: u32, is_nested: bool) -> Fit<()> {
    if !is_nested && text.ends_with('}') {
        return write_literal(converter, text, element, element_type);
    }
    let mut scanner = Scanner::new(text, MAX_ELEMENTS);
    let array = scanner.value().ok().filter(|array| array.starts_with('['));
    let Some(array) = array.filter(|_| scanner.end().is_ok() && !scanner.has_half_surrogate) else {
        return misfit(Code::InvalidText, "it is not a list");
    };
    let most = if matches!(element, Wire::Json { .. }) { 1 } else { MAX_DIMENSIONS };
    let (mut level, mut lengths) = (vec![array], Vec::new());
    while lengths.len() < most && level.first().is_some_and(|first| first.starts_with('[')) {
        let (mut inner, mut length) = (Vec::new(), None);
        for row in level {
            let (mut row, before) = (Scanner::new(row, MAX_ELEMENTS), inner.len());
            let is_array = matches!(row.token(), Ok(Token::Array))
                && row.elements(|row| row.value().map(|value| inner.push(value))).is_ok();
            if !is_array || *length.get_or_insert(inner.len()) != inner.len() - before {
                return ragged();
            }
        }
        lengths.extend(length);
        level = inner;
    }
    if level.is_empty() && lengths.len() > 1 {
        return ragged();
    }
    lengths.truncate(if level.is_empty() { 0 } else { most });
    converter.out.extend(header(&lengths.iter().map(|length| (*length as i32, 1)).collect::<Vec<_>>(), element_type));

    for value in level {
        let (mut scanner, mut held) = (Scanner::new(value, MAX_ELEMENTS), Vec::new());
        let unescaped;
        let cell = match (scanner.token().or_else(|_| wrong_kind())?, element) {
            (Token::Null, _) => None,
            (Token::Array, _) if most > 1 => return ragged(),
            (Token::String(text), Wire::Bytes) if is_nested => {
                held = BASE64_STANDARD.decode(&*text.text()).or_else(|_| wrong_kind())?;
                Some(Cell::Scalar(Scalar::Bytes(&held)))
            }
            (Token::String(text), _) if most > 1 => {
                unescaped = text.text();
                Some(Cell::Written(&unescaped))
            }
            (token, _) => {
                scanner.print(token, &mut held).or_else(|_| wrong_kind())?;
                Some(Cell::Json(&held))
            }
        };
        converter.write_field(cell, element)?;
    }
    Ok(())
}

fn write_literal(converter: &mut Converter, text: &str, element: &Wire, element_type: u32) -> Fit<()> {
    let (start, mut written, mut count) = (converter.out.len(), Ok(()), 0);
    let array = ArrayText::read(text, &mut |text| {
        (written, count) = (converter.write_field(text.map(Cell::Written), element), count + 1);
        (written.is_ok() && count <= MAX_ELEMENTS).then_some(())
    });
    written?;
    let Some(array) = array else { return misfit(Code::InvalidText, "it is not a list") };
    converter.out.splice(start..start, header(&array.dimensions, element_type));
    Ok(())
}

/// `dimensions` has the length and the lower bound of each.
fn header(dimensions: &[(i32, i32)], element_type: u32) -> Vec<u8> {
    let bounds = dimensions.iter().flat_map(|(length, lower)| [*length, *lower]);
    [dimensions.len() as i32, 0, element_type as i32].into_iter().chain(bounds).flat_map(i32::to_be_bytes).collect()
}

fn ragged<T>() -> Fit<T> {
    misfit(
        Code::InvalidText,
        "its inner lists are empty, null or of different lengths, which jsonb can hold and an array cannot",
    )
}
