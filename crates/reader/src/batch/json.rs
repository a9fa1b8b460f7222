//! Nested values as compact JSON. Measuring counts the very bytes that loading writes.

use std::ops::Range;

use schema_profile_core::control::Control;
use schema_profile_core::fault::Outcome;
use schema_profile_core::model::scalar::{Escaped, Output};

use super::{Shape, Values, entries, variant};

impl Values<'_> {
    pub fn print_json<O: Output>(&self, row: usize, control: &Control, out: &mut O) -> Outcome<()> {
        match &self.shape {
            Shape::Leaf(leaf) if !self.is_null(row) => leaf.scalar(row)?.print_json(&leaf.shown_as, false, out),
            Shape::Variant(members) if !self.is_null(row) => variant::print(members, row, control, out)?,
            Shape::Struct(members) if !self.is_null(row) => {
                print_each(b"{}", 0..members.len(), control, out, |index, out| {
                    out.put(&members[index].key);
                    members[index].values.print_json(row, control, out)
                })?
            }
            Shape::List(offsets, element) if !self.is_null(row) => {
                print_each(b"[]", entries(offsets, row), control, out, |at, out| element.print_json(at, control, out))?
            }
            Shape::Map(offsets, entry) if !self.is_null(row) => {
                print_each(b"{}", entries(offsets, row), control, out, |at, out| {
                    entry[0].print_key(at, control, out)?;
                    out.put(b":");
                    entry[1].print_json(at, control, out)
                })?
            }
            _ => out.put(b"null"),
        }
        Ok(())
    }

    /// A key is always a string, also if it is null or nested.
    fn print_key(&self, row: usize, control: &Control, out: &mut impl Output) -> Outcome<()> {
        match &self.shape {
            Shape::Leaf(leaf) if !self.is_null(row) => leaf.scalar(row)?.print_json(&leaf.shown_as, true, out),
            _ => {
                out.put(b"\"");
                self.print_json(row, control, &mut Escaped(out))?;
                out.put(b"\"");
            }
        }
        Ok(())
    }
}

/// Prints the parts between brackets, with commas.
#[inline]
pub(super) fn print_each<O: Output>(
    brackets: &[u8; 2],
    parts: Range<usize>,
    control: &Control,
    out: &mut O,
    mut print: impl FnMut(usize, &mut O) -> Outcome<()>,
) -> Outcome<()> {
    out.put(&brackets[..1]);
    for part in parts.clone() {
        if part > parts.start {
            control.check()?;
            out.put(b",");
        }
        print(part, out)?;
    }
    out.put(&brackets[1..]);
    Ok(())
}
