//! Variant values as compact JSON: the binary encoding, and the typed columns that it is shredded into.
//!
//! Decoded here because values must print exactly as those of typed columns do.

use schema_profile_core::control::Control;
use schema_profile_core::fault::{Fault, Outcome, ensure};
use schema_profile_core::model::scalar::{Output, Scalar, print_json_string};
use schema_profile_core::model::{LogicalType, MAX_NESTING};

use super::json::print_each;
use super::leaf::array;
use super::{Member, Shape, Values, entries};

const MALFORMED: &str = "a variant value is malformed";
const OBJECT: u8 = 2;

pub(super) fn print(fields: &[Member], row: usize, control: &Control, out: &mut impl Output) -> Outcome<()> {
    let metadata = bytes(field(fields, "metadata", row), row).unwrap_or_default();
    print_shredded(fields, row, Decoder { metadata, control, values_left: 0 }, out)
}

/// `None` also where it is null.
fn field<'a>(fields: &'a [Member], name: &str, row: usize) -> Option<&'a Values<'a>> {
    let field = fields.iter().find(|field| field.is_named(name))?;
    Some(&field.values).filter(|values| !values.is_null(row))
}

fn bytes<'a>(values: Option<&'a Values>, row: usize) -> Option<&'a [u8]> {
    values?.bytes(row)
}

fn members<'a>(values: &'a Values, row: usize) -> Outcome<&'a [Member<'a>]> {
    let Shape::Variant(fields) = &values.shape else { return Err(Fault::Damaged(MALFORMED)) };
    Ok(if values.is_null(row) { &[] } else { fields })
}

/// `typed_value` holds what fits its type, and `value` the rest.
fn print_shredded(fields: &[Member], row: usize, mut decoder: Decoder, out: &mut impl Output) -> Outcome<()> {
    let encoded = bytes(field(fields, "value", row), row);
    decoder.values_left = encoded.map_or(0, <[u8]>::len);
    let Some(typed) = field(fields, "typed_value", row) else {
        match encoded {
            Some(value) => decoder.write(value, 0, out)?,
            None => out.put(b"null"),
        }
        return Ok(());
    };
    match &typed.shape {
        Shape::Leaf(_) => typed.print_json(row, decoder.control, out),
        Shape::List(offsets, element) => print_each(b"[]", entries(offsets, row), decoder.control, out, |at, out| {
            print_shredded(members(element, at)?, at, decoder, out)
        }),
        _ => {
            out.put(b"{");
            let mut separator = &b""[..];
            for member in members(typed, row)? {
                let parts = members(&member.values, row)?;
                if parts.iter().any(|part| !part.values.is_null(row)) {
                    out.put(std::mem::replace(&mut separator, b","));
                    out.put(&member.key);
                    print_shredded(parts, row, decoder, out)?;
                }
            }
            if let Some(rest) = encoded.filter(|rest| rest.first().is_some_and(|header| header & 3 == OBJECT)) {
                decoder.write_members(rest, separator, 0, out)?;
            }
            out.put(b"}");
            Ok(())
        }
    }
}

/// The bytes that are still to be read.
struct Reader<'a>(&'a [u8]);

impl<'a> Reader<'a> {
    fn take(&mut self, length: usize) -> Outcome<&'a [u8]> {
        self.0.split_off(..length).ok_or(Fault::Cut)
    }

    fn byte(&mut self) -> Outcome<u8> {
        Ok(self.take(1)?[0])
    }

    fn little_endian(&mut self, width: usize) -> Outcome<u64> {
        Ok(self.take(width)?.iter().rev().fold(0, |number, byte| number << 8 | u64::from(*byte)))
    }
}

#[derive(Clone, Copy)]
struct Decoder<'a> {
    metadata: &'a [u8],
    control: &'a Control,
    /// Each value takes a byte; offsets that share values could otherwise multiply them without end.
    values_left: usize,
}

