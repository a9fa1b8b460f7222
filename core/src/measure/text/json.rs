//! JSON values with their numbers as written, and how they print in a settled type.

use std::borrow::Cow;

use serde::de::{Deserialize, Deserializer, MapAccess, Visitor};
use serde_json::value::RawValue;

use super::numbers::Number;
use super::values::{Style, Value, parse_stamp};
use crate::model::scalar::{Escaped, Output, print_json_string};
use crate::model::{LogicalType, MAX_NESTING};

#[derive(Debug)]
pub(crate) enum Json<'a> {
    Null,
    Boolean(bool),
    Number(&'a str),
    String(Cow<'a, str>),
    Array(Vec<Json<'a>>),
    Object(Vec<(Cow<'a, str>, Json<'a>)>),
}

#[derive(serde::Deserialize)]
struct Key<'a>(#[serde(borrow)] Cow<'a, str>);

struct Members<'a>(Vec<(Key<'a>, &'a RawValue)>);

impl<'a> Deserialize<'a> for Members<'a> {
    fn deserialize<D: Deserializer<'a>>(deserializer: D) -> Result<Self, D::Error> {
        deserializer.deserialize_map(Members(Vec::new()))
    }
}

impl<'a> Visitor<'a> for Members<'a> {
    type Value = Self;

    fn expecting(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        f.write_str("an object")
    }

    fn visit_map<A: MapAccess<'a>>(mut self, mut map: A) -> Result<Self, A::Error> {
        while let Some(member) = map.next_entry()? {
            self.0.push(member);
        }
        Ok(self)
    }
}

pub(crate) enum Invalid {
    Syntax(serde_json::Error),
    TooDeep,
    TooManyValues,
}

impl<'a> Json<'a> {
    /// `budget` bounds the number of values, since each takes more memory than its text.
    pub fn parse(text: &'a str, mut budget: usize) -> Result<Self, Invalid> {
        let is_object = text.trim_start().starts_with('{');
        let checked = if is_object {
            text.trim_start()
        } else {
            serde_json::from_str::<&RawValue>(text).map_err(Invalid::Syntax)?.get()
        };
        Self::build(checked, 0, &mut budget)
    }

    fn build(text: &'a str, depth: usize, budget: &mut usize) -> Result<Self, Invalid> {
        *budget = budget.checked_sub(1).ok_or(Invalid::TooManyValues)?;
        if depth > MAX_NESTING {
            return Err(Invalid::TooDeep);
        }
        let mut inner = |raw: &'a RawValue| Self::build(raw.get(), depth + 1, budget);
        Ok(match text.as_bytes().first() {
            Some(b'n') => Self::Null,
            Some(b't' | b'f') => Self::Boolean(text.starts_with('t')),
            Some(b'"') => Self::String(serde_json::from_str::<Key>(text).map_err(Invalid::Syntax)?.0),
            Some(b'[') => Self::Array(
                serde_json::from_str::<Vec<&RawValue>>(text)
                    .map_err(Invalid::Syntax)?
                    .into_iter()
                    .map(inner)
                    .collect::<Result<_, _>>()?,
            ),
            Some(b'{') => {
                let Members(members) = serde_json::from_str(text).map_err(Invalid::Syntax)?;
                Self::Object(members.into_iter().map(|(key, raw)| Ok((key.0, inner(raw)?))).collect::<Result<_, _>>()?)
            }
            _ => Self::Number(text),
        })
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
