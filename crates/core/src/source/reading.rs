//! How a source of text is read: one decision for all its files, which its profile keeps.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, excerpt};
use crate::text::values::Topic;

/// A part that is `None`, and a column that is not listed, reads alike either way.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct Reading {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub delimiter: Option<Decided<String>>,
    /// Empty for none, like `escape`.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub quote: Option<Decided<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub escape: Option<Decided<String>>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub header: Option<Decided<bool>>,
    /// The header that also stands for the files without one, where there are such.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub names: Option<Decided<Vec<String>>>,
    /// A WHATWG name.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub encoding: Option<Decided<String>>,
    /// By the column's name, or a nested field's path.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub columns: BTreeMap<String, Decided<Form>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Decided<T> {
    pub value: T,
    /// The file that showed it. `None` where an option or convention decided.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub file: Option<String>,
}

/// How a column writes its dates or its numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Form {
    Dmy,
    Mdy,
    DecimalPoint,
    DecimalComma,
}

impl Form {
    pub fn topic(self) -> Topic {
        if matches!(self, Self::Dmy | Self::Mdy) { Topic::Dates } else { Topic::Numbers }
    }

    /// Its position among the forms of its topic.
    pub fn index(self) -> usize {
        matches!(self, Self::Dmy | Self::DecimalComma).into()
    }

    pub fn other(self) -> Self {
        self.topic().forms()[1 - self.index()]
    }

    pub fn description(self) -> &'static str {
        match self {
            Self::Dmy => "the day first",
            Self::Mdy => "the month first",
            Self::DecimalPoint => "a decimal point",
            Self::DecimalComma => "a decimal comma",
        }
    }

    /// The option that binds it, and its value.
    pub fn option(self) -> (&'static str, &'static str) {
        match self {
            Self::Dmy => ("date_order", "dmy"),
            Self::Mdy => ("date_order", "mdy"),
            Self::DecimalPoint => ("decimal_separator", "."),
            Self::DecimalComma => ("decimal_separator", ","),
        }
    }
}

impl Reading {
    /// A column that files spell in several ways is listed under one of them.
    pub fn form(&self, column: &str, topic: Topic) -> Option<&Decided<Form>> {
        let similar = || {
            let folded = || column.chars().flat_map(char::to_lowercase);
            self.columns.iter().find(|(name, _)| name.chars().flat_map(char::to_lowercase).eq(folded()))
        };
        let (_, form) = self.columns.get_key_value(column).or_else(similar)?;
        (form.value.topic() == topic).then_some(form)
    }

    pub fn is_empty(&self) -> bool {
        *self == Self::default()
    }

    /// With what an `earlier` decision says where this one is silent, so that a night without evidence loses nothing.
    pub fn or(self, mut earlier: Self) -> Self {
        earlier.columns.extend(self.columns);
        Self {
            delimiter: self.delimiter.or(earlier.delimiter),
            quote: self.quote.or(earlier.quote),
            escape: self.escape.or(earlier.escape),
            header: self.header.or(earlier.header),
            names: self.names.or(earlier.names),
            encoding: self.encoding.or(earlier.encoding),
            columns: earlier.columns,
        }
    }

    /// The NOTICE that shows it, in the words of the options.
    pub fn notice(&self) -> Option<Error> {
        const MAX_COLUMNS_SHOWN: usize = 20;
        let text = |option: &str, part: &Option<Decided<String>>| {
            Some(format!("{option} {}", serde_json::Value::from(&*part.as_ref()?.value)))
        };
        let parts = [
            text("delimiter", &self.delimiter),
            text("quote", &self.quote),
            text("escape", &self.escape),
            self.header.as_ref().map(|header| format!("header {}", header.value)),
            text("encoding", &self.encoding),
        ];
        let columns = self.columns.iter().take(MAX_COLUMNS_SHOWN).map(|(name, form)| {
            let (option, value) = form.value.option();
            format!("{option} \"{value}\" for column \"{}\"", excerpt(name))
        });
        let mut parts: Vec<_> = parts.into_iter().flatten().chain(columns).collect();
        let unshown = self.columns.len().saturating_sub(MAX_COLUMNS_SHOWN);
        parts.extend((unshown > 0).then(|| format!("and the forms of {unshown} more columns")));
        (!parts.is_empty()).then(|| Error::new(Code::Notice, format!("the source is read with {}", parts.join(", "))))
    }
}
