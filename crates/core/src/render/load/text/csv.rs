//! The parts of a statement that reads CSV. Fields are read by position, under names of our own.

use super::groups::Contents;
use super::{Parts, TextJob};
use crate::error::Result;
use crate::render::template::fill;
use crate::stats::CsvLayout;
use crate::text::spelling::Spelling;

/// What may stand around a name in a header. After a byte order mark, some engines take quotes for text.
const EDGES: &str = " \t\u{A0}\u{FEFF}\"";

impl TextJob<'_> {
    /// The texts for NULL, where the engine is to find them: only it sees their quotes. A row of them then looks empty.
    pub(super) fn native_nulls<'c>(&self, csv: &'c CsvLayout) -> &'c [String] {
        let is_native = csv.nulls.len() <= self.loader.csv.max_nulls && !csv.quotes_all && !csv.has_empty_rows;
        if is_native { &csv.nulls } else { &[] }
    }

    pub(super) fn csv_parts(
        &self,
        contents: &Contents,
        csv: &CsvLayout,
        spellings: &[Spelling],
        path: &str,
    ) -> Result<Parts> {
        let (loader, literal) = (&self.loader.csv, |text: &str| self.dialect.literal.apply(text));
        let native = self.native_nulls(csv);
        let options = (loader.options)(csv, native, &literal).map_err(|fault| self.refusal(path, fault))?;
        let names: Vec<_> = (1..=csv.width).map(|number| format!("field_{number}")).collect();
        let read: Vec<_> = names.iter().map(|name| fill(loader.value, &[("field", name)])).collect();

        let value = |((target, position), spelling): ((&super::TargetColumn, &Option<usize>), &Spelling)| {
            let logical = &target.requirement.logical;
            let is_empty_null = loader.keeps_empty_text && (csv.quotes_all || !logical.is_text());
            let nulls =
                csv.nulls.iter().filter(|_| native.is_empty()).map(String::as_str).chain(is_empty_null.then_some(""));
            let text =
                nulls.fold(read[(*position)?].clone(), |text, null| format!("NULLIF({text}, {})", literal(null)));
            Some(self.column_value(target, text, *spelling))
        };
        let values = self.targets.iter().zip(&contents.positions).zip(spellings).map(value).collect();

        let has_header = csv.header_lines > 0;
        let mut filter = Vec::new();
        if !csv.keeps_empty_rows && native.is_empty() {
            // In a file of one column, "" is a row.
            let blank = if csv.width == 1 && loader.keeps_empty_text { "[ \t]+" } else { "[ \t]*" };
            let has_value = |text: &String| format!("NOT ({})", self.text(text.clone()).matches(blank));
            filter.push(joined(&read.iter().map(has_value).collect::<Vec<_>>(), "OR"));
        }
        let is_named = |(index, (name, field)): (usize, (&String, &crate::model::Field))| {
            let written =
                self.text(format!("COALESCE({name}, '')")).rewrite(&format!("^[{EDGES}]+|[{EDGES}]+$"), "").sql;
            // A column without a name has been numbered, and the header of row names is one field short.
            let is_numbered = field.name == format!("column{}", index + 1) || csv.nulls.contains(&field.name);
            (!is_numbered).then(|| {
                format!("LOWER({written}) = LOWER({})", literal(field.name.trim_matches(|c| EDGES.contains(c))))
            })
        };
        let header: Vec<_> = names.iter().zip(&contents.fields).enumerate().filter_map(is_named).collect();
        let encoding = loader.encodings.iter().find(|known| Some(known.0) == contents.text.encoding.as_deref());
        Ok(Parts {
            statements: loader.statements,
            values,
            fields: names.into_iter().map(|name| (name, self.loader.text_type.to_owned())).collect(),
            filter,
            header_check: loader.header_check.filter(|_| has_header && !header.is_empty()),
            more: vec![
                ("options", options),
                ("has_header", has_header.to_string()),
                ("header", joined(&header, "AND")),
                ("encoding", encoding.unwrap_or(&loader.encodings[0]).1.to_owned()),
            ],
        })
    }
}

/// As a balanced tree, since engines limit the depth of an expression.
fn joined(conditions: &[String], operator: &str) -> String {
    if conditions.len() <= 16 {
        return format!("({})", conditions.join(&format!(" {operator} ")));
    }
    let (left, right) = conditions.split_at(conditions.len() / 2);
    format!("({} {operator} {})", joined(left, operator), joined(right, operator))
}
