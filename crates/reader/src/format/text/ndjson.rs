//! NDJSON files: their rows, a survey of their types, and their lengths in other types.

use std::borrow::Cow;
use std::collections::HashMap;

use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::model::scalar::Counter;
use schema_profile_core::model::{Field, LogicalType, MAX_COLUMNS, MAX_NAME_BYTES, MAX_NESTING};
use schema_profile_core::stats::{ColumnStats, Evidence, Layout, ValueBounds};
use schema_profile_core::text::json::{Invalid, Json};
use schema_profile_core::text::values;

use super::buffered::Buffered;
use super::{Finding, Input, Survey, Surveyed};

pub(crate) type Row<'a> = [(Cow<'a, str>, Json<'a>)];

const ONE_A_LINE: &str =
    "Each line must be one JSON object. jq -c '.[]' turns an array into that, and jq -c . indented objects.";

/// Calls `visit` with each object and its line, and gives the file's compression.
pub(crate) fn for_each_row(input: &Input, mut visit: impl FnMut(&Row, u64) -> Result<()>) -> Result<&'static str> {
    let mut text = Buffered::open(input)?;
    loop {
        let complete = if text.is_last { text.text.len() } else { text.text.rfind('\n').map_or(0, |end| end + 1) };
        for line in text.text[..complete].lines() {
            input.job.control.check()?;
            // A carriage return cannot occur inside a value. RFC 7464 starts each with a separator, and joined files keep their marks.
            for object in line
                .split('\r')
                .map(|part| part.trim_matches([' ', '\t', '\u{1E}', '\u{1A}', '\u{FEFF}']))
                .filter(|part| !part.is_empty())
            {
                match Json::parse(object, input.max_record_bytes / 32) {
                    Ok(Json::Object(members)) => visit(&members, text.line)?,
                    Ok(_) => return Err(input.malformed(text.line, "it is not a JSON object", ONE_A_LINE)),
                    Err(Invalid::Syntax(cause)) => {
                        let reason = cause.to_string();
                        return Err(input.malformed(
                            text.line,
                            &format!("invalid JSON: {}", reason.split(" at line ").next().unwrap_or_default()),
                            ONE_A_LINE,
                        ));
                    }
                    Err(Invalid::TooManyValues) => return Err(input.too_long(text.line)),
                    Err(Invalid::TooDeep) => {
                        return Err(past_limit(input, text.line, MAX_NESTING, "levels of nesting"));
                    }
                }
            }
            text.line += 1;
        }
        if text.is_last {
            return Ok(text.chunks.compression());
        }
        text.advance(input, complete)?;
    }
}

fn repeated_key(input: &Input, name: &str, line: u64) -> Error {
    input.malformed(line, &format!("key \"{}\" occurs twice in one object", excerpt(name)), "Keep one of the two.")
}

pub(super) fn ensure_distinct<'a>(input: &Input, mut names: impl Iterator<Item = &'a str>, line: u64) -> Result<()> {
    let mut seen = std::collections::HashSet::new();
    names.find(|name| !seen.insert(*name)).map_or(Ok(()), |name| Err(repeated_key(input, name, line)))
}

fn past_limit(input: &Input, line: u64, most: usize, what: &str) -> Error {
    Error::new(Code::Limit, format!("file \"{}\" has more than {most} {what} by line {line}", input.path()))
        .with_hint("This limit is fixed. Write the data in a simpler shape.")
}

/// All that has been seen at one path.
#[derive(Default)]
struct Node {
    values: u64,
    /// A bit for each of boolean, number, string, array and object.
    kinds: u8,
    scalars: Evidence,
    element: Option<Box<Node>>,
    fields: Vec<(String, Node)>,
    positions: HashMap<String, usize>,
    /// Which of its parent's objects set it last.
    set_by: u64,
}

struct Walk<'a> {
    input: &'a Input<'a>,
    line: u64,
    fields: usize,
    name_bytes: usize,
}

impl Walk<'_> {
    fn count_field(&mut self, name: &str) -> Result<()> {
        (self.fields, self.name_bytes) = (self.fields + 1, self.name_bytes + name.len());
        let limits = [
            (self.fields, MAX_COLUMNS, "different keys and arrays"),
            (name.len(), MAX_NAME_BYTES, "bytes in a key"),
            (self.name_bytes, self.input.max_record_bytes, "bytes of different keys"),
        ];
        let passed = limits.into_iter().find(|(count, most, _)| count > most);
        passed.map_or(Ok(()), |(_, most, what)| Err(past_limit(self.input, self.line, most, what)))
    }
}

