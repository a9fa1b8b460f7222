//! Splits text into records and fields.
//!
//! The csv crate lets a quote that is never closed swallow the rest of the file, and does not say whether an
//! empty field was quoted. The first would lose rows, and the second tells NULL from empty text.

use std::borrow::Cow;

use schema_profile_core::error::Result;
use schema_profile_core::model::MAX_COLUMNS;

use super::Input;
use super::decode::Decoded;

#[derive(Clone, Copy, Debug)]
pub(super) struct Marks {
    pub delimiter: u8,
    pub quote: Option<u8>,
}

#[derive(Clone, Debug)]
pub(crate) struct Field<'a> {
    pub text: Cow<'a, str>,
    pub is_quoted: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub(super) enum Stop {
    /// The record may go on in text that has not been read yet.
    Incomplete,
    Malformed(&'static str),
}

/// Reads the record at the start of `text` into `fields`, and gives its length with its line break.
#[inline]
pub(super) fn split<'a>(
    text: &'a str,
    is_last: bool,
    marks: Marks,
    fields: &mut Vec<Field<'a>>,
) -> std::result::Result<usize, Stop> {
    let bytes = text.as_bytes();
    let ends_field = |byte: u8| byte == marks.delimiter || byte == b'\n' || byte == b'\r';
    let skip_blanks =
        |from: usize| from + bytes[from..].iter().take_while(|byte| **byte == b' ' && marks.delimiter != b' ').count();
    fields.clear();
    let mut start = 0;
    loop {
        let opening = skip_blanks(start);
        let end = match marks.quote.filter(|quote| bytes.get(opening) == Some(quote)) {
            Some(quote) => {
                let (field, after) = quoted(text, opening + 1, quote).ok_or(if is_last {
                    Stop::Malformed("a quote is never closed")
                } else {
                    Stop::Incomplete
                })?;
                fields.push(field);
                skip_blanks(after)
            }
            None => {
                let end = bytes[start..]
                    .iter()
                    .position(|byte| ends_field(*byte))
                    .map_or(bytes.len(), |length| start + length);
                fields.push(Field { text: Cow::Borrowed(&text[start..end]), is_quoted: false });
                end
            }
        };
        match bytes[end..] {
            [] | [b'\r'] if !is_last => return Err(Stop::Incomplete),
            [] => return Ok(end),
            [b'\r', b'\n', ..] => return Ok(end + 2),
            [b'\r' | b'\n', ..] => return Ok(end + 1),
            [byte, ..] if byte != marks.delimiter => return Err(Stop::Malformed("text follows a closing quote")),
            _ if fields.len() >= MAX_COLUMNS => return Err(Stop::Malformed("it has more than 100000 fields")),
            _ => start = end + 1,
        }
    }
}

/// The field whose text begins at `start`, and the position after its closing quote.
fn quoted(text: &str, start: usize, quote: u8) -> Option<(Field<'_>, usize)> {
    let (bytes, mut end, mut has_quotes) = (text.as_bytes(), start, false);
    loop {
        end += memchr::memchr(quote, &bytes[end..])?;
        if bytes.get(end + 1) != Some(&quote) {
            break;
        }
        (end, has_quotes) = (end + 2, true);
    }
    let (inside, mark) = (&text[start..end], &text[end..=end]);
    let text = if has_quotes { Cow::Owned(inside.replace(&mark.repeat(2), mark)) } else { Cow::Borrowed(inside) };
    Some((Field { text, is_quoted: true }, end + 1))
}

/// A file's text, a buffer at a time.
pub(super) struct Buffered<'a> {
    pub decoded: Decoded<'a>,
    pub text: String,
    pub is_last: bool,
    /// The line on which `text` begins.
    pub line: u64,
}

impl<'a> Buffered<'a> {
    pub fn open(input: &Input<'a>) -> Result<Self> {
        let mut buffered = Self { decoded: input.open()?, text: String::new(), is_last: false, line: 1 };
        buffered.advance(input, 0)?;
        Ok(buffered)
    }

    /// Drops what is `consumed`, and reads at least as much again as is left, so that a long record takes linear time.
    pub fn advance(&mut self, input: &Input, consumed: usize) -> Result<()> {
        self.text.drain(..consumed);
        if self.text.len() > input.max_record_bytes {
            return Err(input.too_long(self.line));
        }
        let wanted = (2 * self.text.len()).min(input.max_record_bytes);
        // Until a line ends there is nothing to look at.
        let mut has_break = false;
        while !self.is_last && self.text.len() <= if has_break { wanted } else { input.max_record_bytes } {
            let start = self.text.len();
            self.is_last = !self.decoded.append_to(&mut self.text)?;
            has_break = has_break || memchr::memchr2(b'\n', b'\r', &self.text.as_bytes()[start..]).is_some();
        }
        if !has_break && self.text.len() > input.max_record_bytes {
            return Err(input.too_long(self.line));
        }
        Ok(())
    }

    /// Calls `visit` with each record that is left, and the line on which it begins.
    pub fn for_each_record(
        mut self,
        input: &Input,
        marks: Marks,
        mut visit: impl FnMut(&mut [Field], u64) -> Result<()>,
    ) -> Result<()> {
        loop {
            let (mut rest, mut fields) = (&self.text[..], Vec::new());
            while !rest.is_empty() {
                input.job.control.check()?;
                let length = match split(rest, self.is_last, marks, &mut fields) {
                    Ok(length) => length,
                    Err(Stop::Incomplete) => break,
                    Err(Stop::Malformed(reason)) => {
                        return Err(input.malformed(self.line, reason, "Double each quote inside a quoted field, or set option \"quote\" to \"\" if the file has no quoting."));
                    }
                };
                let breaks = fields
                    .iter()
                    .filter(|field| field.is_quoted)
                    .map(|field| field.text.matches('\n').count() as u64)
                    .sum::<u64>();
                visit(&mut fields, self.line)?;
                self.line += 1 + breaks;
                rest = &rest[length..];
            }
            if self.is_last {
                return Ok(());
            }
            self.advance(input, self.text.len() - rest.len())?;
        }
    }
}
