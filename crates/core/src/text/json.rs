//! JSON values with their numbers as written, and how they print in a column's type.

use std::borrow::Cow;

use serde::de::{Deserializer, MapAccess, SeqAccess, Visitor};
use serde_json::value::RawValue;

use super::numbers::Number;
use super::values::{Style, Value, parse_stamp};
use crate::control::cancel_point;
use crate::model::scalar::{Escaped, Output, print_json_string};
use crate::model::{LogicalType, MAX_NESTING};

const LONG_TEXT_BYTES: usize = 16 << 10;

#[derive(Debug)]
pub enum Json<'a> {
    Null,
    Boolean(bool),
    Number(&'a str),
    String(Cow<'a, str>),
    Array(Vec<Json<'a>>),
    Object(Vec<(Cow<'a, str>, Json<'a>)>),
}

#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

/// Takes an array or an object apart by one level, while any of the budget is `left`. An array's parts have no keys.
struct Parts<'b> {
    left: &'b mut usize,
}

impl Parts<'_> {
    fn collect<'a, E>(self, next: impl FnMut() -> Option<Result<Part<'a>, E>>) -> Result<Vec<Part<'a>>, E> {
        let parts: Vec<_> = std::iter::from_fn(next).take(*self.left).collect::<Result<_, _>>()?;
        *self.left -= parts.len();
        Ok(parts)
    }
}

type Part<'a> = (Cow<'a, str>, &'a RawValue);

impl<'a> Visitor<'a> for Parts<'_> {
    type Value = Vec<Part<'a>>;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an array or an object")
    }

    fn visit_seq<A: SeqAccess<'a>>(self, mut array: A) -> Result<Self::Value, A::Error> {
        let next = || array.next_element().transpose().map(|raw| Ok((Cow::Borrowed(""), raw?)));
        self.collect(next)
    }

    fn visit_map<A: MapAccess<'a>>(self, mut object: A) -> Result<Self::Value, A::Error> {
        let next = || object.next_entry().transpose().map(|entry| entry.map(|(Key(key), raw)| (key, raw)));
        self.collect(next)
    }
}

pub enum Invalid {
    Syntax(serde_json::Error),
    TooDeep,
    TooManyValues,
}

fn is_too_deep(text: &str) -> bool {
    let (mut depth, mut is_quoted, mut bytes) = (0_usize, false, text.bytes());
    while let Some(byte) = bytes.next().filter(|_| depth <= MAX_NESTING + 1) {
        match byte {
            b'\\' => _ = bytes.next(),
            b'"' => is_quoted = !is_quoted,
            b'[' | b'{' if !is_quoted => depth += 1,
            b']' | b'}' if !is_quoted => depth = depth.saturating_sub(1),
            _ => {}
        }
    }
    depth > MAX_NESTING + 1
}

impl<'a> Json<'a> {
    /// `budget` bounds the number of values, since each takes more memory than its text.
    pub fn parse(text: &'a str, mut budget: usize) -> Result<Self, Invalid> {
        // Building would find out too, but only after a pass over the text for each level.
        if text.len() > LONG_TEXT_BYTES && is_too_deep(text) {
            return Err(Invalid::TooDeep);
        }
        let is_object = text.trim_start().starts_with('{');
        let checked = if is_object {
            text.trim_start()
        } else {
            serde_json::from_str::<&RawValue>(text).map_err(Invalid::Syntax)?.get()
        };
        Self::build(checked, 0, &mut budget)
    }

