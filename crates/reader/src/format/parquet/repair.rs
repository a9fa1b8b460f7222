//! Rewrites a footer that the `parquet` crate refuses although other readers accept it: one with a vendor's own
//! field (Dremio), a flag in place of a number (fastparquet), or an annotation that does not suit its column.
//!
//! Only what reading needs is kept. Statistics are dropped, so such a file is measured from its pages.

use parquet::file::metadata::ParquetMetaDataReader;
use schema_profile_core::fault::Outcome;

use super::thrift::{BINARY, FALSE, I16, I32, I64, LIST, Reader, STRUCT, TRUE};

/// What to do with a field of a struct. Field numbers are those of `parquet.thrift`.
enum Rule {
    Number,
    /// The crate insists on it, so it is zero if it is missing.
    RequiredNumber,
    Text,
    /// A chunk's list of encodings, which the crate insists on and nothing reads.
    EmptyList,
    Struct(Rules),
    Structs(Rules),
    Schema,
    LogicalType,
}
use Rule::*;
type Rules = &'static [(i16, Rule)];

const FOOTER: Rules =
    &[(1, RequiredNumber), (2, Schema), (3, RequiredNumber), (4, Structs(ROW_GROUP)), (5, Structs(PAIR)), (6, Text)];
const PAIR: Rules = &[(1, Text), (2, Text)];
const ROW_GROUP: Rules = &[(1, Structs(CHUNK)), (2, RequiredNumber), (3, RequiredNumber)];
const CHUNK: Rules = &[(1, Text), (2, RequiredNumber), (3, Struct(CHUNK_METADATA))];
const CHUNK_METADATA: Rules = &[
    (1, RequiredNumber),
    (2, EmptyList),
    (4, Number),
    (5, Number),
    (6, RequiredNumber),
    (7, Number),
    (9, RequiredNumber),
    (11, Number),
];
const BARE_FIELD: Rules = &[(1, Number), (2, Number), (3, RequiredNumber), (4, Text), (5, Number), (9, Number)];
const BOTH_ANNOTATIONS: Rules = &[(6, Number), (7, Number), (8, Number), (10, LogicalType)];

/// Field 10, holding a member of the `LogicalType` union that does not exist.
const UNKNOWN_ANNOTATION: &[u8] = &[STRUCT, 20, STRUCT, 126, 0, 0];
/// A footer up to the second of two schema fields, of which the first is a root with one child.
const ONE_FIELD_SCHEMA: &[u8] = &[0x29, 0x2C, 0x48, 0, 0x15, 2, 0];

pub fn repair(footer: &[u8]) -> Outcome<Vec<u8>> {
    let mut repaired = Vec::new();
    copy_fields(&mut Reader::at(footer, 0), FOOTER, &mut repaired)?;
    repaired.push(0);
    Ok(repaired)
}

/// Of two fields with one number the crate takes the later, so defaults go first. The caller ends the struct.
fn copy_fields(reader: &mut Reader, rules: Rules, out: &mut Vec<u8>) -> Outcome<()> {
    let put = |out: &mut Vec<u8>, id: i16, kind: u8, value: &[u8]| out.extend([kind, 2 * id as u8].iter().chain(value));
    for (id, rule) in rules {
        match rule {
            RequiredNumber => put(out, *id, I32, &[0]),
            EmptyList => put(out, *id, LIST, &[I32]),
            _ => {}
        }
    }
    reader.fields(|reader, id, kind| {
        match (rules.iter().find(|rule| rule.0 == id).map(|rule| &rule.1), kind) {
            (Some(Number | RequiredNumber), I16 | I32 | I64) => put(out, id, kind, reader.encoded(kind)?),
            (Some(RequiredNumber), TRUE | FALSE) => put(out, id, I32, &[2 * u8::from(kind == TRUE)]),
            (Some(Text), BINARY) => {
                let text = String::from_utf8_lossy(reader.binary()?);
                put(out, id, kind, &varint(text.len() as u64));
                out.extend(text.bytes());
            }
            (Some(Struct(inner)), STRUCT) => {
                put(out, id, kind, &[]);
                copy_fields(reader, inner, out)?;
                out.push(0);
            }
            (Some(rule @ (Structs(_) | Schema)), LIST) => {
                put(out, id, kind, &[0xF0 | STRUCT]);
                out.extend(varint(reader.clone().list_header()?.0));
                reader.structs(|reader| match rule {
                    Structs(inner) => copy_fields(reader, inner, out).map(|()| out.push(0)),
                    _ => schema_field(reader).map(|field| out.extend(field)),
                })?;
            }
            (Some(LogicalType), STRUCT) => {
                // The crate wants a decimal's scale and precision repeated in fields 7 and 8.
                reader.clone().fields(|reader, member, kind| match (member, kind) {
                    (5, STRUCT) => reader.fields(|reader, id, kind| {
                        reader.encoded(kind).map(|number| put(out, if id == 1 { 7 } else { 8 }, kind, number))
                    }),
                    _ => reader.skip(kind),
                })?;
                put(out, id, kind, reader.encoded(kind)?);
            }
            _ => reader.skip(kind)?,
        }
        Ok(())
    })
}

/// The field with both its annotations, with only the newer one, or with an unknown one: the first that is accepted.
fn schema_field(reader: &mut Reader) -> Outcome<Vec<u8>> {
    let (mut both, mut newer, mut bare) = (Vec::new(), UNKNOWN_ANNOTATION.to_vec(), Vec::new());
    copy_fields(&mut reader.clone(), BOTH_ANNOTATIONS, &mut both)?;
    copy_fields(&mut reader.clone(), &BOTH_ANNOTATIONS[1..], &mut newer)?;
    copy_fields(reader, BARE_FIELD, &mut bare)?;
    // A group is tried without its children.
    let is_accepted = |annotation: &&[u8]| {
        ParquetMetaDataReader::decode_schema(&[ONE_FIELD_SCHEMA, &bare, annotation, &[I32, 10, 0, 0]].concat()).is_ok()
    };
    Ok([&bare, [&both[..], &newer].into_iter().find(is_accepted).unwrap_or(UNKNOWN_ANNOTATION), &[0]].concat())
}

fn varint(number: u64) -> Vec<u8> {
    if number < 0x80 { vec![number as u8] } else { [vec![number as u8 | 0x80], varint(number >> 7)].concat() }
}
