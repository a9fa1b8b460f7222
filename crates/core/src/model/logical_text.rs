//! `logical_type` as text: `decimal(10,2)`, `timestamp(us,utc)`, `list<struct<id:int64,"a b":string>>`.

use std::{fmt, str::FromStr};

use super::logical::{Field, LogicalType, MAX_DECIMAL_PRECISION, MAX_NESTING};
use crate::error::{Error, excerpt};

/// The most fields in one type, which is as many as a file's schema may have elements.
const MAX_FIELDS: usize = 3 * super::MAX_COLUMNS;

const fn unsigned(bits: u8) -> LogicalType {
    LogicalType::Int { bits, signed: false }
}

static PLAIN_TYPES: [(&str, LogicalType); 25] = [
    ("null", LogicalType::Null),
    ("boolean", LogicalType::Boolean),
    ("int8", LogicalType::signed(8)),
    ("int16", LogicalType::signed(16)),
    ("int32", LogicalType::signed(32)),
    ("int64", LogicalType::signed(64)),
    ("uint8", unsigned(8)),
    ("uint16", unsigned(16)),
    ("uint32", unsigned(32)),
    ("uint64", unsigned(64)),
    ("float16", LogicalType::Float16),
    ("float", LogicalType::Float),
    ("double", LogicalType::Double),
    ("string", LogicalType::Text),
    ("enum", LogicalType::Enum),
    ("json", LogicalType::Json),
    ("binary", LogicalType::Binary),
    ("bson", LogicalType::Bson),
    ("date", LogicalType::Date),
    ("int96", LogicalType::Int96),
    ("uuid", LogicalType::Uuid),
    ("interval", LogicalType::Interval),
    ("variant", LogicalType::Variant),
    ("geometry", LogicalType::Geometry),
    ("geography", LogicalType::Geography),
];

const UNITS: [(&str, u8); 4] = [("s", 0), ("ms", 3), ("us", 6), ("ns", 9)];

fn is_word_character(c: char) -> bool {
    c.is_ascii_alphanumeric() || c == '_'
}

impl fmt::Display for LogicalType {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let mut clock = |name: &str, digits: u8, zoned: bool| {
            let zone = if zoned { ",utc" } else { "" };
            match UNITS.iter().find(|unit| unit.1 == digits) {
                Some((unit, _)) => write!(f, "{name}({unit}{zone})"),
                None => write!(f, "{name}({digits}{zone})"),
            }
        };
        match self {
            Self::Time { digits, zoned } => clock("time", *digits, *zoned),
            Self::Timestamp { digits, zoned } => clock("timestamp", *digits, *zoned),
            Self::Duration { digits } => clock("duration", *digits, false),
            Self::Months => f.write_str("duration(months)"),
            Self::Decimal { precision, scale } => write!(f, "decimal({precision},{scale})"),
            Self::Fixed(width) => write!(f, "fixed({width})"),
            Self::List(element) => write!(f, "list<{element}>"),
            Self::Map(key, value) => write!(f, "map<{key},{value}>"),
            Self::Struct(fields) => {
                f.write_str("struct<")?;
                for (index, Field { name, logical }) in fields.iter().enumerate() {
                    let comma = if index == 0 { "" } else { "," };
                    if !name.is_empty() && name.chars().all(is_word_character) {
                        write!(f, "{comma}{name}:{logical}")?;
                    } else {
                        write!(f, "{comma}\"{}\":{logical}", name.replace('"', "\"\""))?;
                    }
                }
                f.write_str(">")
            }
            plain => f.write_str(PLAIN_TYPES.iter().find(|entry| entry.1 == *plain).ok_or(fmt::Error)?.0),
        }
    }
}

impl FromStr for LogicalType {
    type Err = Error;

    fn from_str(text: &str) -> Result<Self, Error> {
        let mut parser = Parser { rest: text, fields_left: MAX_FIELDS };
        parser.logical(0).filter(|_| parser.rest.trim().is_empty()).ok_or_else(|| {
            Error::invalid(format!("invalid logical type \"{}\"", excerpt(text)))
                .with_hint("Write it as profile_source shows it, such as int64, decimal(10,2) or list<string>.")
        })
    }
}

impl From<LogicalType> for String {
    fn from(logical: LogicalType) -> Self {
        logical.to_string()
    }
}

impl TryFrom<String> for LogicalType {
    type Error = Error;

    fn try_from(text: String) -> Result<Self, Error> {
        text.parse()
    }
}

struct Parser<'a> {
    rest: &'a str,
    fields_left: usize,
}

impl<'a> Parser<'a> {
    fn eat(&mut self, token: char) -> Option<()> {
        self.rest = self.rest.trim_start().strip_prefix(token)?;
        Some(())
    }

