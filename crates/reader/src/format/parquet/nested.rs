//! The page walk for a nested column, and the plan of the JSON whose length it adds up.

use schema_profile_core::fault::Outcome;
use schema_profile_core::model::scalar::print_json_string;
use schema_profile_core::model::{LogicalType, pair_names};
use schema_profile_core::stats::ValueBounds;

use super::pages::Context;
use super::schema::{Node, Shape};
use super::{NO_FAST_PATH, flat, row_lengths};
use parquet::file::metadata::RowGroupMetaData;

/// Raises `value_bounds` to the longest row, and counts the rows that are not null.
pub fn measure(
    context: &Context,
    group: &RowGroupMetaData,
    node: &Node,
    target: &LogicalType,
    value_bounds: &mut ValueBounds,
) -> Outcome<u64> {
    if !target.is_nested() {
        return Err(NO_FAST_PATH);
    }
    let (bytes, count) = row_lengths::longest(context, group, &Plan::new(node, target))?;
    *value_bounds = value_bounds.union(ValueBounds { bytes, ..flat::survey(context, group, node.leaves.clone())? });
    Ok(count)
}

/// A node, paired with the type that it is printed in.
pub struct Plan<'a> {
    pub node: &'a Node,
    pub target: &'a LogicalType,
    /// Each with the text that precedes it; `None` for a field that only other files have.
    parts: Vec<(Vec<u8>, Option<Plan<'a>>)>,
}

impl<'a> Plan<'a> {
    /// Under a target of another shape, which is text, every part prints as its own type.
    pub fn new(node: &'a Node, target: &'a LogicalType) -> Self {
        let part = |node, target| (Vec::new(), Some(Self::new(node, target)));
        let mut parts = match (&node.shape, target) {
            (Shape::List { element, .. }, LogicalType::List(inner)) => vec![part(element, inner)],
            (Shape::List { element, .. }, _) => vec![part(element, target)],
            (Shape::Map { entry, .. }, LogicalType::Map(key, value)) => {
                vec![part(&entry[0], key), part(&entry[1], value)]
            }
            (Shape::Map { entry, .. }, _) => entry.iter().map(|node| part(node, target)).collect(),
            (Shape::Struct(own), LogicalType::Struct(merged)) => {
                let pairs = pair_names(own.iter().map(|node| &*node.name), merged.iter().map(|field| &*field.name));
                let fields = merged.iter().zip(pairs);
                fields
                    .map(|(field, index)| {
                        (json_key(&field.name), index.map(|index| Self::new(&own[index], &field.logical)))
                    })
                    .collect()
            }
            (Shape::Struct(own), _) => {
                own.iter().map(|node| (json_key(&node.name), Some(Self::new(node, target)))).collect()
            }
            _ => Vec::new(),
        };
        if matches!(node.shape, Shape::Struct(_)) {
            parts.iter_mut().skip(1).for_each(|(key, _)| key.insert(0, b','));
        }
        Self { node, target, parts }
    }

    pub fn children(&self) -> impl Iterator<Item = &Self> {
        self.parts.iter().filter_map(|(_, part)| part.as_ref())
    }

    /// The length of the keys, and of the parts that have no leaf and so are always null.
    pub fn fixed_bytes(&self) -> u32 {
        let is_null = |part: &Option<Self>| part.as_ref().is_none_or(|plan| plan.node.leaves.is_empty());
        let bytes = self.parts.iter().map(|(key, part)| key.len() + if is_null(part) { "null".len() } else { 0 });
        bytes.sum::<usize>().try_into().unwrap_or(u32::MAX)
    }
}

fn json_key(name: &str) -> Vec<u8> {
    let mut key = Vec::new();
    print_json_string(name.as_bytes(), &mut key);
    key.push(b':');
    key
}
