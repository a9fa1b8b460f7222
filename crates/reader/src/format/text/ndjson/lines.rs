//! The objects in a chunk of NDJSON or JSON, and the errors for records that hold none.

use schema_profile_core::error::{Code, Error};
use schema_profile_core::model::MAX_NESTING;
use schema_profile_core::source::FileFormat;
use schema_profile_core::text::json::{Flaw, Invalid, Scanner, Token, ensure_distinct, syntax_error};

use crate::format::text::chunks::{Chunk, count_lines, last_line_end};
use crate::format::text::notes::{Notes, Suspicion};
use crate::format::text::{Input, json};

const ONE_A_LINE: &str =
    "Each line must be one JSON object. For an array, or for objects over several lines, use the format \"json\".";
const ONLY_OBJECTS: &str = "Each element of the array must be an object. Option \"max_rejects\" skips the others.";
const STRICT_JSON: &str = "JSON has no NaN, Infinity, single quotes or trailing commas. \
    Write the row again, or set option \"max_rejects\" to skip it.";

/// Why a line was not read to its end.
pub(crate) enum Stop {
    Flaw(Flaw),
    Failed(Error),
}

impl<T: Into<Flaw>> From<T> for Stop {
    fn from(flaw: T) -> Self {
        Self::Flaw(flaw.into())
    }
}

/// For `Chunks::for_each`.
pub(crate) fn last_end(input: &Input) -> fn(&[u8]) -> Option<usize> {
    if is_json(input) { json::last_end } else { last_line_end }
}

fn is_json(input: &Input) -> bool {
    input.job.format == FileFormat::Json
}

/// Calls `visit` with a scanner that has passed an object's opening brace, for it to take the members, and with the
/// object's line and offset.
pub(crate) fn for_each_object<'a>(
    input: &Input,
    chunk: Chunk<'a>,
    notes: &mut Notes,
    mut visit: impl FnMut(&mut Scanner<'a>, u64, usize) -> Result<(), Stop>,
) -> Result<(), Error> {
    let max_rejects = input.options().max_rejects;
    let records: &mut dyn Iterator<Item = (&str, u64)> = match is_json(input) {
        true => &mut json::split(chunk.text, chunk.line),
        false => &mut split(chunk.text).zip(chunk.line..),
    };
    for (text, line) in records {
        // RFC 7464 starts each line with a separator, and joined files keep their marks.
        let text = text.trim_matches([' ', '\t', '\u{1E}', '\u{1A}', '\u{FEFF}']);
        if text.is_empty() {
            continue;
        }
        input.job.control.check()?;
        // `visit` cannot take back half a line, so one that may be skipped is checked first.
        if max_rejects > 0
            && let Err(error) = read(input, text, line, |scanner| Ok(check_members(scanner)?))
            && error.code == Code::BadFile
        {
            notes.rejects.add(input, error, text)?;
            continue;
        }
        notes.rejects.pass(input.job);
        let offset = chunk.offset as usize + (text.as_ptr().addr() - chunk.text.as_ptr().addr());
        if read(input, text, line, |scanner| visit(scanner, line, offset))?.has_half_surrogate {
            notes.warnings.entry(Suspicion::HalfSurrogate).or_insert_with(|| half_surrogate(input, line));
        }
    }
    Ok(())
}

fn split(mut text: &str) -> impl Iterator<Item = &str> {
    std::iter::from_fn(move || {
        let end = memchr::memchr2(b'\n', b'\r', text.as_bytes()).or((!text.is_empty()).then_some(text.len()))?;
        let (line, rest) = text.split_at(end);
        text = rest.strip_prefix("\r\n").or(rest.get(1..)).unwrap_or_default();
        Some(line)
    })
}

#[inline]
fn read<'a>(
    input: &Input,
    text: &'a str,
    line: u64,
    members: impl FnOnce(&mut Scanner<'a>) -> Result<(), Stop>,
) -> Result<Scanner<'a>, Error> {
    let start = Scanner::new(text, input.max_record_bytes / 32);
    let mut scanner = start.clone();
    let read = match scanner.token() {
        Ok(Token::Object) => members(&mut scanner).and_then(|()| Ok(scanner.end()?)),
        _ => {
            let hint = if is_json(input) { ONLY_OBJECTS } else { ONE_A_LINE };
            Err(Stop::Failed(input.malformed(line, "it is not a JSON object", hint)))
        }
    };
    let Err(stop) = read else { return Ok(scanner) };
    // Of a line's faults, one in its syntax is told first.
    let mut whole = start;
    Err(match (whole.value().and_then(|_| whole.end()), stop) {
        (Err(invalid), _) => {
            explain(input, invalid.into(), text, line + count_lines(&text.as_bytes()[..whole.position()]))
        }
        (_, Stop::Failed(error)) => error,
        (_, Stop::Flaw(flaw)) => explain(input, flaw, text, line + count_lines(&text.as_bytes()[..scanner.position()])),
    })
}

pub(crate) fn explain(input: &Input, flaw: Flaw, text: &str, line: u64) -> Error {
    match flaw {
        Flaw::Invalid(Invalid::Syntax) => {
            let is_one_object = text.trim_start().starts_with('{') && text.trim_end().ends_with('}');
            let hint = if is_json(input) || (is_one_object && !text.contains("}{")) { STRICT_JSON } else { ONE_A_LINE };
            input.malformed(line, &format!("invalid JSON: {}", syntax_error(text)), hint)
        }
        Flaw::Invalid(Invalid::TooManyValues) => input.too_long(line),
        Flaw::Invalid(Invalid::TooDeep) => {
            explain(input, Flaw::PastLimit(MAX_NESTING, "levels of nesting"), text, line)
        }
        // The keys of a map are values.
        Flaw::RepeatedKey(key) => Error::quoting(Code::BadFile, &key, |key| {
            let key = if key.starts_with('"') { format!("key {key}") } else { "a key".to_owned() };
            input.malformed(line, &format!("{key} occurs twice in one object"), "").message.clone()
        })
        .with_hint("Keep one of the two."),
        Flaw::PastLimit(most, what) => {
            Error::new(Code::Limit, format!("file \"{}\" has more than {most} {what} by line {line}", input.path()))
                .with_hint("This limit is fixed. Write the data in a simpler shape.")
        }
    }
}

fn check_members(scanner: &mut Scanner) -> Result<(), Flaw> {
    let mut keys = Vec::new();
    scanner.members(|scanner, key| {
        keys.push(key.text());
        check_value(scanner)
    })?;
    ensure_distinct(&mut keys)
}

fn check_value(scanner: &mut Scanner) -> Result<(), Flaw> {
    match scanner.token()? {
        Token::Object => check_members(scanner),
        Token::Array => scanner.elements(check_value),
        _ => Ok(()),
    }
}

fn half_surrogate(input: &Input, line: u64) -> Error {
    Error::new(Code::BadFile, format!("file \"{}\" has half a surrogate pair in a string at line {line}", input.path()))
        .with_detail("Each such \\u escape is read as U+FFFD, the replacement character.")
        .with_hint("The writer probably cut a string inside a character, such as an emoji.")
}
