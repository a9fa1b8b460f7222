//! The options that the render functions share.

use std::collections::HashSet;

use serde_json::Value;

use super::keys::{KeyOptions, Keys};
use super::load::ensure_usable;
use crate::dialect::Case;
use crate::error::{Error, Result, excerpt};
use crate::model::Column;
use crate::options::Options;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum NameCase {
    #[default]
    Target,
    Preserve,
    Force(Case),
}

#[derive(Clone, Debug, Default)]
pub enum CommentSource {
    Nothing,
    /// Those of the table that was measured.
    #[default]
    Own,
    /// Each column's own, or else its expression, or else its type in the profile.
    Provenance,
    Given(Vec<(String, String)>),
}

/// What the column of a `table` profile gets room for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Sizes {
    Declared,
    Measured,
}

impl Sizes {
    pub(super) fn read(options: &mut Options) -> Result<Option<Self>> {
        options.choice("sizes", &[("declared", Self::Declared), ("measured", Self::Measured)])
    }
}

#[derive(Clone, Debug, Default)]
pub struct RenderOptions {
    /// `None` is `Declared`, unless the profile is compared with a real table.
    pub sizes: Option<Sizes>,
    pub temporary: bool,
    pub if_not_exists: bool,
    pub not_null: bool,
    /// `None` leaves it to the dialect.
    pub partitions: Option<bool>,
    pub comments: CommentSource,
    pub name_case: NameCase,
    pub column_types: Vec<(String, String)>,
    pub terminator: String,
    pub keys: KeyOptions,
    /// What has been made of `keys` for the table that is to be created.
    pub chosen_keys: Keys,
    /// The folder below which the target keeps its tables, where it has to be told.
    pub table_location: Option<String>,
    /// Not an option of the user's: PostgreSQL's text and numbers get no limits, so that longer values need no ALTER.
    pub is_unbounded: bool,
}

impl RenderOptions {
    pub fn read(options: &mut Options) -> Result<Self> {
        let cases = [
            ("target", NameCase::Target),
            ("preserve", NameCase::Preserve),
            ("lower", NameCase::Force(Case::Lower)),
            ("upper", NameCase::Force(Case::Upper)),
        ];
        let comments = options.read(
            "comments",
            "true, false, and objects such as {\"column\": \"text\"}",
            |value| match value {
                Value::Bool(true) => Some(CommentSource::Provenance),
                Value::Bool(false) => Some(CommentSource::Nothing),
                _ => Options::string_pairs(value).map(CommentSource::Given),
            },
        )?;
        let terminator =
            options.read("terminator", "true, false, \";\", \"@\", \"\\n/\" and \"\\nGO\"", |value| match value {
                Value::Bool(wanted) => Some(if *wanted { ";" } else { "" }.to_owned()),
                _ => value.as_str().filter(|text| is_terminator(text)).map(str::to_owned),
            })?;
        let column_types = options.pairs("column_types")?;
        if let Some((column, text)) = column_types.iter().find(|(_, text)| !is_one_type(text)) {
            return Err(Error::invalid(format!(
                "invalid type for column \"{column}\" in option \"column_types\": \"{}\"",
                excerpt(text)
            ))
            .with_hint("Give one type of the target, such as VARCHAR(200) or DECIMAL(18,2)."));
        }
        let table_location = options.text("table_location")?;
        table_location.as_deref().map(ensure_usable).transpose()?;
        Ok(Self {
            keys: KeyOptions::read(options)?,
            chosen_keys: Keys::default(),
            table_location,
            sizes: Sizes::read(options)?,
            temporary: options.flag("temporary", false)?,
            if_not_exists: options.flag("if_not_exists", false)?,
            not_null: options.flag("not_null", false)?,
            partitions: options.read("partitions", "true and false", Value::as_bool)?,
            comments: comments.unwrap_or_default(),
            name_case: options.choice("name_case", &cases)?.unwrap_or_default(),
            column_types,
            terminator: terminator.unwrap_or_default(),
            is_unbounded: false,
        })
    }

    /// A real table is wide enough if it holds the values.
    pub fn for_real_table(self) -> Self {
        Self { sizes: self.sizes.or(Some(Sizes::Measured)), ..self }
    }

    /// The overrides that name one of `columns`.
    pub(super) fn overrides_for(&self, columns: &[Column]) -> Vec<(String, String)> {
        let known: HashSet<_> = columns.iter().map(|column| column.name.to_lowercase()).collect();
        self.column_types.iter().filter(|(name, _)| known.contains(&name.to_lowercase())).cloned().collect()
    }
}

fn is_terminator(text: &str) -> bool {
    text.len() <= 16 && ["", ";", "@", "/", "GO"].contains(&text.trim())
}

/// An override is written out as it is, so it must not be able to end its column or its statement.
fn is_one_type(text: &str) -> bool {
    let mut open = Vec::new();
    let mut is_quoted = false;
    let is_harmless = text.chars().all(|c| match c {
        '\'' => {
            is_quoted = !is_quoted;
            !open.is_empty()
        }
        '/' | '+' | '-' | '=' => is_quoted,
        '(' | '<' | '[' if !is_quoted => {
            open.push(c);
            true
        }
        ')' | '>' | ']' => {
            !is_quoted && matches!((open.pop(), c), (Some('('), ')') | (Some('<'), '>') | (Some('['), ']'))
        }
        ',' | ':' => !open.is_empty(),
        _ => c.is_ascii_alphanumeric() || matches!(c, '_' | ' ' | '.'),
    });
    is_harmless && open.is_empty() && !is_quoted && text.starts_with(|c: char| c.is_ascii_alphabetic())
}

#[cfg(test)]
mod tests {
    use super::is_one_type;

    #[test]
    fn an_override_is_one_type_and_no_more() {
        for good in
            ["text", "NUMERIC(10, 2)", "int[]", "Nullable(DateTime64(3, 'Europe/Berlin'))", "STRUCT<a: INT, b: DATE>"]
        {
            assert!(is_one_type(good), "{good}");
        }
        for bad in
            ["", "int, evil int", "int); DROP TABLE t", "int --", "int /* x", "x(')'", "x('a", "x(1>", "${x}", "a\\b"]
        {
            assert!(!is_one_type(bad), "{bad}");
        }
    }
}
