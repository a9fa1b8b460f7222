//! Finds where the fields and records of CSV begin and end.
//!
//! It is ours because the csv and simd-csv crates take a delimiter of one byte, read no COPY text, and let a quote
//! that is never closed swallow the rest of the file.

use std::ops::Range;

use super::chunks::last_line_end;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Marks {
    /// Never empty.
    pub delimiter: String,
    pub quote: Option<u8>,
    /// With a quote it counts only inside quotes, as Spark writes it. Without, everywhere, as in COPY text.
    pub escape: Option<u8>,
}

/// A field as it is written, without its quotes.
pub(super) struct Span {
    pub range: Range<usize>,
    pub is_quoted: bool,
    /// It holds a doubled quote or the escape.
    pub has_escapes: bool,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Stop {
    /// The record may go on in text that has not been read yet.
    Incomplete,
    /// Reading can `resume` after the line on which the bad quote opens, so that it takes no other rows with it.
    Malformed { reason: &'static str, resume: usize },
}

pub(super) struct Splitter<'a> {
    bytes: &'a [u8],
    is_last: bool,
    delimiter: &'a [u8],
    quote: Option<u8>,
    escape: Option<u8>,
    /// A bit for each of the 64 bytes from `block` on that may be a mark or a line break.
    bits: u64,
    block: usize,
    /// Whether a field has held a line break, since this was last cleared.
    pub has_breaks: bool,
}

impl Marks {
    pub fn is_copy_text(&self) -> bool {
        self.quote.is_none() && self.escape.is_some()
    }

    /// Where the last whole record ends, in bytes that begin with a record. Lines without a quote are not split.
    pub fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        let (mut splitter, mut whole) = (Splitter::new(bytes, false, self), 0);
        let line_start = |whole: usize, at: usize| whole + last_line_end(&bytes[whole..at]).unwrap_or(0);
        let end = loop {
            let found = self.quote.or(self.escape).and_then(|mark| memchr::memchr(mark, &bytes[whole..]));
            let Some(mark) = found.map(|offset| whole + offset) else { break line_start(whole, bytes.len()) };
            let begins_field = matches!(splitter.delimiter, [only] if bytes[whole..mark].last() == Some(only));
            match splitter.record(if begins_field { mark } else { line_start(whole, mark) }, drop) {
                Ok(end) | Err(Stop::Malformed { resume: end, .. }) => whole = end,
                Err(Stop::Incomplete) => break line_start(whole, mark),
            }
        };
        (end > 0).then_some(end)
    }
}

/// The position after the line that holds `from`. `None` if it does not end.
pub(super) fn line_end(bytes: &[u8], from: usize) -> Option<usize> {
    let end = from + memchr::memchr2(b'\n', b'\r', &bytes[from..])?;
    Some(end + if bytes[end..].starts_with(b"\r\n") { 2 } else { 1 })
}

impl<'a> Splitter<'a> {
    pub fn new(bytes: &'a [u8], is_last: bool, marks: &'a Marks) -> Self {
        let (delimiter, quote, escape) = (marks.delimiter.as_bytes(), marks.quote, marks.escape);
        let mut splitter = Self { bytes, is_last, delimiter, quote, escape, bits: 0, block: 0, has_breaks: false };
        splitter.load(0);
        splitter
    }

    /// Gives each field of the record at `start` to `visit`, and then the position after its line break.
    #[inline]
    pub fn record(&mut self, mut start: usize, mut visit: impl FnMut(Span)) -> Result<usize, Stop> {
        loop {
            let mut end = self.next_mark(start);
            let is_plain = matches!(self.delimiter, [only] if self.bytes.get(end) == Some(only));
            let mut span = Span { range: start..end, is_quoted: false, has_escapes: false };
            if !is_plain {
                (span, end) = self.field(start, end)?;
            }
            visit(span);
            if !is_plain {
                match self.bytes[end..] {
                    [] | [b'\r'] if !self.is_last => return Err(Stop::Incomplete),
                    [] => return Ok(end),
                    [b'\r', b'\n', ..] => return Ok(end + 2),
                    [b'\r' | b'\n', ..] => return Ok(end + 1),
                    _ => {}
                }
            }
            start = end + self.delimiter.len();
        }
    }

    /// The field at `start`, whose first mark is at `end`, and the position of what ends it.
    #[inline]
    fn field(&mut self, start: usize, mut end: usize) -> Result<(Span, usize), Stop> {
        let mut has_escapes = false;
        while !self.ends_field(end) {
            let byte = Some(self.bytes[end]);
            if byte == self.quote && self.bytes[start..end].iter().rev().all(|byte| *byte == b' ') {
                return self.quoted(end);
            }
            if byte == self.escape && self.quote.is_none() {
                (end, has_escapes) = (end + 1, true);
                self.has_breaks |= matches!(self.bytes.get(end), Some(b'\n' | b'\r'));
                end += usize::from(self.bytes[end..].starts_with(b"\r\n"));
            }
            end = self.next_mark(end + 1);
        }
        Ok((Span { range: start..end, is_quoted: false, has_escapes }, end))
    }

