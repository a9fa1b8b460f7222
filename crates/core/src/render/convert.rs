//! The expression that turns a value of one type into one of another, by the target's table of conversions.

mod exact;
mod fields;
mod stored;

pub(super) use fields::unnamed_type;
pub(super) use stored::Stored;

use super::template::fill;
use crate::dialect::{Class, Conversions, Dialect, How};
use crate::error::{Code, Error, excerpt};
use crate::model::LogicalType;

/// Gives the table's value for a file's count of a duration.
pub(super) type Durations<'a> = &'a dyn Fn(&str, &LogicalType, &LogicalType) -> Option<String>;

#[derive(Clone, Copy)]
pub(super) struct Converter<'a> {
    pub dialect: &'a Dialect,
    /// It is there if the values come from files, and not from a table of ours.
    pub files: Option<Durations<'a>>,
    /// The values are known to fit the new type, so nothing checks them.
    pub is_measured: bool,
}

pub(super) struct Converted {
    pub sql: String,
    /// An `ALTER` that only names the new type does the same.
    pub is_plain: bool,
}

impl Converted {
    pub fn explicit(sql: String) -> Self {
        Self { sql, is_plain: false }
    }
}

impl<'a> Converter<'a> {
    pub fn new(dialect: &'a Dialect) -> Self {
        Self { dialect, files: None, is_measured: false }
    }

    fn table(&self) -> &'a Conversions {
        &self.dialect.alter.conversions
    }

    pub fn stored(&self, logical: &LogicalType) -> Stored {
        Stored::inner(self.dialect, logical)
    }

    /// `None` if the target has no conversion that keeps the value or fails.
    pub fn convert(&self, value: &str, from: &Stored, to: &Stored) -> Option<Converted> {
        self.at_depth(value, from, to, 0)
    }

    /// For a column that had no values, and so no say in the new type.
    pub fn by_way_of_text(&self, value: &str, from: &Stored, to: &Stored) -> Option<Converted> {
        let text = self.stored(&LogicalType::Text);
        let printed = self.convert(value, from, &text)?.sql;
        self.scalar(&printed, &text, to).map(|parsed| Converted::explicit(parsed.sql))
    }

    /// For a nested value of which it is not known which fields it has.
    pub fn by_name(&self, value: &str, to: &Stored) -> Option<Converted> {
        self.table().by_name.map(|template| Converted::explicit(self.apply(template, value, to)))
    }

    /// What stands for no value.
    pub fn missing(&self, to: &Stored) -> String {
        self.apply(self.table().reshape.as_ref().map_or("NULL", |reshape| reshape.missing), "", to)
    }

    pub fn refusal(&self, column: &str, from: &Stored, to: &Stored) -> Error {
        let wanted = if to.is_chosen { to.sql.clone() } else { to.logical.to_string() };
        let (column, from, to) = (excerpt(column), excerpt(&from.logical.to_string()), excerpt(&wanted));
        let message = format!("{} cannot convert column \"{column}\" from {from} to {to}", self.dialect.name);
        Error::new(Code::Unsupported, message).with_detail("No expression is known that keeps each value or fails.")
    }

    fn at_depth(&self, value: &str, from: &Stored, to: &Stored, depth: usize) -> Option<Converted> {
        let Some(durations) = self.files else { return self.typed(value, from, to, depth) };
        if from.logical.is_duration() {
            return match durations(value, &from.logical, &to.logical).filter(|_| !to.is_chosen) {
                Some(duration) => Some(Converted::explicit(duration)),
                None => self.at_depth(value, &self.stored(&from.logical.without_durations()), to, depth),
            };
        }
        // What the target has no type for, or no values show the type of, may arrive as anything.
        let is_untyped = from.class == Class::Text && !from.logical.is_text();
        let Some(read) = self.read(&from.logical, depth).or(is_untyped.then_some(self.table().cast)) else {
            return self.typed(value, from, to, depth);
        };
        if from.class == to.class && !to.is_chosen {
            return Some(Converted::explicit(self.apply(read, value, to)));
        }
        self.typed(&self.apply(read, value, from), from, to, depth).map(|it| Converted::explicit(it.sql))
    }

    fn read(&self, logical: &LogicalType, depth: usize) -> Option<&'static str> {
        (self.table().read)(logical).filter(|_| depth == 0 || self.table().reads_parts)
    }

    fn typed(&self, value: &str, from: &Stored, to: &Stored, depth: usize) -> Option<Converted> {
        match (from.class, to.class) {
            (Class::Nested, Class::Nested) => self.nested(value, from, to, depth),
            _ => self.scalar(value, from, to),
        }
    }

    fn scalar(&self, value: &str, from: &Stored, to: &Stored) -> Option<Converted> {
        use Class::*;
        if from.sql == to.sql && (from.class == to.class || from.class != Text) {
            return Some(Converted { sql: value.to_owned(), is_plain: true });
        }
        let text = || self.stored(&LogicalType::Text);
        let zoneless = || self.stored(&LogicalType::Timestamp { digits: from.scale.max(3) as u8, zoned: false });
        let through = |value: &str, from: &Stored, middle: &Stored| {
            Some(Converted::explicit(self.scalar(&self.scalar(value, from, middle)?.sql, middle, to)?.sql))
        };
        if to.may_round(from) && (to.is_chosen || !self.is_measured) {
            return match (from.class, to.class) {
                (Instant, _) => through(&self.scalar(value, from, &zoneless())?.sql, &zoneless(), &text()),
                (Double, Float) => None,
                (_, Float | Double) => {
                    let checked = exact::float(value, &self.scalar(value, from, &text())?.sql, from, to);
                    self.scalar(&checked, &text(), to).map(|it| Converted::explicit(it.sql))
                }
                _ => through(value, from, &text()),
            };
        }
        let (template, is_plain) = match (self.table().find(from.class, to.class), from.class, to.class) {
            (Some(How::Cast), ..) => (self.table().cast, true),
            (Some(How::Like(template)), ..) => (template, true),
            (Some(How::Sql(template)), ..) => (template, false),
            (None, Date, Instant) => return through(value, from, &zoneless()),
            (None, Integer, Boolean) => return through(value, from, &text()),
            (None, Instant, Text) => {
                let printed = exact::with_offset(self.dialect, &through(value, from, &zoneless())?.sql);
                return Some(Converted::explicit(format!("CASE WHEN {value} IS NOT NULL THEN {printed} END")));
            }
            // Nothing is known of such a type but that the caller asked for it.
            (None, _, Unknown) => (self.table().cast, false),
            (None, ..) => return None,
        };
        Some(Converted { sql: self.apply(template, value, to), is_plain })
    }

    fn apply(&self, template: &str, value: &str, to: &Stored) -> String {
        let text = self.table().text.unwrap_or(self.dialect.types.text.widest);
        let sql = if to.class == Class::Text { text } else { &to.sql };
        let if_used =
            |key: &str, make: &dyn Fn() -> String| if template.contains(key) { make() } else { String::new() };
        let is_trusted = self.is_measured && !to.is_chosen && to.class != Class::Instant;
        let exact = || if is_trusted { value.to_owned() } else { exact::text(self.dialect, value, to) };
        fill(
            template,
            &[
                ("value", value),
                ("type", sql),
                ("column_type", &to.column_type),
                ("type_text", &if_used("{type_text}", &|| self.dialect.literal.apply(sql))),
                ("column_type_text", &if_used("{column_type_text}", &|| self.dialect.literal.apply(&to.column_type))),
                ("exact", &if_used("{exact}", &exact)),
                ("bit", &if_used("{bit}", &|| exact::bit(value))),
            ],
        )
    }
}