    fn build(text: &'a str, depth: usize, budget: &mut usize) -> Result<Self, Invalid> {
        if depth > MAX_NESTING {
            return Err(Invalid::TooDeep);
        }
        // Each level reads all that is inside it again.
        cancel_point();
        Ok(match text.as_bytes().first() {
            Some(b'n') => Self::Null,
            Some(b't' | b'f') => Self::Boolean(text.starts_with('t')),
            Some(b'"') => Self::String(serde_json::from_str::<Key>(text).map_err(Invalid::Syntax)?.0),
            Some(opening @ (b'[' | b'{')) => {
                let parts = Self::parts(text, budget)?.into_iter();
                let built = parts.map(|(key, raw)| Ok((key, Self::build(raw.get(), depth + 1, budget)?)));
                match opening {
                    b'[' => Self::Array(built.map(|part| part.map(|(_, value)| value)).collect::<Result<_, _>>()?),
                    _ => Self::Object(built.collect::<Result<_, _>>()?),
                }
            }
            _ => Self::Number(text),
        })
    }

    fn parts(text: &'a str, budget: &mut usize) -> Result<Vec<Part<'a>>, Invalid> {
        let mut reader = serde_json::Deserializer::from_str(text);
        let parts = reader.deserialize_any(Parts { left: budget }).and_then(|parts| reader.end().map(|()| parts));
        if *budget == 0 { Err(Invalid::TooManyValues) } else { parts.map_err(Invalid::Syntax) }
    }

    /// What a scalar stands for, if it is more than text.
    pub fn value(&self, style: Style) -> Option<Value<'_>> {
        match self {
            Self::Boolean(value) => Some(Value::Boolean(*value)),
            Self::Number(text) => Some(Value::Number(Number::of_json(text))),
            Self::String(text) => parse_stamp(text.trim(), style),
            _ => None,
        }
    }

    /// As a column of text holds it: a string without its quotes, and anything else as compact JSON.
    pub fn print_as_text(&self, out: &mut impl Output) {
        match self {
            Self::String(text) => out.put(text.as_bytes()),
            other => other.print(&LogicalType::Variant, out),
        }
    }

    /// Compact JSON in the `target` type, with null for the fields that this value lacks.
    pub fn print(&self, target: &LogicalType, out: &mut dyn Output) {
        let key = |index: usize, name: &str, mut out: &mut dyn Output| {
            out.put(if index == 0 { b"" } else { b"," });
            print_json_string(name.as_bytes(), &mut out);
            out.put(b":");
        };
        let mut out = out;
        match (self, target) {
            (Self::Null, _) => out.put(b"null"),
            (_, LogicalType::Text) => {
                out.put(b"\"");
                self.print_as_text(&mut Escaped(out));
                out.put(b"\"");
            }
            (Self::Array(elements), _) => {
                out.put(b"[");
                for (index, element) in elements.iter().enumerate() {
                    out.put(if index == 0 { b"" } else { b"," });
                    element
                        .print(if let LogicalType::List(inner) = target { inner } else { &LogicalType::Variant }, out);
                }
                out.put(b"]");
            }
            (Self::Object(members), LogicalType::Struct(fields)) => {
                let pairs = crate::model::pair_names(
                    members.iter().map(|(name, _)| &**name),
                    fields.iter().map(|field| &*field.name),
                );
                out.put(b"{");
                for (index, (field, member)) in fields.iter().zip(pairs).enumerate() {
                    key(index, &field.name, out);
                    member.map_or(&Self::Null, |member| &members[member].1).print(&field.logical, out);
                }
                out.put(b"}");
            }
            (Self::Object(members), _) => {
                out.put(b"{");
                for (index, (name, member)) in members.iter().enumerate() {
                    key(index, name, out);
                    member.print(&LogicalType::Variant, out);
                }
                out.put(b"}");
            }
            (Self::Number(text), LogicalType::Variant) => out.put(text.as_bytes()),
            (Self::String(text), _) if !target.has_days() => print_json_string(text.as_bytes(), &mut out),
            // Day and month are as long either way round.
            (scalar, _) => match Style::BOTH.into_iter().find_map(|style| scalar.value(style)) {
                Some(value) => value.with_scalar(target, |scalar| scalar.print_json(target, false, &mut out)),
                None => scalar.print(&LogicalType::Text, out),
            },
        }
    }
}
