//! From the crate's arrays, which are of an older Arrow, to ours. A batch is small, so copying it costs little.

use std::sync::Arc;

use arrow_array::types::{self as new, ArrowPrimitiveType};
use arrow_array::{Array, ArrayRef, BinaryArray, BooleanArray, ListArray, PrimitiveArray};
use arrow_buffer::{BooleanBuffer, Buffer, NullBuffer, OffsetBuffer};
use orc_arrow::array::{Array as _, ArrayRef as OldArray, AsArray};
use orc_arrow::datatypes::{self as old, DataType};
use schema_profile_core::fault::{Fault, Outcome, ensure, malformed};
use schema_profile_core::model::LogicalType;

use super::timestamps::{self, Zone};
use crate::batch::Batch;
use crate::format::tree::{Node, Shape, structure};

pub(super) fn convert(array: &OldArray, node: &Node, zone: &Zone) -> Outcome<ArrayRef> {
    let nulls = nulls(array);
    let part = |(array, node)| convert(array, node, zone).map(Batch::column);
    Ok(match (array.data_type(), &node.shape) {
        (DataType::Struct(_), Shape::Leaf(logical) | Shape::Julian(logical)) => {
            let [seconds, whole] = [0, 1].map(|at| array.as_struct().column(at));
            let (nulls, seconds) = (self::nulls(seconds), seconds.as_primitive::<old::Int64Type>().values());
            timestamps::convert(seconds, whole.as_primitive::<old::Decimal128Type>().values(), nulls, logical, zone)?
        }
        (DataType::Struct(_), Shape::Struct(fields)) => {
            let columns = array.as_struct().columns().iter().zip(fields).map(part);
            structure(columns.collect::<Outcome<_>>()?, nulls, array.len())?
        }
        // Each branch is null in the rows of the others, and a null union has no branch that is not.
        (DataType::Union(..), Shape::Struct(branches)) => {
            let members = (0..=i8::MAX).zip(branches).map(|(tag, node)| part((array.as_union().child(tag), node)));
            let members = members.collect::<Outcome<Vec<_>>>()?;
            let nulls = (0..array.len()).map(|row| members.iter().any(|(_, member)| member.is_valid(row))).collect();
            structure(members, Some(nulls), array.len())?
        }
        (DataType::List(_), Shape::List(element) | Shape::Map(element)) => {
            let list = array.as_list::<i32>();
            let (field, values) = part((list.values(), element))?;
            Arc::new(ListArray::try_new(field, offsets(list.offsets()), values, nulls).map_err(malformed)?)
        }
        (DataType::Boolean, _) => Arc::new(BooleanArray::new(bits(array.as_boolean().values()), nulls)),
        (DataType::Int8, _) => Arc::new(primitive::<old::Int8Type, new::Int8Type>(array)),
        (DataType::Int16, _) => Arc::new(primitive::<old::Int16Type, new::Int16Type>(array)),
        (DataType::Int32, _) => Arc::new(primitive::<old::Int32Type, new::Int32Type>(array)),
        (DataType::Int64, _) => Arc::new(primitive::<old::Int64Type, new::Int64Type>(array)),
        (DataType::Date32, _) => Arc::new(primitive::<old::Date32Type, new::Date32Type>(array)),
        (DataType::Float32, _) => Arc::new(primitive::<old::Float32Type, new::Float32Type>(array)),
        (DataType::Float64, _) => Arc::new(primitive::<old::Float64Type, new::Float64Type>(array)),
        (DataType::Decimal128(precision, scale), _) => {
            let decimals = primitive::<old::Decimal128Type, new::Decimal128Type>(array);
            Arc::new(decimals.with_precision_and_scale(*precision, *scale).map_err(malformed)?)
        }
        (DataType::Utf8, _) => bytes(&array.as_string::<i32>().clone().into(), nulls, node)?,
        (DataType::Binary, _) => bytes(array.as_binary(), nulls, node)?,
        _ => return Err(Fault::Unsupported("an Arrow type that is not supported")),
    })
}

fn primitive<Old, New>(array: &OldArray) -> PrimitiveArray<New>
where
    Old: old::ArrowPrimitiveType,
    New: ArrowPrimitiveType<Native = Old::Native>,
    Old::Native: arrow_buffer::ArrowNativeType,
{
    PrimitiveArray::new(array.as_primitive::<Old>().values().to_vec().into(), nulls(array))
}

fn bytes(array: &orc_arrow::array::BinaryArray, nulls: Option<NullBuffer>, node: &Node) -> Outcome<ArrayRef> {
    if matches!(node.shape, Shape::Leaf(LogicalType::Uuid)) {
        ensure(array.iter().flatten().all(|uuid| uuid.len() == 16), "a UUID is not 16 bytes")?;
    }
    let array = BinaryArray::try_new(offsets(array.offsets()), Buffer::from(array.value_data()), nulls);
    Ok(Arc::new(array.map_err(malformed)?))
}

fn offsets(offsets: &[i32]) -> OffsetBuffer<i32> {
    OffsetBuffer::new(offsets.to_vec().into())
}

fn nulls(array: &OldArray) -> Option<NullBuffer> {
    array.nulls().map(|nulls| bits(nulls.inner()).into())
}

fn bits(bits: &orc_arrow::buffer::BooleanBuffer) -> BooleanBuffer {
    BooleanBuffer::new(Buffer::from(bits.values()), bits.offset(), bits.len())
}
