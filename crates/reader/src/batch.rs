//! Arrow batches, the one form in which rows travel, and how their values are read.
//!
//! An array says how values are stored, and the file's layout says what they mean. So text may come as bytes that
//! are not valid UTF-8, and a timestamp as a bare integer or as the twelve bytes of an INT96.

mod json;
mod leaf;
mod parts;
mod variant;
pub(crate) mod written;

use std::ops::Range;

use arrow_array::cast::AsArray;
use arrow_array::{Array, ArrayRef, RecordBatch, RecordBatchOptions, StructArray};
use arrow_buffer::NullBuffer;
use arrow_schema::{DataType, Field, FieldRef, Schema};
use schema_profile_core::error::Result;
use schema_profile_core::fault::Outcome;
use schema_profile_core::model::scalar::print_json_string;
use schema_profile_core::model::{LogicalType, pair_names};
use schema_profile_core::source::Form;
use schema_profile_core::text::values::Clue;

pub(crate) use leaf::{Leaf, Meaning, Storage, array, int96_micros};

/// The most rows of a batch. Large rows make it fewer.
pub(crate) const MAX_BATCH_ROWS: usize = 2048;

/// For a column, a row and its text, the form in which to read it. `None` where two remain.
pub(crate) type ChooseForm<'a> = &'a mut dyn FnMut(usize, usize, Clue, &str) -> Result<Option<Form>>;

pub(crate) struct Batch<'a> {
    pub records: RecordBatch,
    /// The line on which each row begins, in a format that has lines.
    pub lines: &'a [u64],
    pub choose_form: Option<ChooseForm<'a>>,
}

impl Batch<'_> {
    /// Each column has `rows` values. There may be no column at all.
    pub fn new(columns: Vec<(FieldRef, ArrayRef)>, rows: usize) -> Self {
        let (fields, arrays): (Vec<_>, _) = columns.into_iter().unzip();
        let options = RecordBatchOptions::new().with_row_count(Some(rows));
        let records = RecordBatch::try_new_with_options(Schema::new(fields).into(), arrays, &options);
        Self { records: records.expect("the arrays match their fields"), lines: &[], choose_form: None }
    }

    /// A column whose field has nothing to add.
    pub fn column(array: ArrayRef) -> (FieldRef, ArrayRef) {
        (Field::new("", array.data_type().clone(), true).into(), array)
    }

    pub fn column_at(&self, index: usize) -> (FieldRef, ArrayRef) {
        (self.records.schema_ref().fields()[index].clone(), self.records.column(index).clone())
    }

    /// A column of the `own` type, whose nested values are to print in the `target` type.
    pub fn values<'a>(&'a self, column: usize, own: &LogicalType, target: &LogicalType) -> Outcome<Values<'a>> {
        Values::new(self.records.column(column), self.records.schema_ref().field(column), own, target)
    }
}

/// The values of one array, ready to be read row by row.
#[derive(Default)]
pub(crate) struct Values<'a> {
    pub nulls: Option<&'a NullBuffer>,
    pub shape: Shape<'a>,
}

#[derive(Default)]
pub(crate) enum Shape<'a> {
    #[default]
    Null,
    Leaf(Leaf<'a>),
    List(&'a [i32], Box<Values<'a>>),
    Map(&'a [i32], Box<[Values<'a>; 2]>),
    Struct(Vec<Member<'a>>),
    Variant(Vec<Member<'a>>),
}

pub(crate) struct Member<'a> {
    /// Its name as a JSON string, and a colon.
    key: Vec<u8>,
    pub values: Values<'a>,
}

impl<'a> Values<'a> {
    /// Under a target of another shape, which is text, every part prints as its own type.
    fn new(array: &'a dyn Array, field: &Field, own: &LogicalType, target: &LogicalType) -> Outcome<Self> {
        use LogicalType::{List, Map, Null, Struct, Variant};
        let shape = match (array.data_type(), own) {
            (DataType::Null, _) | (_, Null) => Shape::Null,
            (DataType::Map(..), Map(key, value)) => {
                map(array.as_map().value_offsets(), array.as_map().entries(), [key, value], target)?
            }
            // Unlike Arrow's map, a list of entries allows a null key.
            (DataType::List(_), Map(key, value)) => {
                let list = array.as_list();
                map(list.value_offsets(), list.values().as_struct(), [key, value], target)?
            }
            (DataType::List(element), _) => {
                let [own, target] = [own, target].map(|outer| if let List(inner) = outer { inner } else { outer });
                let list = array.as_list();
                Shape::List(list.value_offsets(), Self::new(list.values(), element, own, target)?.into())
            }
            (DataType::Struct(_), Struct(fields)) => {
                let own: Vec<_> = fields.iter().map(|field| (&*field.name, &field.logical)).collect();
                Shape::Struct(members(array.as_struct(), &own, target)?)
            }
            (DataType::Struct(fields), _) => {
                let own: Vec<_> = fields.iter().map(|field| (&**field.name(), &Variant)).collect();
                Shape::Variant(members(array.as_struct(), &own, &Variant)?)
            }
            _ => Leaf::new(array, Meaning::of(field, own), target)?.map_or(Shape::Null, Shape::Leaf),
        };
        Ok(Self { nulls: array.nulls(), shape })
    }

