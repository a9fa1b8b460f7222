//! Single values and parts of nested ones, for readers that know what they look for. Each is `None` for NULL.

use std::ops::Range;

use schema_profile_core::fault::Outcome;
use schema_profile_core::model::scalar::Scalar;

use super::{Member, Shape, Values, entries};

static NO_VALUES: Values = Values { nulls: None, shape: Shape::Null };

impl<'a> Values<'a> {
    pub fn scalar(&self, row: usize) -> Outcome<Option<Scalar<'_>>> {
        match &self.shape {
            Shape::Leaf(leaf) if !self.is_null(row) => leaf.scalar(row).map(Some),
            _ => Ok(None),
        }
    }

    pub fn bytes(&self, row: usize) -> Option<&[u8]> {
        match &self.shape {
            Shape::Leaf(leaf) if !self.is_null(row) => leaf.bytes(row),
            _ => None,
        }
    }

    pub fn integer(&self, row: usize) -> Option<i64> {
        let Scalar::Exact { unscaled, scale: 0 } = self.scalar(row).ok()?? else { return None };
        unscaled.try_into().ok()
    }

    /// A struct's field. One that it lacks is all NULL.
    pub fn member(&self, name: &str) -> &Self {
        let members = if let Shape::Struct(members) = &self.shape { &members[..] } else { &[] };
        members.iter().find(|member| member.is_named(name)).map_or(&NO_VALUES, |member| &member.values)
    }

    /// A map's keys and values, and which of them the row has.
    pub fn pairs(&self, row: usize) -> Option<(Range<usize>, &[Self; 2])> {
        match &self.shape {
            Shape::Map(offsets, entry) if !self.is_null(row) => Some((entries(offsets, row), entry)),
            _ => None,
        }
    }

    /// A list's elements, and which of them the row has.
    pub fn items(&self, row: usize) -> Option<(Range<usize>, &Self)> {
        match &self.shape {
            Shape::List(offsets, element) if !self.is_null(row) => Some((entries(offsets, row), element)),
            _ => None,
        }
    }
}

impl Member<'_> {
    /// For a name that JSON does not escape.
    pub(super) fn is_named(&self, name: &str) -> bool {
        self.key[1..self.key.len() - 2] == *name.as_bytes()
    }
}
