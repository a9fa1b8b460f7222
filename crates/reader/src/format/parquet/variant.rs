//! Variant values as compact JSON: the binary encoding, and the typed columns that it is shredded into.

use schema_profile_core::control::Control;
use schema_profile_core::fault::{Fault, Outcome, ensure};
use schema_profile_core::model::scalar::{Output, Scalar, print_json_string};
use schema_profile_core::model::{LogicalType, MAX_NESTING};

use super::leaf::array;
use super::nested::Rows;
use super::schema::{Node, Shape};
use super::thrift::Reader;

const MALFORMED: &str = "a variant value is malformed";
const OBJECT: u8 = 2;

pub fn write(rows: &mut Rows, fields: &[Node], out: &mut impl Output) -> Outcome<()> {
    let metadata = take_bytes(rows, field(fields, "metadata"))?.unwrap_or_default();
    write_shredded(rows, fields, &metadata, out)
}

fn field<'a>(fields: &'a [Node], name: &str) -> Option<&'a Node> {
    fields.iter().find(|field| field.name == name)
}

fn members(node: &Node) -> Outcome<&[Node]> {
    if let Shape::Struct(fields) = &node.shape { Ok(fields) } else { Err(Fault::Damaged(MALFORMED)) }
}

fn take_bytes(rows: &mut Rows, node: Option<&Node>) -> Outcome<Option<Vec<u8>>> {
    let Some(node) = node.filter(|node| matches!(node.shape, Shape::Leaf)) else { return Ok(None) };
    rows.cursor(node).take(|value| Ok(value.map(<[u8]>::to_vec)))
}

/// `typed_value` holds what fits its type, and `value` the rest.
fn write_shredded(rows: &mut Rows, fields: &[Node], metadata: &[u8], out: &mut impl Output) -> Outcome<()> {
    let encoded = take_bytes(rows, field(fields, "value"))?;
    let mut decoder = Decoder { metadata, control: rows.control, values_left: encoded.as_ref().map_or(0, Vec::len) };
    let typed = field(fields, "typed_value");
    let Some(typed) = typed.filter(|typed| !rows.is_null(typed)) else {
        typed.map_or(Ok(()), |typed| rows.skip(typed))?;
        match encoded {
            Some(value) => decoder.write(&value, 0, out)?,
            None => out.put(b"null"),
        }
        return Ok(());
    };
    match &typed.shape {
        Shape::Leaf => rows.write_leaf(typed, &LogicalType::Variant, false, out)?,
        Shape::List { repetition, element } => {
            out.put(b"[");
            rows.entries(typed, *repetition, out, |rows, out| write_shredded(rows, members(element)?, metadata, out))?;
            out.put(b"]");
        }
        _ => {
            out.put(b"{");
            let mut separator = &b""[..];
            for member in members(typed)? {
                let parts = members(member)?;
                if parts.iter().all(|part| rows.is_null(part)) {
                    rows.skip(member)?;
                    continue;
                }
                out.put(std::mem::replace(&mut separator, b","));
                print_json_string(member.name.as_bytes(), out);
                out.put(b":");
                write_shredded(rows, parts, metadata, out)?;
            }
            if let Some(rest) = encoded.filter(|rest| rest.first().is_some_and(|header| header & 3 == OBJECT)) {
                decoder.write_members(&rest, separator, 0, out)?;
            }
            out.put(b"}");
        }
    }
    Ok(())
}

struct Decoder<'a> {
    metadata: &'a [u8],
    control: &'a Control,
    /// Each value takes a byte; offsets that share values could otherwise multiply them without end.
    values_left: usize,
}

impl<'a> Decoder<'a> {
    fn key(&self, id: usize) -> Outcome<&'a [u8]> {
        let mut reader = Reader::at(self.metadata, 0);
        let width = usize::from(reader.byte()? >> 6) + 1;
        let keys = reader.little_endian(width)? as usize;
        let mut offsets = Reader::at(reader.take((keys + 1) * width)?, id * width);
        let (start, end) = (offsets.little_endian(width)?, offsets.little_endian(width)?);
        reader.rest().get(start as usize..end as usize).ok_or(Fault::Damaged(MALFORMED))
    }

    fn write(&mut self, value: &[u8], depth: usize, out: &mut impl Output) -> Outcome<()> {
        self.control.check()?;
        ensure(self.values_left > 0, MALFORMED)?;
        self.values_left -= 1;
        let mut reader = Reader::at(value, 0);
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
        let mut reader = Reader::at(value, 0);
        let header = reader.byte()?;
        let is_object = header & 3 == OBJECT;
        let offset_width = usize::from(header >> 2 & 3) + 1;
        let (id_width, is_large) =
            if is_object { (usize::from(header >> 4 & 3) + 1, header & 0x40) } else { (0, header & 0x10) };
        let count = reader.little_endian(if is_large == 0 { 1 } else { 4 })? as usize;
        let mut ids = Reader::at(reader.take(count * id_width)?, 0);
        let mut offsets = Reader::at(reader.take((count + 1) * offset_width)?, 0);
        for _ in 0..count {
            out.put(std::mem::replace(&mut separator, b","));
            if is_object {
                print_json_string(self.key(ids.little_endian(id_width)? as usize)?, out);
                out.put(b":");
            }
            self.write(
                reader.rest().get(offsets.little_endian(offset_width)? as usize..).ok_or(Fault::Cut)?,
                depth,
                out,
            )?;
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
