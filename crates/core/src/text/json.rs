//! Reads JSON a token at a time, and keeps nothing of what it has passed.
//!
//! The scanner is ours because numbers must stay as written and half a surrogate pair must be readable. serde_json's
//! visitors round numbers, and it and jiter refuse such a string. serde_json still puts a syntax error into words.

use std::borrow::Cow;

use serde::de::{Deserializer, IgnoredAny};

use crate::model::MAX_NESTING;
use crate::model::scalar::{Output, print_json_string};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Invalid {
    Syntax,
    TooDeep,
    TooManyValues,
}

/// Why a value was not read to its end.
#[derive(Debug)]
pub enum Flaw {
    Invalid(Invalid),
    RepeatedKey(Box<str>),
    /// The limit, and what it counts.
    PastLimit(usize, &'static str),
}

impl From<Invalid> for Flaw {
    fn from(invalid: Invalid) -> Self {
        Self::Invalid(invalid)
    }
}

/// Leaves the keys sorted.
pub fn ensure_distinct(keys: &mut [Cow<str>]) -> Result<(), Flaw> {
    keys.sort_unstable();
    keys.windows(2).find(|pair| pair[0] == pair[1]).map_or(Ok(()), |pair| Err(Flaw::RepeatedKey((*pair[0]).into())))
}

/// A scalar, or the opening of an array or an object.
#[derive(Clone, Copy, Debug)]
pub enum Token<'a> {
    Null,
    Boolean(bool),
    Number(&'a str),
    String(Quoted<'a>),
    Array,
    Object,
}

/// What stands between a string's quotes.
#[derive(Clone, Copy, Debug)]
pub struct Quoted<'a> {
    written: &'a str,
    has_escapes: bool,
}

impl<'a> Quoted<'a> {
    /// With U+FFFD for half a surrogate pair.
    #[inline]
    pub fn text(self) -> Cow<'a, str> {
        if self.has_escapes { Cow::Owned(self.unescape()) } else { Cow::Borrowed(self.written) }
    }

    fn unescape(self) -> String {
        let (mut text, mut rest) = (String::with_capacity(self.written.len()), self.written);
        while let Some((plain, escaped)) = rest.split_once('\\') {
            let (character, length) = escape(escaped.as_bytes()).expect("the scanner has checked each escape");
            text.push_str(plain);
            text.push(character.unwrap_or(char::REPLACEMENT_CHARACTER));
            rest = &escaped[length..];
        }
        text + rest
    }

    #[inline]
    pub fn print(self, out: &mut impl Output) {
        if self.has_escapes {
            return print_json_string(self.unescape().as_bytes(), out);
        }
        out.put(b"\"");
        out.put(self.written.as_bytes());
        out.put(b"\"");
    }
}

/// What follows a backslash: its character, unless it is half a surrogate pair, and its length.
fn escape(bytes: &[u8]) -> Option<(Option<char>, usize)> {
    let unit = |at: usize| {
        let digit = |unit: u16, byte: &u8| Some(unit << 4 | char::from(*byte).to_digit(16)? as u16);
        bytes.get(at..at + 4)?.iter().try_fold(0, digit)
    };
    let character = match *bytes.first()? {
        b'u' => {
            let second = bytes.get(5..7).filter(|mark| mark == b"\\u").and_then(|_| unit(7));
            let character = char::decode_utf16(std::iter::once(unit(1)?).chain(second)).next()?.ok();
            return Some((character, if character > Some('\u{FFFF}') { 11 } else { 5 }));
        }
        b'b' => '\u{8}',
        b'f' => '\u{C}',
        b'n' => '\n',
        b'r' => '\r',
        b't' => '\t',
        mark @ (b'"' | b'\\' | b'/') => mark.into(),
        _ => return None,
    };
    Some((Some(character), 1))
}

/// The position of the first quote, backslash or control character, found eight bytes at a time.
#[inline]
fn find_special(bytes: &[u8], mut at: usize) -> Option<usize> {
    const ONES: u64 = u64::from_ne_bytes([1; 8]);
    while let Some(word) = bytes[at..].first_chunk() {
        let word = u64::from_le_bytes(*word);
        let below = |word: u64, bound: u64| word.wrapping_sub(ONES * bound) & !word & (ONES << 7);
        let equal = |byte: u8| below(word ^ (ONES * u64::from(byte)), 1);
        match below(word, 0x20) | equal(b'"') | equal(b'\\') {
            0 => at += 8,
            found => return Some(at + found.trailing_zeros() as usize / 8),
        }
    }
    bytes[at..].iter().position(|byte| matches!(byte, ..0x20 | b'"' | b'\\')).map(|length| at + length)
}

#[derive(Clone)]
pub struct Scanner<'a> {
    text: &'a str,
    at: usize,
    depth: usize,
    values_left: usize,
    /// How many blanks and escapes it has passed. Text without any is as `print` would give it.
    irregular: usize,
    pub has_half_surrogate: bool,
}

