//! Puts a struct's fields where another struct has them, for a target whose casts pair fields by position.

use super::template::fill;
use crate::dialect::Dialect;
use crate::model::LogicalType::{self, List, Map, Struct};
use crate::model::{Field, pair_names};

/// `value` with the fields of `to`, ready for a cast, or `None` if the dialect cannot arrange that.
pub(super) fn arranged(dialect: &Dialect, value: &str, from: &LogicalType, to: &LogicalType) -> Option<String> {
    let (Struct(own), Struct(wanted), false) = (from, to, are_aligned(from, to)) else {
        return are_aligned(from, to).then(|| value.to_owned());
    };
    let (whole, part) = dialect.create.struct_builder?;
    let field = |(position, wanted): (Option<usize>, &Field)| match position.map(|position| &own[position]) {
        Some(own) => {
            let value = fill(part, &[("value", value), ("name_text", &dialect.literal.apply(&own.name))]);
            arranged(dialect, &value, &own.logical, &wanted.logical)
        }
        None => Some("NULL".to_owned()),
    };
    let fields = positions(own, wanted).into_iter().zip(wanted).map(field).collect::<Option<Vec<_>>>()?;
    Some(fill(whole, &[("value", value), ("fields", &fields.join(", "))]))
}

/// Whether pairing by position is pairing by name, at every depth.
fn are_aligned(from: &LogicalType, to: &LogicalType) -> bool {
    match (from, to) {
        (List(from), List(to)) | (Map(_, from), Map(_, to)) => are_aligned(from, to),
        (Struct(own), Struct(wanted)) => {
            positions(own, wanted).into_iter().eq((0..own.len()).map(Some))
                && own.iter().zip(wanted).all(|(own, wanted)| are_aligned(&own.logical, &wanted.logical))
        }
        _ => true,
    }
}

fn positions(own: &[Field], wanted: &[Field]) -> Vec<Option<usize>> {
    pair_names(own.iter().map(|field| &*field.name), wanted.iter().map(|field| &*field.name))
}
