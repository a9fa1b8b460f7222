//! Puts nested values back together from their leaves, as compact JSON in the merged type.

use parquet::file::metadata::RowGroupMetaData;
use schema_profile_core::control::Control;
use schema_profile_core::fault::{Outcome, ensure};
use schema_profile_core::model::scalar::{ByteCounter, Counter, Escaped, Output, print_json_string};
use schema_profile_core::model::{LogicalType, pair_names};
use schema_profile_core::stats::ValueBounds;

use super::cursor::Cursor;
use super::pages::Context;
use super::schema::{Node, Shape};
use super::{flat, row_lengths, variant};

/// Raises `value_bounds` to the longest row, and counts the rows that are not null.
pub fn measure(
    context: &Context,
    group: &RowGroupMetaData,
    node: &Node,
    target: &LogicalType,
    value_bounds: &mut ValueBounds,
) -> Outcome<u64> {
    if target.is_nested() {
        *value_bounds = value_bounds.union(flat::survey(context, group, node.leaves.clone())?);
    }
    let plan = Plan::new(node, target);
    if !target.is_text()
        && let Some((longest, count)) = row_lengths::longest(context, group, &plan)?
    {
        value_bounds.bytes = value_bounds.bytes.max(longest);
        return Ok(count);
    }
    let mut rows = Rows::new(context, group, node)?;
    let mut count = 0;
    for _ in 0..group.num_rows() {
        context.control.check()?;
        if rows.is_null(node) {
            rows.skip(node)?;
            continue;
        }
        count += 1;
        if target.is_text() {
            let mut printed = Counter::default();
            rows.write(&plan, &mut printed)?;
            *value_bounds = value_bounds.union(ValueBounds {
                bytes: printed.bytes,
                chars: printed.chars,
                ..ValueBounds::default()
            });
        } else {
            let mut printed = ByteCounter(0);
            rows.write(&plan, &mut printed)?;
            value_bounds.bytes = value_bounds.bytes.max(printed.0);
        }
    }
    ensure(rows.is_at_end(), "its pages hold more rows than its footer says")?;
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

    fn part(&self, index: usize) -> Option<&Self> {
        self.parts.get(index)?.1.as_ref()
    }
}

fn json_key(name: &str) -> Vec<u8> {
    let mut key = Vec::new();
    print_json_string(name.as_bytes(), &mut key);
    key.push(b':');
    key
}

/// The leaves of one column, in step.
pub struct Rows<'a> {
    cursors: Vec<Cursor<'a>>,
    first_leaf: usize,
    pub control: &'a Control,
}

impl<'a> Rows<'a> {
    pub fn new(context: &'a Context<'a>, group: &RowGroupMetaData, node: &Node) -> Outcome<Self> {
        let cursors = node.leaves.clone().map(|leaf| Cursor::new(context, group, leaf)).collect::<Outcome<_>>()?;
        Ok(Self { cursors, first_leaf: node.leaves.start, control: context.control })
    }

    pub fn is_at_end(&self) -> bool {
        self.cursors.iter().all(Cursor::is_at_end)
    }

    /// The node's first leaf, whose levels speak for the node.
    #[inline]
    pub fn cursor(&mut self, node: &Node) -> &mut Cursor<'a> {
        &mut self.cursors[node.leaves.start - self.first_leaf]
    }

    #[inline]
    pub fn is_null(&mut self, node: &Node) -> bool {
        node.leaves.is_empty() || self.cursor(node).definition < node.defined
    }

    /// Passes a null or empty node, which has one entry in each leaf.
    pub fn skip(&mut self, node: &Node) -> Outcome<()> {
        node.leaves.clone().try_for_each(|leaf| self.cursors[leaf - self.first_leaf].take(|_| Ok(())))
    }

    /// Calls `entry` for each entry of a list or map, with commas between.
    #[inline]
    pub fn entries<O: Output>(
        &mut self,
        node: &Node,
        repetition: u32,
        out: &mut O,
        mut entry: impl FnMut(&mut Self, &mut O) -> Outcome<()>,
    ) -> Outcome<()> {
        if self.cursor(node).definition == node.defined {
            return self.skip(node);
        }
        loop {
            entry(self, out)?;
            if self.cursor(node).repetition != repetition {
                return Ok(());
            }
            self.control.check()?;
            out.put(b",");
        }
    }

    #[inline]
    pub fn write_leaf(
        &mut self,
        node: &Node,
        target: &LogicalType,
        is_key: bool,
        out: &mut impl Output,
    ) -> Outcome<()> {
        let cursor = self.cursor(node);
        let leaf = cursor.leaf;
        cursor.take(|value| {
            match value {
                Some(bytes) if leaf.logical != LogicalType::Null => {
                    leaf.scalar(bytes)?.print_json(leaf.shown_as(target), is_key, out)
                }
                _ => out.put(if is_key { b"\"null\"" } else { b"null" }),
            }
            Ok(())
        })
    }

    fn write_part(&mut self, part: Option<&Plan>, out: &mut impl Output) -> Outcome<()> {
        match part {
            Some(plan) => self.write(plan, out)?,
            None => out.put(b"null"),
        }
        Ok(())
    }

    fn write_key(&mut self, key: Option<&Plan>, out: &mut impl Output) -> Outcome<()> {
        if let Some(plan) = key.filter(|plan| matches!(plan.node.shape, Shape::Leaf)) {
            return self.write_leaf(plan.node, plan.target, true, out);
        }
        out.put(b"\"");
        self.write_part(key, &mut Escaped(out))?;
        out.put(b"\"");
        Ok(())
    }

    pub fn write(&mut self, plan: &Plan, out: &mut impl Output) -> Outcome<()> {
        let node = plan.node;
        match &node.shape {
            Shape::Leaf => self.write_leaf(node, plan.target, false, out)?,
            Shape::Empty => out.put(b"null"),
            _ if self.is_null(node) => {
                out.put(b"null");
                self.skip(node)?;
            }
            Shape::Variant(fields) => variant::write(self, fields, out)?,
            Shape::Struct(_) => {
                out.put(b"{");
                for (key, part) in &plan.parts {
                    out.put(key);
                    self.write_part(part.as_ref(), out)?;
                }
                out.put(b"}");
            }
            Shape::List { repetition, .. } => {
                out.put(b"[");
                self.entries(node, *repetition, out, |rows, out| rows.write_part(plan.part(0), out))?;
                out.put(b"]");
            }
            Shape::Map { repetition, .. } => {
                out.put(b"{");
                self.entries(node, *repetition, out, |rows, out| {
                    rows.write_key(plan.part(0), out)?;
                    out.put(b":");
                    rows.write_part(plan.part(1), out)
                })?;
                out.put(b"}");
            }
        }
        Ok(())
    }
}
