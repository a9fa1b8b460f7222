//! The table's name: given as SQL, or taken from the profile.

use super::names::{Namer, cased, in_case};
use super::options::{NameCase, RenderOptions};
use crate::dialect::Dialect;
use crate::error::{Code, Error, Result, excerpt};
use crate::model::Profile;

#[derive(Clone)]
pub(super) struct TableName<'a> {
    dialect: &'a Dialect,
    /// Never empty.
    parts: Vec<String>,
    is_temporary: bool,
}

impl<'a> TableName<'a> {
    pub fn resolve(
        profile: &Profile,
        dialect: &'a Dialect,
        given: Option<&str>,
        options: &RenderOptions,
        warnings: &mut Vec<Error>,
    ) -> Result<Self> {
        let names = &dialect.names;
        let wanted = match given {
            None => vec![cased(&profile.object_name, names, options.name_case)],
            Some(text) => {
                let spell = |(part, is_quoted): (String, bool)| match options.name_case {
                    _ if is_quoted => part,
                    NameCase::Target => in_case(&part, names.fold),
                    other => cased(&part, names, other),
                };
                parse(text, dialect, options.temporary)?.into_iter().map(spell).collect()
            }
        };
        let accept = |part: String| {
            let named = Namer::new(names).assign(&part, part.clone(), &names.table);
            warnings.extend(named.problem.map(|problem| {
                let message =
                    format!("table name \"{part}\" {problem} for {}, and becomes \"{}\"", dialect.name, named.name);
                Error::new(Code::DoesNotFit, message).with_hint("Pass another table_name.")
            }));
            named.name
        };
        Ok(Self { dialect, parts: wanted.into_iter().map(accept).collect(), is_temporary: options.temporary })
    }

    pub fn last_part(&self) -> &str {
        self.parts.last().map_or("", String::as_str)
    }

    pub fn schema(&self) -> Option<&str> {
        self.parts.iter().nth_back(1).map(String::as_str)
    }

    pub fn catalog(&self) -> Option<&str> {
        self.parts.iter().nth_back(2).map(String::as_str)
    }

    /// A table beside this one, for the time of a rebuild or a load.
    pub fn sibling(&self, suffix: &str) -> Self {
        let names = &self.dialect.names;
        let wanted = format!("{}{}", self.last_part(), in_case(suffix, names.fold));
        let mut parts = self.parts[..self.parts.len() - 1].to_vec();
        parts.push(Namer::new(names).assign(&wanted, wanted.clone(), &names.table).name);
        Self { parts, ..*self }
    }

    pub fn stage(&self, number: usize) -> Self {
        Self { is_temporary: false, ..self.sibling(&format!("_stage_{number}")) }
    }

    pub fn as_temporary(&self) -> Self {
        Self { parts: vec![self.last_part().to_owned()], is_temporary: true, ..*self }
    }

    pub fn in_queries(&self) -> Self {
        Self { dialect: self.dialect.in_queries(), ..self.clone() }
    }

    pub fn quoted(&self) -> String {
        let (outside, inside) = if self.is_temporary { self.dialect.create.temporary_prefix } else { ("", "") };
        let parts: Vec<_> =
            self.parts.iter().map(|part| self.dialect.names.quote.apply(&format!("{inside}{part}"))).collect();
        format!("{outside}{}", parts.join("."))
    }
}

/// Each part, and whether it was quoted.
fn parse(text: &str, dialect: &Dialect, is_temporary: bool) -> Result<Vec<(String, bool)>> {
    let invalid = |hint: String| {
        Error::new(Code::InvalidName, format!("invalid table name \"{}\"", excerpt(text))).with_hint(hint)
    };
    let parts = split(text).ok_or_else(|| {
        invalid(
            "Write name or schema.name, with double quotes around a part that has spaces or punctuation.".to_owned(),
        )
    })?;
    match parts.len() {
        2.. if is_temporary => Err(invalid("A temporary table takes no schema.".to_owned())),
        count if count > dialect.names.table_parts => {
            Err(invalid(format!("A name has at most {} parts in {}.", dialect.names.table_parts, dialect.name)))
        }
        _ => Ok(parts),
    }
}

fn split(text: &str) -> Option<Vec<(String, bool)>> {
    let mut chars = text.chars().peekable();
    let mut parts = Vec::new();
    loop {
        while chars.next_if(|c| c.is_whitespace()).is_some() {}
        let mut part = String::new();
        let close = chars.next_if(|c| matches!(c, '"' | '`' | '[')).map(|open| if open == '[' { ']' } else { open });
        match close {
            Some(close) => loop {
                let c = chars.next()?;
                if c == close && chars.next_if_eq(&close).is_none() {
                    break;
                }
                part.push(c);
            },
            // The dash is for BigQuery's project ids.
            None => part
                .extend(std::iter::from_fn(|| chars.next_if(|c| c.is_alphanumeric() || matches!(c, '_' | '$' | '-')))),
        }
        if part.is_empty() {
            return None;
        }
        parts.push((part, close.is_some()));
        match chars.find(|c| !c.is_whitespace()) {
            None => return Some(parts),
            Some('.') => {}
            Some(_) => return None,
        }
    }
}
