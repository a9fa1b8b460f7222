//! Takes a JSON object apart, with errors that say where the fault is.

use std::ops::RangeInclusive;

use serde_json::{Map, Value};

use crate::error::{Code, Error, Result, excerpt};
use crate::model::MAX_COLUMNS;

pub(super) struct Fields {
    /// Completes "in ...".
    place: String,
    hint: &'static str,
    given: Map<String, Value>,
    known: Vec<&'static str>,
}

/// Parsed, a value takes many times its text, and an object most. These are twice what the most columns need.
fn ensure_few_values(json: &str, place: &str) -> Result<()> {
    let containers = memchr::memchr2_iter(b'{', b'[', json.as_bytes()).count();
    let commas = memchr::memchr_iter(b',', json.as_bytes()).count();
    if containers > 8 * MAX_COLUMNS || commas > 80 * MAX_COLUMNS {
        return Err(Error::new(Code::Limit, format!("{place} holds more values than {MAX_COLUMNS} columns need"))
            .with_hint("Split it into several profiles."));
    }
    Ok(())
}

impl Fields {
    /// Also takes the object's text as a JSON string, which is how some drivers pass it.
    pub fn parse(json: &str, place: &str, hint: &'static str) -> Result<Self> {
        let parse = |json: &str| {
            ensure_few_values(json, place)?;
            serde_json::from_str(json)
                .map_err(|cause| Error::invalid(format!("could not read {place}: {cause}")).with_hint(hint))
        };
        let value = match parse(json)? {
            Value::String(text) => parse(&text)?,
            value => value,
        };
        Self::new(value, place.to_owned(), hint)
    }

    fn new(value: Value, place: String, hint: &'static str) -> Result<Self> {
        match value {
            Value::Object(given) => Ok(Self { place, hint, given, known: Vec::new() }),
            other => Err(Error::invalid(format!("{place} must be a JSON object"))
                .with_detail(format!("The value given is {}.", excerpt(&other.to_string())))
                .with_hint(hint)),
        }
    }

    pub fn fault(&self, problem: &str) -> Error {
        Error::invalid(format!("{problem} in {}", self.place)).with_hint(self.hint)
    }

    pub fn ensure(&self, holds: bool, problem: &str) -> Result<()> {
        if holds { Ok(()) } else { Err(self.fault(problem)) }
    }

    pub fn missing(&self, key: &str) -> Error {
        self.fault(&format!("key \"{key}\" is missing"))
    }

    fn take(&mut self, key: &'static str) -> Option<Value> {
        self.known.push(key);
        self.given.remove(key).filter(|value| !value.is_null())
    }

    /// Null is the same as no key. `expected` completes the sentence "Valid values are ...".
    pub fn read<T>(
        &mut self,
        key: &'static str,
        expected: &str,
        parse: impl FnOnce(&Value) -> Option<T>,
    ) -> Result<Option<T>> {
        let Some(value) = self.take(key) else { return Ok(None) };
        parse(&value).map(Some).ok_or_else(|| {
            Error::invalid(format!("invalid value for \"{key}\" in {}: {}", self.place, excerpt(&value.to_string())))
                .with_hint(format!("Valid values are {expected}."))
        })
    }

    pub fn text(&mut self, key: &'static str) -> Result<Option<String>> {
        self.read(key, "strings", |value| value.as_str().map(str::to_owned))
    }

    pub fn flag(&mut self, key: &'static str) -> Result<Option<bool>> {
        self.read(key, "true and false", Value::as_bool)
    }

    pub fn number(&mut self, key: &'static str, range: RangeInclusive<i64>) -> Result<Option<i64>> {
        let expected = format!("whole numbers from {} to {}", range.start(), range.end());
        self.read(key, &expected, |value| value.as_i64().filter(|number| range.contains(number)))
    }

    pub fn count(&mut self, key: &'static str, most: i64) -> Result<Option<u64>> {
        Ok(self.number(key, 0..=most)?.map(|number| number as u64))
    }

    pub fn object(&mut self, key: &'static str) -> Result<Option<Self>> {
        self.take(key).map(|value| Self::new(value, format!("\"{key}\" of {}", self.place), self.hint)).transpose()
    }

    /// A list of objects, each with its name.
    pub fn columns(&mut self, key: &'static str) -> Result<Vec<(String, Self)>> {
        let items = match self.take(key) {
            None => Vec::new(),
            Some(Value::Array(items)) => items,
            Some(_) => return Err(self.fault(&format!("\"{key}\" must be an array"))),
        };
        if items.len() > MAX_COLUMNS {
            return Err(Error::new(Code::Limit, format!("\"{key}\" has more than {MAX_COLUMNS} entries"))
                .with_hint("Split the source into several profiles."));
        }
        let named = |(number, item)| {
            let mut fields = Self::new(item, format!("entry {number} of \"{key}\""), self.hint)?;
            let name = fields.text("name")?.ok_or_else(|| fields.missing("name"))?;
            fields.place = format!("column \"{}\"", excerpt(&name));
            Ok((name, fields))
        };
        (1_usize..).zip(items).map(named).collect()
    }

    pub fn finish(&self) -> Result<()> {
        let Some(key) = self.given.keys().next() else { return Ok(()) };
        Err(self
            .fault(&format!("unrecognized key \"{}\"", excerpt(key)))
            .with_hint(format!("Valid keys are: {}.", self.known.join(", "))))
    }
}