    fn quoted(&mut self, opening: usize) -> Result<(Span, usize), Stop> {
        let (mut closing, mut has_escapes) = (opening, false);
        loop {
            closing = self.next_mark(closing + 1);
            let (byte, next) = (self.bytes.get(closing).copied(), self.bytes.get(closing + 1).copied());
            match byte {
                None if self.is_last => return Err(self.malformed(opening, "a quote is never closed")),
                None => return Err(Stop::Incomplete),
                Some(b'\n' | b'\r') => self.has_breaks = true,
                _ if byte == self.quote && next != self.quote => break,
                _ if byte == self.quote || (byte == self.escape && (next == self.quote || next == self.escape)) => {
                    (closing, has_escapes) = (closing + 1, true);
                }
                _ => {}
            }
        }
        let mut end = closing + 1;
        while !self.ends_field(end) {
            if self.bytes[end] != b' ' {
                let is_cut = !self.is_last && self.delimiter.starts_with(&self.bytes[end..]);
                return Err(if is_cut {
                    Stop::Incomplete
                } else {
                    self.malformed(opening, "text follows a closing quote")
                });
            }
            end += 1;
        }
        Ok((Span { range: opening + 1..closing, is_quoted: true, has_escapes }, end))
    }

    #[inline]
    fn ends_field(&self, at: usize) -> bool {
        match self.bytes[at..] {
            [] | [b'\n' | b'\r', ..] => true,
            [first, ..] => {
                first == self.delimiter[0]
                    && (self.delimiter.len() == 1 || self.bytes[at..].starts_with(self.delimiter))
            }
        }
    }

    #[cold]
    fn malformed(&self, opening: usize, reason: &'static str) -> Stop {
        let resume = line_end(self.bytes, opening).or(self.is_last.then_some(self.bytes.len()));
        resume.map_or(Stop::Incomplete, |resume| Stop::Malformed { reason, resume })
    }

    /// The first byte from `from` on that may be a mark or a line break, or else the end.
    #[inline]
    fn next_mark(&mut self, mut from: usize) -> usize {
        loop {
            let offset = from.wrapping_sub(self.block);
            if offset < 64 {
                let ahead = self.bits >> offset;
                if ahead != 0 {
                    return from + ahead.trailing_zeros() as usize;
                }
                from = self.block + 64;
            }
            if from >= self.bytes.len() {
                return self.bytes.len();
            }
            self.load(from);
        }
    }

    /// Compares 64 bytes without a branch, which the compiler turns into vector instructions.
    fn load(&mut self, from: usize) {
        let rest = &self.bytes[from..];
        let block = rest.first_chunk().copied().unwrap_or_else(|| {
            // No mark begins with a byte that UTF-8 never uses.
            let mut padded = [0xFF; 64];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        });
        let (first, quote, escape) = (self.delimiter[0], self.quote.unwrap_or(b'\n'), self.escape.unwrap_or(b'\n'));
        let mut flags = [0_u8; 64];
        for (flag, byte) in flags.iter_mut().zip(block) {
            *flag = u8::from((byte == first) | (byte == quote) | (byte == escape) | (byte == b'\n') | (byte == b'\r'));
        }
        // The product gathers the lowest bit of each of eight bytes in its top byte.
        let gather = |eight: &[u8; 8]| u64::from_le_bytes(*eight).wrapping_mul(0x0102_0408_1020_4080) >> 56;
        self.bits = flags.as_chunks().0.iter().rev().fold(0, |bits, eight| bits << 8 | gather(eight));
        self.block = from;
    }
}

#[cfg(test)]
mod tests {
    use rand::prelude::*;

    use super::*;

    /// Where each record ends, and the fields of those that parse.
    fn split(bytes: &[u8], marks: &Marks) -> Vec<(usize, Option<Vec<Range<usize>>>)> {
        let (mut splitter, mut records, mut at) = (Splitter::new(bytes, true, marks), Vec::new(), 0);
        while at < bytes.len() {
            let mut fields = Vec::new();
            let (end, fields) = match splitter.record(at, |span| fields.push(span.range)) {
                Ok(end) => (end, Some(fields)),
                Err(Stop::Malformed { resume, .. }) => (resume, None),
                Err(Stop::Incomplete) => panic!("no text follows"),
            };
            records.push((end, fields));
            at = end;
        }
        records
    }

    #[test]
    fn a_chunk_holds_the_records_that_the_whole_text_has() {
        let mut random = StdRng::seed_from_u64(15);
        let pieces = ["|", "||", "\"", "\"", "\\", "\n", "\r\n", "\r", " ", "a", "some longer text"];
        let mut cuts = 0;
        for _ in 0..3000 {
            let marks = Marks {
                delimiter: ["|", "||", " |"][random.random_range(0..3)].to_owned(),
                quote: random.random_bool(0.7).then_some(b'"'),
                escape: random.random_bool(0.5).then_some(b'\\'),
            };
            let text: String = (0..60).map(|_| *pieces.choose(&mut random).unwrap()).collect();
            let held = &text.as_bytes()[..random.random_range(0..text.len())];
            let Some(end) = marks.last_end(held.strip_suffix(b"\r").unwrap_or(held)) else { continue };
            let (chunk, whole) = (split(&held[..end], &marks), split(text.as_bytes(), &marks));
            assert!(whole.starts_with(&chunk), "{text:?} at {end} with {marks:?}");
            cuts += 1;
        }
        assert!(cuts > 2000);
    }
}
