//! The `options` argument. Each reader notes its key, so that `finish` can list the valid ones.

use std::collections::{BTreeMap, BTreeSet};

use serde_json::{Map, Value};

use crate::error::{Error, Result, excerpt};

#[derive(Clone, Debug, Default)]
pub struct Options {
    given: Map<String, Value>,
    known: BTreeSet<&'static str>,
    /// What was typed for each key of a command line, where nothing says whether `0` is a number or a string.
    typed: BTreeMap<String, String>,
    /// Keys that are not valid, whoever asks for them.
    barred: Vec<&'static str>,
}

impl Options {
    pub fn new(value: Value) -> Result<Self> {
        match value {
            Value::Object(given) => Ok(Self { given, ..Self::default() }),
            other => Err(Error::invalid("options must be a JSON object")
                .with_detail(format!("The value given is {}.", excerpt(&other.to_string())))
                .with_hint("Write them as '{\"key\": value}'.")),
        }
    }

    pub fn parse(json: &str) -> Result<Self> {
        let invalid = |cause| {
            Error::invalid(format!("could not read options: {cause}")).with_hint("Options are a flat JSON object.")
        };
        Self::new(serde_json::from_str(json).map_err(invalid)?)
    }

    /// From a command line. A value is JSON where its option takes that JSON, and otherwise a string.
    pub fn from_text(pairs: impl IntoIterator<Item = (String, String)>) -> Self {
        let typed: BTreeMap<_, _> = pairs.into_iter().collect();
        let value = |text: &str| serde_json::from_str(text).unwrap_or_else(|_| text.into());
        let given = typed.iter().map(|(key, text)| (key.clone(), value(text))).collect();
        Self { given, typed, ..Self::default() }
    }

    /// The options that `read` asks for, where one set of options serves several calls.
    pub fn select<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<Self> {
        let mut part = Self { known: BTreeSet::new(), ..self.clone() };
        read(&mut part)?;
        let Self { mut given, known, .. } = part;
        given.retain(|key, _| known.contains(key.as_str()));
        self.known.extend(known);
        Ok(Self { given, ..Self::default() })
    }

    /// Runs `read` as if it never asked for the `barred` keys.
    pub fn barring<T>(&mut self, barred: Vec<&'static str>, read: impl FnOnce(&mut Self) -> T) -> T {
        self.barred = barred;
        let result = read(self);
        self.barred.clear();
        result
    }

    /// Adds the `fallback` options that were not given.
    pub fn or(mut self, fallback: Self) -> Self {
        for (key, value) in fallback.given {
            self.given.entry(key).or_insert(value);
        }
        self
    }

    pub fn without(mut self, key: &str) -> Self {
        self.given.remove(key);
        self
    }

    pub fn given(&self) -> &Map<String, Value> {
        &self.given
    }

    /// Reads one option; null stands for its default. `expected` completes the sentence "Valid values are ...".
    pub fn read<T>(
        &mut self,
        key: &'static str,
        expected: &str,
        parse: impl Fn(&Value) -> Option<T>,
    ) -> Result<Option<T>> {
        if self.barred.contains(&key) {
            return Ok(None);
        }
        self.known.insert(key);
        if let Some((value, text)) = self.given.get_mut(key).zip(self.typed.get(key))
            && parse(value).is_none()
            && parse(&text.as_str().into()).is_some()
        {
            *value = text.as_str().into();
        }
        let Some(value) = self.given.get(key).filter(|value| !value.is_null()) else { return Ok(None) };
        parse(value).map(Some).ok_or_else(|| {
            Error::invalid(format!("invalid value for option \"{key}\": {}", excerpt(&value.to_string())))
                .with_hint(format!("Valid values are {expected}."))
        })
    }

    pub fn flag(&mut self, key: &'static str, default: bool) -> Result<bool> {
        Ok(self.read(key, "true and false", Value::as_bool)?.unwrap_or(default))
    }

    pub fn text(&mut self, key: &'static str) -> Result<Option<String>> {
        self.read(key, "strings that are not empty", |value| {
            value.as_str().filter(|text| !text.is_empty()).map(str::to_owned)
        })
    }

    pub fn positive(&mut self, key: &'static str) -> Result<Option<u32>> {
        self.read(key, "whole numbers from 1", |value| {
            value.as_u64().filter(|n| (1..=i32::MAX as u64).contains(n)).map(|n| n as u32)
        })
    }

    pub fn choice<T: Copy>(&mut self, key: &'static str, choices: &[(&str, T)]) -> Result<Option<T>> {
        let names: Vec<_> = choices.iter().map(|(name, _)| format!("\"{name}\"")).collect();
        self.read(key, &names.join(", "), |value| {
            let given = value.as_str()?;
            choices.iter().find(|(name, _)| name.eq_ignore_ascii_case(given)).map(|(_, choice)| *choice)
        })
    }

    /// An object of strings, as pairs.
    pub fn pairs(&mut self, key: &'static str) -> Result<Vec<(String, String)>> {
        Ok(self
            .read(key, "objects of strings, such as {\"column\": \"value\"}", Self::string_pairs)?
            .unwrap_or_default())
    }

    pub fn string_pairs(value: &Value) -> Option<Vec<(String, String)>> {
        value.as_object()?.iter().map(|(name, text)| Some((name.clone(), text.as_str()?.to_owned()))).collect()
    }

    /// Refuses any key that no reader asked for.
    pub fn finish(&self) -> Result<()> {
        let Some(unknown) = self.given.keys().find(|key| !self.known.contains(key.as_str())) else {
            return Ok(());
        };
        let known: Vec<_> = self.known.iter().copied().collect();
        let hint = match known.as_slice() {
            [] => "This function has no options.".to_owned(),
            keys => format!("Valid options are: {}.", keys.join(", ")),
        };
        Err(Error::invalid(format!("unrecognized option \"{}\"", excerpt(unknown))).with_hint(hint))
    }
}
