//! The records of a chunk of CSV, as the values that their fields stand for.

use std::ops::Range;

use schema_profile_core::model::MAX_COLUMNS;

use super::chunks::{Chunk, count_lines};
use super::splitter::{Marks, Span, Splitter, Stop};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Field<'a> {
    pub text: &'a str,
    /// Quotes or escapes mark it as text, so it is never NULL.
    pub is_quoted: bool,
}

impl Field<'_> {
    pub const NULL: Self = Self { text: "", is_quoted: false };

    #[inline]
    pub fn is_null(&self) -> bool {
        self.text.is_empty() && !self.is_quoted
    }
}

/// A record as it is written.
#[derive(Clone, Copy)]
pub(super) struct Record<'a> {
    /// With its line break.
    pub text: &'a str,
    pub line: u64,
    pub lines: u64,
    /// Why its fields mean nothing.
    pub fault: Option<&'static str>,
}

pub(super) struct Records<'a> {
    chunk: Chunk<'a>,
    marks: &'a Marks,
    splitter: Splitter<'a>,
    at: usize,
    fields: Vec<Field<'a>>,
    /// The fields that hold escapes, each with the place of its value in `unescaped`.
    escaped: Vec<(usize, Range<usize>)>,
    unescaped: Vec<u8>,
}

impl<'a> Records<'a> {
    pub fn new(chunk: Chunk<'a>, marks: &'a Marks) -> Self {
        let (splitter, (fields, escaped, unescaped)) =
            (Splitter::new(chunk.text.as_bytes(), true, marks), Default::default());
        Self { chunk, marks, splitter, at: 0, fields, escaped, unescaped }
    }

    /// Calls `visit` with the next record and its fields. `None` at the end.
    #[inline]
    pub fn next<T>(&mut self, visit: impl FnOnce(Record<'a>, &mut [Field]) -> T) -> Option<T> {
        let (text, start, line) = (self.chunk.text, self.at, self.chunk.line);
        if start == text.len() {
            return None;
        }
        self.fields.clear();
        self.escaped.clear();
        let is_copy_text = self.marks.is_copy_text();
        let split = self.splitter.record(start, |Span { range, is_quoted, has_escapes }| {
            if self.fields.len() > MAX_COLUMNS {
                return;
            }
            if has_escapes {
                self.escaped.push((self.fields.len(), 0..0));
            }
            // COPY text writes NULL as \N, so there an empty field is empty text.
            let is_quoted = is_quoted | (is_copy_text & range.is_empty());
            self.fields.push(Field { text: &text[range], is_quoted });
        });
        let (end, fault) = match split {
            Ok(end) if self.fields.len() > MAX_COLUMNS => (end, Some("it has more than 100000 fields")),
            Ok(end) => (end, None),
            Err(Stop::Malformed { reason, resume }) => (resume, Some(reason)),
            Err(Stop::Incomplete) => unreachable!("the splitter was told that no text follows"),
        };
        let text = &text[start..end];
        let has_breaks = std::mem::take(&mut self.splitter.has_breaks);
        let lines = if has_breaks { 1 + count_lines(text.trim_end_matches(['\n', '\r']).as_bytes()) } else { 1 };
        (self.at, self.chunk.line) = (end, line + if has_breaks { count_lines(text.as_bytes()) } else { 1 });

        let record = Record { text, line, lines, fault };
        if self.escaped.is_empty() {
            return Some(visit(record, &mut self.fields));
        }
        let mut values = self.fields.clone();
        let unescaped = unescape(&mut values, &mut self.escaped, &mut self.unescaped, self.marks);
        let fault = fault.or(unescaped.is_none().then_some("its escapes stand for bytes that are not UTF-8"));
        Some(visit(Record { fault, ..record }, &mut values))
    }
}

/// Puts the values of the `escaped` fields in `out`, and points the fields at them.
fn unescape<'a>(
    fields: &mut [Field<'a>],
    escaped: &mut [(usize, Range<usize>)],
    out: &'a mut Vec<u8>,
    marks: &Marks,
) -> Option<()> {
    out.clear();
    for (index, place) in &mut *escaped {
        let (start, written) = (out.len(), fields[*index].text.as_bytes());
        match (marks.quote, marks.escape) {
            (Some(quote), escape) => unescape_quoted(written, quote, escape.unwrap_or(quote), out),
            (None, Some(escape)) if written != [escape, b'N'] => unescape_copy_text(written, escape, out),
            (None, _) => {}
        }
        *place = start..out.len();
    }
    for (index, place) in escaped {
        let text = str::from_utf8(&out[place.clone()]).ok()?;
        fields[*index] = Field { text, is_quoted: !text.is_empty() };
    }
    Some(())
}

fn unescape_quoted(mut rest: &[u8], quote: u8, escape: u8, out: &mut Vec<u8>) {
    while let Some(at) = memchr::memchr2(quote, escape, rest) {
        let is_pair = rest.get(at + 1).is_some_and(|next| [quote, escape].contains(next));
        let kept = at + usize::from(is_pair);
        out.extend_from_slice(&rest[..at]);
        out.push(rest[kept]);
        rest = &rest[kept + 1..];
    }
    out.extend_from_slice(rest);
}

/// <https://www.postgresql.org/docs/current/sql-copy.html>, under "Text Format".
fn unescape_copy_text(mut rest: &[u8], escape: u8, out: &mut Vec<u8>) {
    let number = |digits: &[u8], most: usize, radix: u32| {
        let digits = digits.iter().take(most).map_while(|digit| char::from(*digit).to_digit(radix));
        digits.fold((0, 0), |(value, length), digit| (value * radix + digit, length + 1))
    };
    while let Some(at) = memchr::memchr(escape, rest) {
        out.extend_from_slice(&rest[..at]);
        rest = &rest[at + 1..];
        let (value, length) = match rest {
            [] => (escape.into(), 0),
            [b'0'..=b'7', ..] => number(rest, 3, 8),
            [b'x', digit, ..] if digit.is_ascii_hexdigit() => {
                let (value, length) = number(&rest[1..], 2, 16);
                (value, length + 1)
            }
            // The control characters from 8 to 13, in order.
            [letter, ..] => (memchr::memchr(*letter, b"btnvfr").map_or((*letter).into(), |at| 8 + at as u32), 1),
        };
        out.push(value as u8);
        rest = &rest[length..];
    }
    out.extend_from_slice(rest);
}