impl Node {
    fn add(&mut self, value: &Json, walk: &mut Walk) -> Result<()> {
        let kind = match value {
            Json::Null => return Ok(()),
            Json::Object(members) => return self.add_object(members, walk),
            Json::Boolean(flag) => {
                self.scalars.add_boolean(*flag);
                1
            }
            Json::Number(text) => {
                self.scalars.add_number(text);
                2
            }
            Json::String(text) => {
                self.scalars.add_string(text, walk.line);
                4
            }
            Json::Array(elements) => {
                if self.element.is_none() {
                    walk.count_field("")?;
                }
                let element = self.element.get_or_insert_default();
                elements.iter().try_for_each(|value| element.add(value, walk))?;
                8
            }
        };
        (self.values, self.kinds) = (self.values + 1, self.kinds | kind);
        Ok(())
    }

    fn add_object(&mut self, members: &Row, walk: &mut Walk) -> Result<()> {
        (self.values, self.kinds) = (self.values + 1, self.kinds | 16);
        for (guess, (name, value)) in members.iter().enumerate() {
            let known = self
                .fields
                .get(guess)
                .filter(|(known, _)| known == name)
                .map(|_| guess)
                .or_else(|| self.positions.get(&**name).copied());
            let position = known.unwrap_or(self.fields.len());
            if known.is_none() {
                walk.count_field(name)?;
                self.positions.insert(name.to_string(), position);
                self.fields.push((name.to_string(), Self::default()));
            }
            let field = &mut self.fields[position].1;
            if std::mem::replace(&mut field.set_by, self.values) == self.values {
                return Err(repeated_key(walk.input, name, walk.line));
            }
            field.add(value, walk)?;
        }
        Ok(())
    }

    fn is_scalar(&self) -> bool {
        matches!(self.kinds, 0 | 1 | 2 | 4)
    }

    fn infer_type(&self, path: &str, input: &Input, warnings: &mut Vec<Error>) -> LogicalType {
        match (self.kinds, &self.element) {
            _ if self.is_scalar() => self.scalars.logical_type(values::Style::BOTH[0]),
            (8, Some(element)) => LogicalType::List(element.infer_type(&format!("{path}[]"), input, warnings).into()),
            (16, _) => {
                let field = |(name, node): &(String, Self)| Field {
                    name: name.clone(),
                    logical: node.infer_type(&format!("{}.{name}", excerpt(path)), input, warnings),
                };
                LogicalType::Struct(self.fields.iter().map(field).collect())
            }
            _ => {
                let kinds: Vec<_> = ["booleans", "numbers", "strings", "arrays", "objects"]
                    .into_iter()
                    .enumerate()
                    .filter(|(bit, _)| self.kinds >> bit & 1 == 1)
                    .map(|(_, name)| name)
                    .collect();
                let message = format!(
                    "column \"{}\" of file \"{}\" holds {}, which only text can hold together",
                    excerpt(path),
                    input.path(),
                    kinds.join(" and ")
                );
                warnings.push(
                    Error::new(Code::TypeConflict, message)
                        .with_hint("It is profiled as text. To keep a type, write its values alike."),
                );
                LogicalType::Text
            }
        }
    }
}

pub(crate) fn survey(input: &Input) -> Result<Survey> {
    let (mut root, mut walk) = (Node::default(), Walk { input, line: 0, fields: 0, name_bytes: 0 });
    let compression = for_each_row(input, |members, line| {
        walk.line = line;
        root.add_object(members, &mut walk)
    })?;
    let mut warnings = Vec::new();
    let surveyed = |(name, node): (String, Node)| {
        let finding = match node.is_scalar() {
            true => Finding::Evidence(node.scalars.into()),
            false => Finding::Typed(node.infer_type(&name, input, &mut warnings), node.values),
        };
        Surveyed { name, finding }
    };
    let columns = root.fields.into_iter().map(surveyed).collect();
    Ok(Survey { columns, rows: root.values, compression, warnings })
}

pub(super) fn measure(
    input: &Input,
    layout: &Layout,
    targets: &[Option<&LogicalType>],
    stats: &mut [ColumnStats],
) -> Result<()> {
    let wanted: HashMap<&str, _> = layout
        .columns
        .iter()
        .zip(targets)
        .enumerate()
        .filter_map(|(index, (column, target))| Some((&*column.name, (index, (*target)?))))
        .collect();
    let visit = |members: &Row, _| {
        for (name, value) in members.iter().filter(|(_, value)| !matches!(value, Json::Null)) {
            let Some(&(index, target)) = wanted.get(&**name) else { continue };
            let (value_bounds, mut printed) = (&mut stats[index].value_bounds, Counter::default());
            match value.value(values::Style::BOTH[0]) {
                _ if target.is_text() => value.print_as_text(&mut printed),
                Some(value) => value.with_scalar(target, |scalar| value_bounds.observe(scalar, target)),
                None => value.print(target, &mut printed),
            }
            *value_bounds = value_bounds.union(ValueBounds {
                bytes: printed.bytes,
                chars: if target.is_text() { printed.chars } else { 0 },
                has_large_integer: target.is_nested(),
                ..ValueBounds::default()
            });
        }
        Ok(())
    };
    for_each_row(input, visit).map(drop)
}