    fn word(&mut self) -> &'a str {
        let text = self.rest.trim_start();
        let (word, rest) = text.split_at(text.find(|c| !is_word_character(c)).unwrap_or(text.len()));
        self.rest = rest;
        word
    }

    fn enclosed<T>(&mut self, open: char, close: char, inner: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        self.eat(open)?;
        let value = inner(self)?;
        self.eat(close).map(|()| value)
    }

    fn clock(&mut self) -> Option<(u8, bool)> {
        let unit = self.word();
        let named = UNITS.iter().find(|entry| entry.0 == unit).map(|entry| entry.1);
        let digits = named.or_else(|| unit.parse().ok().filter(|digits| *digits <= 9))?;
        match self.eat(',') {
            Some(()) => (self.word() == "utc").then_some((digits, true)),
            None => Some((digits, false)),
        }
    }

    fn decimal(&mut self) -> Option<LogicalType> {
        let precision = self.word().parse().ok().filter(|p| (1..=2 * MAX_DECIMAL_PRECISION).contains(p))?;
        self.eat(',')?;
        let scale = self.word().parse().ok().filter(|scale| *scale <= precision)?;
        Some(LogicalType::Decimal { precision, scale })
    }

    fn field_name(&mut self) -> Option<String> {
        if self.eat('"').is_none() {
            return Some(self.word().to_owned()).filter(|word| !word.is_empty());
        }
        let mut name = String::new();
        loop {
            let (part, rest) = self.rest.split_once('"')?;
            name.push_str(part);
            self.rest = rest.strip_prefix('"').unwrap_or(rest);
            if !rest.starts_with('"') {
                return Some(name);
            }
            name.push('"');
        }
    }

    fn fields(&mut self, depth: usize) -> Option<Vec<Field>> {
        let mut fields = Vec::new();
        while !self.rest.trim_start().starts_with('>') {
            if !fields.is_empty() {
                self.eat(',')?;
            }
            self.fields_left = self.fields_left.checked_sub(1)?;
            let name = self.field_name()?;
            self.eat(':')?;
            fields.push(Field { name, logical: self.logical(depth)? });
        }
        Some(fields)
    }

    fn logical(&mut self, depth: usize) -> Option<LogicalType> {
        // A repeated group is one level in a file, and a list of structs here.
        if depth > 2 * MAX_NESTING {
            return None;
        }
        let inner = depth + 1;
        match self.word() {
            "decimal" => self.enclosed('(', ')', Self::decimal),
            "fixed" => self.enclosed('(', ')', |p| p.word().parse().ok()).map(LogicalType::Fixed),
            "time" => self.enclosed('(', ')', Self::clock).map(|(digits, zoned)| LogicalType::Time { digits, zoned }),
            "timestamp" => {
                self.enclosed('(', ')', Self::clock).map(|(digits, zoned)| LogicalType::Timestamp { digits, zoned })
            }
            "duration" => self.enclosed('(', ')', |p| match p.word() {
                "months" => Some(LogicalType::Months),
                unit => {
                    UNITS.iter().find(|entry| entry.0 == unit).map(|entry| LogicalType::Duration { digits: entry.1 })
                }
            }),
            "list" => self.enclosed('<', '>', |p| Some(LogicalType::List(p.logical(inner)?.into()))),
            "map" => self.enclosed('<', '>', |p| {
                let key = p.logical(inner)?;
                p.eat(',')?;
                Some(LogicalType::Map(key.into(), p.logical(inner)?.into()))
            }),
            "struct" => self.enclosed('<', '>', |p| p.fields(inner)).map(LogicalType::Struct),
            word => PLAIN_TYPES.iter().find(|entry| entry.0 == word).map(|entry| entry.1.clone()),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn text_round_trips() {
        let composed = [
            "decimal(48,10)",
            "fixed(5)",
            "time(ns)",
            "duration(ms)",
            "duration(months)",
            "timestamp(us,utc)",
            "timestamp(7)",
            "struct<>",
            r#"map<string,list<struct<id:int64,"a ""b"">":date,"":null>>>"#,
        ];
        for text in PLAIN_TYPES.iter().map(|entry| entry.0).chain(composed) {
            assert_eq!(text.parse::<LogicalType>().unwrap().to_string(), text);
        }
    }

    #[test]
    fn malformed_and_bottomless_text_is_refused() {
        let bottomless = "list<".repeat(100_000);
        for text in ["", "int", "decimal(2,3)", "list<int8", "int8 x", "struct<\"a:int8>", &bottomless] {
            assert!(text.parse::<LogicalType>().is_err(), "{}", excerpt(text));
        }
    }
}
