//! Format `json`: cuts an array of objects, or objects over several lines, into the records that NDJSON has as lines.

use schema_profile_core::error::{Error, Result};
use schema_profile_core::text::json::{Invalid, Scanner, syntax_error};

use super::Input;
use super::chunks::count_lines;

const SHAPES: &str = "The file must hold an array of objects, or objects one after another.";
const CUT: &str = "Look for a bracket or a quote that is never closed, and check that the export has finished.";

/// Follows the text as it is read, and blanks out the array's own brackets and commas. What is left are values between
/// blanks, so any thread can take any run of them.
#[derive(Default)]
pub(super) struct Frame {
    place: Place,
    /// How much of the text holds only whole values.
    pub whole: usize,
}

#[derive(Clone, Copy, Default, PartialEq)]
enum Place {
    #[default]
    Start,
    AfterObject,
    AfterBracket,
    AfterElement,
    AfterComma,
    AfterArray,
}

impl Frame {
    /// Goes on through `text`, which begins on `line`. `is_all` says that nothing follows it.
    pub fn advance(&mut self, input: &Input, text: &mut [u8], line: u64, is_all: bool) -> Result<()> {
        use Place::*;
        while let Some(&byte) = text.get(self.whole) {
            let at = self.whole;
            let (place, is_value) = match (self.place, byte) {
                // A line feed may be yet to come.
                (_, b'\r') if at + 1 == text.len() && !is_all => return Ok(()),
                (_, b' ' | b'\t' | b'\n' | b'\r') => {
                    self.whole += 1;
                    continue;
                }
                // RFC 7464's separator, the end of a file from DOS, and the byte order marks of joined files.
                (Start | AfterObject | AfterArray, 0x1E | 0x1A | 0xEF | 0xBB | 0xBF) => (self.place, false),
                (Start | AfterObject, b'{') => (AfterObject, true),
                (Start | AfterArray, b'[') => (AfterBracket, false),
                (AfterBracket | AfterElement, b']') => (AfterArray, false),
                (AfterElement, b',') => (AfterComma, false),
                (AfterBracket | AfterComma, _) if !matches!(byte, b',' | b']' | b'}') => (AfterElement, true),
                _ => return Err(input.malformed(line + count_lines(&text[..at]), self.place.expectation(), SHAPES)),
            };
            match is_value.then(|| value_end(&text[at..])) {
                None => (text[at], self.whole) = (b' ', at + 1),
                Some(Some(length)) => self.whole += length,
                Some(None) if is_all => return Err(unclosed(input, &text[at..], line + count_lines(&text[..at]))),
                Some(None) => return Ok(()),
            }
            self.place = place;
        }
        if is_all && matches!(self.place, AfterBracket | AfterElement | AfterComma) {
            let last = line + count_lines(text.strip_suffix(b"\n").unwrap_or(text));
            return Err(input.malformed(last, "it ends before its array is closed", CUT));
        }
        Ok(())
    }
}

impl Place {
    fn expectation(self) -> &'static str {
        match self {
            Self::Start => "it is not a JSON array or object",
            Self::AfterObject => "it is not a JSON object",
            Self::AfterBracket | Self::AfterComma => "invalid JSON: expected an object",
            Self::AfterElement => "invalid JSON: expected `,` or `]`",
            Self::AfterArray => "invalid JSON: text follows the array",
        }
    }
}

/// For a value that begins on `line` and takes in the rest of the file.
fn unclosed(input: &Input, rest: &[u8], line: u64) -> Error {
    let text = String::from_utf8_lossy(rest.trim_ascii_end());
    let mut scanner = Scanner::new(&text, usize::MAX);
    match scanner.value() {
        Err(Invalid::TooDeep) => super::ndjson::explain(input, Invalid::TooDeep.into(), &text, line),
        Ok(_) => input.malformed(line, "it ends before its array is closed", CUT),
        Err(_) => {
            let line = line + count_lines(&text.as_bytes()[..scanner.position()]);
            input.malformed(line, &format!("invalid JSON: {}", syntax_error(&text)), CUT)
        }
    }
}

/// The length of the value that `bytes` begin with, going only by its brackets and quotes. `None` if it goes on.
fn value_end(bytes: &[u8]) -> Option<usize> {
    if !matches!(bytes.first()?, b'{' | b'[' | b'"') {
        return bytes.iter().position(|byte| matches!(byte, b',' | b']' | b' ' | b'\t' | b'\n' | b'\r'));
    }
    let (mut at, mut depth) = (0, 0_usize);
    loop {
        match bytes.get(at)? {
            b'"' => loop {
                at += 1 + memchr::memchr2(b'"', b'\\', bytes.get(at + 1..)?)?;
                if bytes[at] == b'"' {
                    break;
                }
                at += 1;
            },
            b'{' | b'[' => depth += 1,
            b'}' | b']' => depth -= 1,
            _ => {}
        }
        at += 1;
        if depth == 0 {
            return Some(at);
        }
    }
}

/// Where the values lie in text that a `Frame` has passed. The last is left out if it is cut short.
fn ranges(bytes: &[u8]) -> impl Iterator<Item = std::ops::Range<usize>> {
    let mut end = 0;
    std::iter::from_fn(move || {
        let rest = bytes[end..].trim_ascii_start();
        let is_word = !matches!(rest.first()?, b'{' | b'[' | b'"');
        let start = bytes.len() - rest.len();
        end = start + value_end(rest).or(is_word.then_some(rest.len()))?;
        Some(start..end)
    })
}

pub(super) fn last_end(bytes: &[u8]) -> Option<usize> {
    ranges(bytes).last().map(|range| range.end)
}

/// The values of a chunk that begins on `line`, each with the line on which it begins.
pub(super) fn split(text: &str, mut line: u64) -> impl Iterator<Item = (&str, u64)> {
    let mut counted = 0;
    ranges(text.as_bytes()).map(move |range| {
        line += count_lines(&text.as_bytes()[std::mem::replace(&mut counted, range.start)..range.start]);
        (&text[range], line)
    })
}
