//! The `columns` format: `id bigint not null, name varchar(40)`.

use super::{ANY_DECIMAL, Column, DeclaredType, Detail, LENGTH_CAP, LogicalType, MAX_COLUMNS};
use crate::error::{Code, Error, Result, excerpt};

impl DeclaredType {
    /// A column of this type, with no data behind it. Its length is the most that the type allows.
    pub fn column(self, name: String, nullable: bool) -> Column {
        let printed = match &self.logical {
            LogicalType::Fixed(width) => (*width).into(),
            logical if logical.has_exact_length() => self.length.unwrap_or(LENGTH_CAP),
            _ => 0,
        };
        Column::measured(
            name,
            printed,
            Detail { nullable, declared_length: self.length, is_declared: true, ..Detail::of(self.logical) },
        )
    }
}

pub fn parse_column_list(text: &str) -> Result<Vec<Column>> {
    let text = text.trim();
    let text = text.strip_prefix('(').and_then(|inner| inner.strip_suffix(')')).unwrap_or(text);
    let (mut depth, mut is_quoted) = (0_i64, false);
    let definitions = text.trim_end().trim_end_matches(',').split(|c| {
        is_quoted ^= c == '"';
        depth += if is_quoted { 0 } else { i64::from(matches!(c, '(' | '<')) - i64::from(matches!(c, ')' | '>')) };
        c == ',' && depth == 0 && !is_quoted
    });
    let columns: Vec<_> =
        definitions.take(MAX_COLUMNS + 1).map(|definition| parse_column(definition.trim())).collect::<Result<_>>()?;
    if columns.len() > MAX_COLUMNS {
        return Err(Error::new(Code::Limit, format!("the list has more than {MAX_COLUMNS} columns"))
            .with_hint("Split it into several profiles."));
    }
    let mut names = std::collections::HashSet::new();
    match columns.iter().find(|column| !names.insert(&column.name)) {
        Some(twice) => Err(Error::invalid(format!("column \"{}\" is in the list twice", excerpt(&twice.name)))
            .with_hint("Give each column its own name.")),
        None => Ok(columns),
    }
}

fn parse_column(definition: &str) -> Result<Column> {
    let invalid =
        |hint: &str| Error::invalid(format!("invalid column definition \"{}\"", excerpt(definition))).with_hint(hint);
    let (name, rest) = split_name(definition).ok_or_else(|| {
        invalid("Write a name, a type, and NOT NULL where it applies: id bigint not null, name varchar(40).")
    })?;
    let (rest, nullable) = match without_last_word(rest, "null") {
        Some(rest) => without_last_word(rest, "not").map_or((rest, true), |rest| (rest, false)),
        None => without_last_word(rest, "key")
            .and_then(|rest| without_last_word(rest, "primary"))
            .map_or((rest, true), |rest| (rest, false)),
    };
    let declared = DeclaredType::parse(rest).ok_or_else(|| {
        invalid("Use an SQL type, such as integer, numeric(10,2), varchar(40) or timestamptz, or a logical type.")
    })?;
    if declared.logical.any(&|logical| *logical == ANY_DECIMAL) {
        return Err(invalid("Without data to measure, a numeric needs its precision and scale."));
    }
    Ok(declared.column(name, nullable))
}

/// A name keeps its case, as the names in files do.
fn split_name(definition: &str) -> Option<(String, &str)> {
    let Some(quoted) = definition.strip_prefix('"') else {
        return definition.split_once(char::is_whitespace).map(|(name, rest)| (name.to_owned(), rest.trim()));
    };
    let mut is_open = true;
    let end = quoted.find(|c| {
        is_open ^= c == '"';
        !is_open && c != '"'
    })?;
    Some((quoted[..end - 1].replace("\"\"", "\""), quoted[end..].trim())).filter(|(name, _)| !name.is_empty())
}

fn without_last_word<'a>(text: &'a str, word: &str) -> Option<&'a str> {
    text.rsplit_once(char::is_whitespace)
        .filter(|(_, last)| last.eq_ignore_ascii_case(word))
        .map(|(rest, _)| rest.trim_end())
}
