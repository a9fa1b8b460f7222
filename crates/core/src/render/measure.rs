//! The query that measures a table where it lives. It builds its JSON as text, which every target can do.

use super::options::RenderOptions;
use super::plan::{TargetColumn, plan_columns};
use super::table_name::TableName;
use super::template::fill;
use super::types::Mapper;
use crate::dialect::{Dialect, Measure};
use crate::error::{Code, Error, Result, Warned, excerpt};
use crate::model::{LogicalType, Profile, Reading};

/// Pieces are joined as a tree, since engines limit both a function's arguments and an expression's depth.
const PIECES_PER_JOIN: usize = 24;

/// Whose names and types the measured table has.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum MeasuredNames {
    Rendered,
    Source,
}

pub fn render_measure(
    profile: &Profile,
    dialect: &Dialect,
    table_name: Option<&str>,
    options: &RenderOptions,
    names: MeasuredNames,
) -> Result<Warned<String>> {
    let dialect = dialect.in_queries();
    let rules = &dialect.measure;
    let partitions = options.partitions.or((names == MeasuredNames::Source).then_some(true));
    let columns = plan_columns(profile, dialect, &RenderOptions { partitions, ..options.clone() })?;
    let mut warnings = Vec::new();
    let table = TableName::resolve(profile, dialect, table_name, options, &mut warnings)?;

    let text = |text: &str| dialect.literal.apply(text);
    let list = |opening: &str, mut rest: Vec<String>| {
        rest.insert(0, apply(rules.long, &text(opening)));
        apply(rules.concat, &rest.join(rules.separator))
    };
    let count = |value: &str| apply(rules.digits, &apply(rules.count, value));
    let mut pieces = vec![list("{\"row_count\":", vec![count("*"), text(",\"columns\":[")])];
    for (position, column) in columns.iter().enumerate() {
        let value = dialect.names.quote.apply(match names {
            MeasuredNames::Rendered => &column.name,
            MeasuredNames::Source => source_name(column, dialect)?,
        });
        let value = rules.column(&value);
        // Some engines cannot count a large object itself.
        let mut stats = vec![count(&format!("CASE WHEN {value} IS NULL THEN 1 END"))];
        for (key, length) in lengths(column, &value, dialect, names) {
            stats.push(text(&format!(",\"{key}\":")));
            stats.push(apply(rules.digits, &format!("COALESCE(MAX({length}), 0)")));
        }
        stats.push(text(if position + 1 == columns.len() { "}]}" } else { "}," }));
        pieces.push(list(&format!("{{\"name\":{},\"null_count\":", ascii_json(&column.source_name)), stats));
    }
    let (json, alias) = (join(pieces, rules), dialect.names.quote.apply("measurements"));
    Ok(Warned {
        value: format!("SELECT {json} AS {alias}\nFROM {}{}", rules.table(&table.quoted()), options.terminator),
        warnings,
    })
}

fn apply(template: &str, value: &str) -> String {
    fill(template, &[("value", value)])
}

fn join(mut pieces: Vec<String>, rules: &Measure) -> String {
    let separator = format!("{}\n    ", rules.separator.trim_end());
    while pieces.len() > 1 {
        let join_group = |group: &[String]| match group {
            [only] => only.clone(),
            _ => apply(rules.concat, &group.join(&separator)),
        };
        pieces = pieces.chunks(PIECES_PER_JOIN).map(join_group).collect();
    }
    pieces.concat()
}

/// The expressions for a value's lengths, by their keys in the result.
fn lengths(column: &TargetColumn, value: &str, dialect: &Dialect, names: MeasuredNames) -> Vec<(&'static str, String)> {
    use LogicalType::*;
    let (rules, logical) = (&dialect.measure, &column.requirement.logical);
    let is_rendered = names == MeasuredNames::Rendered && !column.is_overridden;
    let is_text = is_rendered && Mapper::new(dialect).map(&column.requirement).is_text;
    let text = match logical {
        // These cannot outgrow the length of their first value, and not every engine casts them.
        Boolean | Uuid => return Vec::new(),
        Binary | Bson | Fixed(_) | Geometry | Geography => {
            return vec![("max_length", apply(rules.binary_bytes, value))];
        }
        _ if is_text => value.to_owned(),
        List(_) | Map(..) | Struct(_) | Variant if let Some(bytes) = rules.json_bytes => {
            return vec![("max_length", apply(bytes, value))];
        }
        List(_) | Map(..) | Struct(_) | Variant => apply(rules.json.unwrap_or(rules.text), value),
        _ => apply(rules.text, value),
    };
    let bytes = rules.widest_bytes.filter(|_| column.sql_type == dialect.types.text.widest).unwrap_or(rules.bytes);
    let mut lengths = vec![("max_length", apply(bytes, &text))];
    if logical.is_text() && column.requirement.reading == Reading::Exact {
        lengths.push(("max_chars", apply(rules.chars, &text)));
    }
    lengths
}

fn source_name<'a>(column: &'a TargetColumn, dialect: &Dialect) -> Result<&'a str> {
    let name = &column.source_name;
    if name.is_empty()
        || name.contains('\0')
        || dialect.names.column.forbidden_sequences.iter().any(|s| name.contains(s))
    {
        return Err(Error::new(
            Code::InvalidName,
            format!("column \"{}\" cannot be named in a query in {}", excerpt(name), dialect.name),
        )
        .with_hint("Measure a view with the names that render_columns gives, and leave out option \"names\"."));
    }
    Ok(name)
}

/// Only letters, digits and harmless marks stay, so that no encoding, collation or variable changes a name.
fn ascii_json(name: &str) -> String {
    let escape = |unit: u16| match u8::try_from(unit) {
        Ok(byte) if byte.is_ascii_alphanumeric() || b" _-.".contains(&byte) => char::from(byte).to_string(),
        _ => format!("\\u{unit:04x}"),
    };
    format!("\"{}\"", name.encode_utf16().map(escape).collect::<String>())
}