    #[inline]
    pub fn is_null(&self, row: usize) -> bool {
        matches!(self.shape, Shape::Null) || self.nulls.is_some_and(|nulls| nulls.is_null(row))
    }

    /// Calls `visit` with each leaf value in the row that is not null, and its row in that leaf.
    pub fn for_each_leaf(&self, row: usize, visit: &mut impl FnMut(&Leaf, usize) -> Outcome<()>) -> Outcome<()> {
        match &self.shape {
            _ if self.is_null(row) => Ok(()),
            Shape::Null => Ok(()),
            Shape::Leaf(leaf) => visit(leaf, row),
            Shape::List(offsets, element) => entries(offsets, row).try_for_each(|at| element.for_each_leaf(at, visit)),
            Shape::Map(offsets, entry) => {
                entries(offsets, row).try_for_each(|at| entry.iter().try_for_each(|part| part.for_each_leaf(at, visit)))
            }
            Shape::Struct(members) | Shape::Variant(members) => {
                members.iter().try_for_each(|member| member.values.for_each_leaf(row, visit))
            }
        }
    }
}

fn entries(offsets: &[i32], row: usize) -> Range<usize> {
    offsets[row] as usize..offsets[row + 1] as usize
}

fn map<'a>(
    offsets: &'a [i32],
    entries: &'a StructArray,
    [key, value]: [&LogicalType; 2],
    target: &LogicalType,
) -> Outcome<Shape<'a>> {
    let targets = if let LogicalType::Map(key, value) = target { [&**key, value] } else { [target; 2] };
    let children = children(entries, &[("key", key), ("value", value)]);
    let part = |index: usize, own| child(entries, children[index], own, targets[index]);
    Ok(Shape::Map(offsets, [part(0, key)?, part(1, value)?].into()))
}

/// In the order of the target's fields, of which some may be in other files only.
fn members<'a>(array: &'a StructArray, own: &[(&str, &LogicalType)], target: &LogicalType) -> Outcome<Vec<Member<'a>>> {
    let children = children(array, own);
    let member = |name: &str, index: Option<usize>, target| {
        let mut key = Vec::new();
        print_json_string(name.as_bytes(), &mut key);
        key.push(b':');
        let values = index.map(|index| child(array, children[index], own[index].1, target));
        Ok(Member { key, values: values.transpose()?.unwrap_or_default() })
    };
    if let LogicalType::Struct(merged) = target {
        let pairs = pair_names(own.iter().map(|(name, _)| *name), merged.iter().map(|field| &*field.name));
        return merged.iter().zip(pairs).map(|(field, index)| member(&field.name, index, &field.logical)).collect();
    }
    own.iter().enumerate().map(|(index, (name, _))| member(name, Some(index), target)).collect()
}

/// Where each of the `own` fields is in the array, which may leave out those that cannot hold a value.
pub(crate) fn children(array: &StructArray, own: &[(&str, &LogicalType)]) -> Vec<Option<usize>> {
    let mut stored = array.fields().iter().enumerate().peekable();
    let is_complete = stored.len() == own.len();
    own.iter().map(|(name, _)| Some(stored.next_if(|(_, field)| is_complete || field.name() == name)?.0)).collect()
}

fn child<'a>(
    array: &'a StructArray,
    at: Option<usize>,
    own: &LogicalType,
    target: &LogicalType,
) -> Outcome<Values<'a>> {
    at.map_or(Ok(Values::default()), |at| Values::new(array.column(at), &array.fields()[at], own, target))
}

#[cfg(test)]
mod tests {
    use std::sync::Arc;

    use arrow_array::builder::{Int8Builder, MapBuilder, StringBuilder};
    use arrow_array::{Date32Array, Decimal128Array, Int16Array, TimestampMillisecondArray, UInt64Array};
    use schema_profile_core::control::Control;

    use super::*;

    /// Parquet gives physical types only. Other crates give these.
    #[test]
    fn arrows_own_types_are_read_also_from_a_slice() {
        let mut map = MapBuilder::new(None, StringBuilder::new(), Int8Builder::new());
        for (key, value) in [("a", 1), ("é", -2)] {
            map.keys().append_value(key);
            map.values().append_value(value);
            map.append(true).unwrap();
        }
        let decimals = Decimal128Array::from(vec![0, -150]).with_precision_and_scale(5, 2).unwrap();
        let cases: [(ArrayRef, _, _); 6] = [
            (Arc::new(map.finish()), "map<string,int8>", r#"{"é":-2}"#),
            (Arc::new(decimals), "decimal(5,2)", "-1.50"),
            (Arc::new(Int16Array::from(vec![Some(1), None])), "int16", "null"),
            (Arc::new(UInt64Array::from(vec![0, u64::MAX])), "uint64", "18446744073709551615"),
            (Arc::new(Date32Array::from(vec![0, -1])), "date", r#""1969-12-31""#),
            (Arc::new(TimestampMillisecondArray::from(vec![0, 1500])), "timestamp(ms)", r#""1970-01-01 00:00:01.5""#),
        ];
        for (array, logical, expected) in cases {
            let (batch, logical) = (Batch::new(vec![Batch::column(array.slice(1, 1))], 1), logical.parse().unwrap());
            let mut json = Vec::new();
            batch.values(0, &logical, &logical).unwrap().print_json(0, &Control::default(), &mut json).unwrap();
            assert_eq!(String::from_utf8(json).unwrap(), expected);
        }
    }
}
