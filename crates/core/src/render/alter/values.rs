//! What a column's values become when its type changes, and the query that proves a copy of them.

use super::{AlterStep, Writer};
use crate::dialect::{Class, Retype};
use crate::error::Result;
use crate::model::LogicalType;
use crate::render::convert::{Converted, Converter, Stored};
use crate::render::edits::Edit;
use crate::render::plan::TargetColumn;
use crate::render::template::fill;

impl Writer<'_> {
    /// `None` for a column that has no values to keep.
    pub(super) fn converted(&self, edit: &Edit, value: &str) -> Result<Option<Converted>> {
        let Some(before) = edit.before.as_ref().filter(|_| !edit.is_first_nested()) else { return Ok(None) };
        let kept = Converted { sql: value.to_owned(), is_plain: true };
        let Some(column) = edit.wanted.as_ref().filter(|_| edit.retype.is_some()) else { return Ok(Some(kept)) };
        let (converter, to) = (Converter::new(self.dialect), Stored::of_column(self.dialect, column));
        // The table may have any type from the column's own to its widest.
        let [own, widest] = [&before.target.requirement, &before.target.widest].map(|it| Stored::of(self.dialect, it));
        let is_unsure = own.sql != widest.sql && [&own, &widest, &to].iter().all(|it| it.class == Class::Nested);
        if let Some(converted) = converter.by_name(value, &to).filter(|_| is_unsure && !edit.is_breaking) {
            return Ok(Some(converted));
        }
        let from = if widest.sql == to.sql { own } else { widest };
        let had_no_say = edit.retype == Some(Retype::Convert) && !edit.is_breaking;
        let converted = converter.convert(value, &from, &to);
        let through_text = || converter.by_way_of_text(value, &from, &to).filter(|_| had_no_say);
        match converted.or_else(through_text) {
            None if had_no_say && before.target.requirement.is_empty => Ok(None),
            None if edit.was_untyped() => Ok(None),
            // Naming the type keeps its NULLs, and spares a rebuild where an ALTER takes no expression.
            Some(converted) if edit.was_untyped() && self.dialect.alter.convert.is_none() => {
                Ok(Some(Converted { is_plain: true, ..converted }))
            }
            None => Err(converter.refusal(&column.source_name, &from, &to).with_hint(
                "Rename the column in the table and add it anew, or create the table again and load all files.",
            )),
            converted => Ok(converted),
        }
    }

    /// Puts first the settings that the conversions need, where no expression can say the same.
    pub(super) fn with_settings(&self, edits: &[Edit], steps: Vec<AlterStep>) -> Vec<AlterStep> {
        use Class::*;
        let classes = |edit: &Edit| {
            let class = |column: &TargetColumn| Stored::of(self.dialect, &column.requirement).class;
            Some((class(&edit.before.as_ref()?.target), class(edit.wanted.as_ref()?)))
        };
        let changes: Vec<_> = edits.iter().filter(|edit| edit.retype.is_some()).filter_map(classes).collect();
        let has_zone = changes
            .iter()
            .any(|(from, to)| from != to && [from, to].iter().any(|it| matches!(it, Timestamp | Instant)));
        let prints_float = changes.iter().any(|change| matches!(change, (Float | Double, Text | Integer | Decimal)));
        let rules = &self.dialect.alter.conversions;
        let settings = [rules.in_utc.filter(|_| has_zone), rules.all_digits.filter(|_| prints_float)];
        let note = "The later steps need this setting, so run them on the same connection.";
        let settings = settings.into_iter().flatten().filter_map(|statement| {
            Some(AlterStep { statement: statement.to_owned(), note: note.to_owned(), ..steps.first()?.clone() })
        });
        settings.collect::<Vec<_>>().into_iter().chain(steps).collect()
    }

    /// A query that fails unless two tables have as many rows, and as many NULLs in each pair of columns.
    pub(super) fn proof(&self, tables: [&str; 2], columns: &[[String; 2]]) -> String {
        let counts = |side: usize| {
            let nulls = columns
                .iter()
                .map(|pair| format!("CASE WHEN {} IS NULL THEN 1 END", self.dialect.measure.column(&pair[side])));
            let counts = ["*".to_owned()].into_iter().chain(nulls).enumerate().map(|(number, value)| {
                format!("{} AS count_{number}", fill(self.dialect.measure.count, &[("value", &value)]))
            });
            format!(
                "(SELECT {} FROM {})",
                counts.collect::<Vec<_>>().join(", "),
                self.dialect.measure.table(tables[side])
            )
        };
        let differs: Vec<_> = (0..=columns.len()).map(|n| format!("had.count_{n} <> has.count_{n}")).collect();
        let from = format!("{} had\nCROSS JOIN {} has", counts(0), counts(1));
        fill(self.dialect.alter.proof, &[("differs", &differs.join(" OR ")), ("counts", &from)])
    }

    /// Whether a conversion leaves as many NULLs as there were. Not every target has a NULL for a nested value.
    pub(super) fn keeps_nulls(edit: &Edit) -> bool {
        let mut types = edit.before.iter().map(|it| &it.target).chain(&edit.wanted).map(|it| &it.requirement.logical);
        edit.retype.is_some_and(|retype| !retype.is_length())
            && !types.any(|logical| logical.is_nested() || *logical == LogicalType::Variant)
    }
}