impl<'a> Decoder<'a> {
    fn key(&self, id: usize) -> Outcome<&'a [u8]> {
        let mut reader = Reader(self.metadata);
        let width = usize::from(reader.byte()? >> 6) + 1;
        let keys = reader.little_endian(width)? as usize;
        let mut offsets = Reader(reader.take((keys + 1) * width)?);
        offsets.take(id * width)?;
        let (start, end) = (offsets.little_endian(width)?, offsets.little_endian(width)?);
        reader.0.get(start as usize..end as usize).ok_or(Fault::Damaged(MALFORMED))
    }

    fn write(&mut self, value: &[u8], depth: usize, out: &mut impl Output) -> Outcome<()> {
        self.control.check()?;
        ensure(self.values_left > 0, MALFORMED)?;
        self.values_left -= 1;
        let mut reader = Reader(value);
        let header = reader.byte()?;
        match header & 3 {
            0 if header == 0 => out.put(b"null"),
            0 => {
                let is_instant = matches!(header >> 2, 12 | 18);
                let shown_as =
                    if is_instant { LogicalType::Timestamp { digits: 9, zoned: true } } else { LogicalType::Variant };
                primitive(header >> 2, &mut reader)?.print_json(&shown_as, false, out)
            }
            1 => print_json_string(reader.take((header >> 2).into())?, out),
            kind => {
                out.put(if kind == OBJECT { b"{" } else { b"[" });
                self.write_members(value, b"", depth + 1, out)?;
                out.put(if kind == OBJECT { b"}" } else { b"]" });
            }
        }
        Ok(())
    }

    /// The members of an object, or the elements of an array.
    fn write_members(
        &mut self,
        value: &[u8],
        mut separator: &[u8],
        depth: usize,
        out: &mut impl Output,
    ) -> Outcome<()> {
        if depth > MAX_NESTING {
            return Err(Fault::PastLimit("levels of nesting", MAX_NESTING));
        }
        let mut reader = Reader(value);
        let header = reader.byte()?;
        let is_object = header & 3 == OBJECT;
        let offset_width = usize::from(header >> 2 & 3) + 1;
        let (id_width, is_large) =
            if is_object { (usize::from(header >> 4 & 3) + 1, header & 0x40) } else { (0, header & 0x10) };
        let count = reader.little_endian(if is_large == 0 { 1 } else { 4 })? as usize;
        let mut ids = Reader(reader.take(count * id_width)?);
        let mut offsets = Reader(reader.take((count + 1) * offset_width)?);
        for _ in 0..count {
            out.put(std::mem::replace(&mut separator, b","));
            if is_object {
                print_json_string(self.key(ids.little_endian(id_width)? as usize)?, out);
                out.put(b":");
            }
            self.write(reader.0.get(offsets.little_endian(offset_width)? as usize..).ok_or(Fault::Cut)?, depth, out)?;
        }
        Ok(())
    }
}

fn primitive<'a>(id: u8, reader: &mut Reader<'a>) -> Outcome<Scalar<'a>> {
    fn signed(reader: &mut Reader, width: usize) -> Outcome<i128> {
        let bytes = reader.take(width)?;
        Ok(bytes.iter().rev().fold(-i128::from(bytes[width - 1] >> 7), |number, byte| number << 8 | i128::from(*byte)))
    }
    Ok(match id {
        1 | 2 => Scalar::Boolean(id == 1),
        3..=6 => Scalar::integer(signed(reader, 1 << (id - 3))?),
        7 => Scalar::Double(f64::from_bits(reader.little_endian(8)?)),
        8..=10 => Scalar::Exact { scale: reader.byte()?.into(), unscaled: signed(reader, 4 << (id - 8))? },
        11 => Scalar::Date(signed(reader, 4)? as i64),
        12 | 13 | 17..=19 => {
            let (seconds, nanos) = Scalar::split_seconds(signed(reader, 8)? as i64, if id > 17 { 9 } else { 6 });
            if id == 17 { Scalar::Time { seconds, nanos } } else { Scalar::Timestamp { seconds, nanos } }
        }
        14 => Scalar::Float(f32::from_bits(reader.little_endian(4)? as u32)),
        15 | 16 => {
            let length = reader.little_endian(4)? as usize;
            reader.take(length).map(if id == 15 { Scalar::Bytes } else { Scalar::Text })?
        }
        20 => Scalar::Uuid(array(reader.take(16)?, 0)),
        _ => return Err(Fault::Damaged(MALFORMED)),
    })
}
