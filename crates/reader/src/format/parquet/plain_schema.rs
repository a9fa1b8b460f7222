//! The schema under which the crate's Arrow reader gets a column: the file's levels and physical types, and no more.
//!
//! Under the file's own schema that reader wraps INT96 past the year 2262, drops an interval's months, and refuses
//! invalid UTF-8, very wide decimals, null map keys and some old spellings of lists.

use std::sync::Arc;

use arrow_schema::{DataType, Field};
use parquet::arrow::{FieldLevels, ProjectionMask, parquet_to_arrow_field_levels};
use parquet::basic::{ConvertedType, Repetition, Type as Stored};
use parquet::errors::Result;
use parquet::schema::types::{SchemaDescriptor, Type, TypePtr};

use super::leaf::{Leaf, Physical};
use super::schema::{Node, Shape};

/// A schema of this one column, which must have a leaf.
pub fn levels(column: &Node, leaves: &[Leaf]) -> Result<FieldLevels> {
    let (stored, field) = describe(column, "column", 0, leaves)?;
    let schema = SchemaDescriptor::new(Type::group_type_builder("").with_fields(vec![stored]).build()?.into());
    parquet_to_arrow_field_levels(&schema, ProjectionMask::all(), Some(&vec![field].into()))
}

/// A node in Parquet's terms and in Arrow's. `outer` is the definition level of what holds it.
type Described = (TypePtr, Field);

fn describe(node: &Node, name: &str, outer: u32, leaves: &[Leaf]) -> Result<Described> {
    let repetition = if node.defined > outer { Repetition::OPTIONAL } else { Repetition::REQUIRED };
    let members = |members: &mut dyn Iterator<Item = (&str, &Node)>, outer| {
        let stored = members.filter(|(_, node)| !node.leaves.is_empty());
        stored.map(|(name, node)| describe(node, name, outer, leaves)).collect::<Result<Vec<_>>>()
    };
    match &node.shape {
        Shape::Struct(fields) | Shape::Variant(fields) => {
            group(name, repetition, members(&mut fields.iter().map(|field| (&*field.name, field)), node.defined)?)
        }
        Shape::List { element, .. } => list(name, repetition, describe(element, "element", node.defined + 1, leaves)?),
        Shape::Map { entry, .. } => {
            let parts = members(&mut ["key", "value"].into_iter().zip(entry.iter()), node.defined + 1)?;
            list(name, repetition, group("element", Repetition::REQUIRED, parts)?)
        }
        Shape::Leaf | Shape::Empty => leaf(name, repetition, &leaves[node.leaves.start]),
    }
}

fn group(name: &str, repetition: Repetition, members: Vec<Described>) -> Result<Described> {
    let (stored, fields): (_, Vec<_>) = members.into_iter().unzip();
    let group = Type::group_type_builder(name).with_repetition(repetition).with_fields(stored);
    Ok((group.build()?.into(), Field::new_struct(name, fields, true)))
}

fn list(name: &str, repetition: Repetition, (stored, field): Described) -> Result<Described> {
    let entries = Type::group_type_builder("list").with_repetition(Repetition::REPEATED).with_fields(vec![stored]);
    let list = Type::group_type_builder(name)
        .with_repetition(repetition)
        .with_converted_type(ConvertedType::LIST)
        .with_fields(vec![Arc::new(entries.build()?)]);
    Ok((list.build()?.into(), Field::new_list(name, field, true)))
}

fn leaf(name: &str, repetition: Repetition, leaf: &Leaf) -> Result<Described> {
    let width = leaf.width.unwrap_or(0) as i32;
    let (stored, data_type) = match leaf.physical {
        Physical::Boolean => (Stored::BOOLEAN, DataType::Boolean),
        Physical::Int32 => (Stored::INT32, DataType::Int32),
        Physical::Int64 => (Stored::INT64, DataType::Int64),
        Physical::Float => (Stored::FLOAT, DataType::Float32),
        Physical::Double => (Stored::DOUBLE, DataType::Float64),
        // Views point into the page, so a dictionary's entry is not copied for each row that uses it.
        Physical::Bytes => (Stored::BYTE_ARRAY, DataType::BinaryView),
        Physical::Int96 | Physical::Fixed => (Stored::FIXED_LEN_BYTE_ARRAY, DataType::FixedSizeBinary(width)),
    };
    let stored = Type::primitive_type_builder(name, stored).with_repetition(repetition).with_length(width).build()?;
    Ok((stored.into(), Field::new(name, data_type, true).with_metadata(leaf.meaning.metadata())))
}