impl<'a> Scanner<'a> {
    /// `max_values` is for callers that keep something for each value, which takes more memory than its text.
    pub fn new(text: &'a str, max_values: usize) -> Self {
        Self { text, at: 0, depth: 0, values_left: max_values, irregular: 0, has_half_surrogate: false }
    }

    pub fn position(&self) -> usize {
        self.at
    }

    /// The next byte that is not a blank.
    #[inline]
    fn peek(&mut self) -> Option<u8> {
        loop {
            match *self.text.as_bytes().get(self.at)? {
                b' ' | b'\t' | b'\n' | b'\r' => (self.at, self.irregular) = (self.at + 1, self.irregular + 1),
                byte => return Some(byte),
            }
        }
    }

    #[inline]
    fn eat(&mut self, mark: u8) -> bool {
        let is_next = self.text.as_bytes().get(self.at) == Some(&mark) || self.peek() == Some(mark);
        self.at += usize::from(is_next);
        is_next
    }

    #[inline]
    fn expect(&mut self, mark: u8) -> Result<(), Invalid> {
        if self.eat(mark) { Ok(()) } else { Err(Invalid::Syntax) }
    }

    /// After `Array` or `Object`, the caller goes on with `elements`, `members` or `print`.
    #[inline(always)]
    pub fn token(&mut self) -> Result<Token<'a>, Invalid> {
        let first = self.peek().ok_or(Invalid::Syntax)?;
        let mut word = |word: &str, token| {
            let is_next = self.text.as_bytes()[self.at..].starts_with(word.as_bytes());
            self.at += if is_next { word.len() } else { 0 };
            is_next.then_some(token).ok_or(Invalid::Syntax)
        };
        match first {
            b'"' => self.string().map(Token::String),
            b'{' => word("{", Token::Object),
            b'[' => word("[", Token::Array),
            b'n' => word("null", Token::Null),
            b't' => word("true", Token::Boolean(true)),
            b'f' => word("false", Token::Boolean(false)),
            _ => self.number().map(Token::Number).ok_or(Invalid::Syntax),
        }
    }

    #[inline(always)]
    fn string(&mut self) -> Result<Quoted<'a>, Invalid> {
        self.expect(b'"')?;
        let (bytes, start, mut has_escapes) = (self.text.as_bytes(), self.at, false);
        loop {
            let at = find_special(bytes, self.at).ok_or(Invalid::Syntax)?;
            self.at = at + 1;
            match bytes[at] {
                b'"' => return Ok(Quoted { written: &self.text[start..at], has_escapes }),
                b'\\' => {
                    let (character, length) = escape(&bytes[self.at..]).ok_or(Invalid::Syntax)?;
                    (self.at, self.irregular, has_escapes) = (self.at + length, self.irregular + 1, true);
                    self.has_half_surrogate |= character.is_none();
                }
                _ => return Err(Invalid::Syntax),
            }
        }
    }

    #[inline]
    fn number(&mut self) -> Option<&'a str> {
        let (bytes, start) = (self.text.as_bytes(), self.at);
        let after_digits = |from: usize| {
            Some(from + bytes[from..].iter().take_while(|byte| byte.is_ascii_digit()).count()).filter(|end| *end > from)
        };
        let whole = start + usize::from(bytes[start] == b'-');
        let mut end = after_digits(whole).filter(|end| bytes[whole] != b'0' || *end == whole + 1)?;
        if bytes.get(end) == Some(&b'.') {
            end = after_digits(end + 1)?;
        }
        if let Some(b'e' | b'E') = bytes.get(end) {
            end = after_digits(end + 1 + usize::from(matches!(bytes.get(end + 1), Some(b'+' | b'-'))))?;
        }
        self.at = end;
        Some(&self.text[start..end])
    }

    #[inline(always)]
    fn parts<E: From<Invalid>>(
        &mut self,
        closing: u8,
        mut read: impl FnMut(&mut Self) -> Result<(), E>,
    ) -> Result<(), E> {
        if self.eat(closing) {
            return Ok(());
        }
        if self.depth == MAX_NESTING {
            return Err(Invalid::TooDeep.into());
        }
        self.depth += 1;
        loop {
            self.values_left = self.values_left.checked_sub(1).ok_or(Invalid::TooManyValues)?;
            read(self)?;
            if !self.eat(b',') {
                self.depth -= 1;
                return Ok(self.expect(closing)?);
            }
        }
    }

    /// `read` takes one whole value each time.
    #[inline(always)]
    pub fn elements<E: From<Invalid>>(&mut self, read: impl FnMut(&mut Self) -> Result<(), E>) -> Result<(), E> {
        self.parts(b']', read)
    }

    /// `read` is given a key, and takes its whole value.
    #[inline(always)]
    pub fn members<E: From<Invalid>>(
        &mut self,
        mut read: impl FnMut(&mut Self, Quoted<'a>) -> Result<(), E>,
    ) -> Result<(), E> {
        self.parts(b'}', |scanner| {
            let key = scanner.string()?;
            scanner.expect(b':')?;
            read(scanner, key)
        })
    }

    /// Checks that nothing follows the value.
    pub fn end(&mut self) -> Result<(), Invalid> {
        self.peek().map_or(Ok(()), |_| Err(Invalid::Syntax))
    }

    /// Passes the next value, and gives it as written.
    #[inline]
    pub fn value(&mut self) -> Result<&'a str, Invalid> {
        self.peek();
        let start = self.at;
        if let opening @ (Token::Array | Token::Object) = self.token()? {
            self.skip(opening)?;
        }
        Ok(&self.text[start..self.at])
    }

    /// Passes the rest of the value that begins with `token`.
    fn skip(&mut self, token: Token) -> Result<(), Invalid> {
        match token {
            Token::Array => self.elements(|scanner| scanner.value().map(drop)),
            Token::Object => self.members(|scanner, _| scanner.value().map(drop)),
            _ => Ok(()),
        }
    }

    /// The same, and prints the value as compact JSON.
    pub fn print(&mut self, token: Token, out: &mut impl Output) -> Result<(), Invalid> {
        if let Token::Array | Token::Object = token {
            let mut ahead = self.clone();
            ahead.skip(token)?;
            if ahead.irregular == self.irregular {
                out.put(&self.text.as_bytes()[self.at - 1..ahead.at]);
                *self = ahead;
                return Ok(());
            }
        }
        self.print_tokens(token, out)
    }

    fn print_tokens(&mut self, token: Token, out: &mut impl Output) -> Result<(), Invalid> {
        let mut separator: &[u8] = b"";
        let mut print_part = |scanner: &mut Self, key: Option<Quoted>, out: &mut _| {
            Output::put(out, std::mem::replace(&mut separator, b","));
            if let Some(key) = key {
                key.print(out);
                Output::put(out, b":");
            }
            let token = scanner.token()?;
            scanner.print_tokens(token, out)
        };
        match token {
            Token::Null => out.put(b"null"),
            Token::Boolean(value) => out.put(if value { b"true" } else { b"false" }),
            Token::Number(text) => out.put(text.as_bytes()),
            Token::String(text) => text.print(out),
            Token::Array => {
                out.put(b"[");
                self.elements(|scanner| print_part(scanner, None, out))?;
                out.put(b"]");
            }
            Token::Object => {
                out.put(b"{");
                self.members(|scanner, key| print_part(scanner, Some(key), out))?;
                out.put(b"}");
            }
        }
        Ok(())
    }
}

