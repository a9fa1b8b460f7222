//! The result of the query that `render_measure` gives, and what it makes of a profile's columns.

use super::LONGEST_VALUE;
use super::fields::Fields;
use crate::error::{Code, Error, Result, excerpt};
use crate::model::{Column, LogicalType, grow, length_class, pair_names};

const HINT: &str = "Pass the value that the query from render_measure returns.";

pub struct Measurements {
    row_count: u64,
    columns: Vec<FileStats>,
}

struct FileStats {
    name: String,
    null_count: u64,
    max_length: Option<u64>,
    max_chars: Option<u64>,
}

impl Measurements {
    pub fn parse(json: &str) -> Result<Self> {
        let mut top = Fields::parse(json, "the measurements", HINT)?;
        let row_count = top.count("row_count", i64::MAX)?.ok_or_else(|| top.missing("row_count"))?;
        let stats = |(name, mut fields): (String, Fields)| {
            let null_count =
                fields.count("null_count", row_count as i64)?.ok_or_else(|| fields.missing("null_count"))?;
            let max_length = fields.count("max_length", LONGEST_VALUE)?;
            let max_chars = fields.count("max_chars", LONGEST_VALUE)?;
            fields.finish()?;
            fields.ensure(max_chars <= max_length, "\"max_chars\" exceeds \"max_length\"")?;
            let of_values = |length: Option<u64>| length.filter(|_| null_count < row_count);
            Ok(FileStats { name, null_count, max_length: of_values(max_length), max_chars: of_values(max_chars) })
        };
        let columns: Vec<_> = top.columns("columns")?.into_iter().map(stats).collect::<Result<_>>()?;
        top.finish()?;
        top.ensure(!columns.is_empty(), "there are no columns")?;
        Ok(Self { row_count, columns })
    }

    /// The columns with these figures folded in. Those without figures stay as they are.
    pub fn fold_into(&self, columns: &[Column], bounds: &[Column]) -> Result<Vec<Column>> {
        let positions = pair_names(columns.iter().map(|c| &*c.name), self.columns.iter().map(|c| &*c.name));
        let mut folded = columns.to_vec();
        for (stats, position) in self.columns.iter().zip(positions) {
            let column = &mut folded[position.ok_or_else(|| self.unknown(&stats.name, columns))?];
            stats.fold_into(column, self.row_count);
        }
        Ok(grow_measured(bounds, folded))
    }

    fn unknown(&self, name: &str, columns: &[Column]) -> Error {
        let is_known = columns.iter().any(|column| column.name.eq_ignore_ascii_case(name));
        let problem = if is_known { "is in the measurements twice" } else { "is not in the profile" };
        Error::new(Code::UndefinedColumn, format!("column \"{}\" {problem}", excerpt(name)))
            .with_hint("Run the query that render_measure gives for the newest version of this profile.")
    }
}

/// ELTMaestro's rows stay as they are written: growing them would lend them the details of their bounds.
pub(super) fn grow_measured(bounds: &[Column], columns: Vec<Column>) -> Vec<Column> {
    let grown = grow(bounds, &columns);
    columns.into_iter().zip(grown).map(|(column, grown)| if column.detail.is_some() { grown } else { column }).collect()
}

impl FileStats {
    fn fold_into(&self, column: &mut Column, row_count: u64) {
        let logical = column.logical_type();
        // A number without a length has the widest estimate, which a length would narrow.
        let takes_length = column.length > Some(0) || logical.has_exact_length() || logical == LogicalType::Null;
        if let Some(bytes) = self.max_length.filter(|bytes| takes_length && Some(*bytes as i64) > column.length) {
            column.length = column.length.max(Some(length_class(bytes) as i64));
        }
        let Some(detail) = &mut column.detail else { return };
        (detail.null_count, detail.row_count) = (self.null_count, row_count);
        detail.nullable |= self.null_count > 0;
        if logical.has_exact_length() {
            detail.max_length = detail.max_length.max(self.max_length);
            detail.max_chars = detail.max_chars.max(self.max_chars).filter(|_| logical.is_text());
            let needed = self.max_chars.or(self.max_length).unwrap_or(0);
            detail.declared_length = detail.declared_length.map(|declared| declared.max(needed));
        }
    }
}