/// What is wrong with text for which the scanner gave `Invalid::Syntax`.
pub fn syntax_error(text: &str) -> String {
    let mut reader = serde_json::Deserializer::from_str(text);
    let read = if text.starts_with('{') {
        reader.deserialize_map(IgnoredAny)
    } else {
        reader.deserialize_ignored_any(IgnoredAny)
    };
    let reason = read.and_then(|_| reader.end()).err().map(|cause| cause.to_string()).unwrap_or_default();
    reason.split(" at line ").next().unwrap_or_default().to_owned()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn compact(text: &str) -> Result<String, Invalid> {
        let (mut scanner, mut out) = (Scanner::new(text, usize::MAX), Vec::new());
        let token = scanner.token()?;
        scanner.print(token, &mut out)?;
        scanner.end().map(|()| String::from_utf8(out).unwrap())
    }

    #[test]
    fn any_change_of_one_character_is_judged_as_serde_json_judges_it() {
        let text =
            r#"{"a": [-10.5e+3, 0, true, false, null, {}, []], "long é key\n": "\u00e9\ud83d\ude00\/ and so on"}"#;
        let parsed = |text: &str| serde_json::from_str::<serde_json::Value>(text).ok();
        for (at, old) in text.char_indices() {
            for new in ('\0'..='\u{7F}').chain(['é']).map(String::from).chain([String::new()]) {
                for rest in [at, at + old.len_utf8(), text.len()] {
                    let changed = format!("{}{new}{}", &text[..at], &text[rest..]);
                    let printed = compact(&changed);
                    assert_eq!(printed.is_ok(), serde_json::from_str::<IgnoredAny>(&changed).is_ok(), "{changed}");
                    match printed {
                        Ok(printed) => assert!(parsed(&changed).is_none_or(|value| Some(value) == parsed(&printed))),
                        Err(_) => assert_ne!(syntax_error(&changed), "", "{changed}"),
                    }
                }
            }
        }
    }

    #[test]
    fn half_a_surrogate_pair_is_replaced() {
        let text = r#"["a\ud83d", "\ude00\ud83d\ud83d\ude00", "\ud83d\u0041\ud83d\n"]"#;
        assert_eq!(compact(text).unwrap(), r#"["a�","��😀","�A�\n"]"#);
    }
}
