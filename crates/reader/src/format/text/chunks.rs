//! A file's text in chunks of whole records, which all free threads work on.

use std::ops::ControlFlow;

use encoding_rs::{Encoding, UTF_8};
use schema_profile_core::error::{Error, Result};
use schema_profile_core::source::FileFormat;

use super::Input;
use super::decode::{self, Decoded};
use super::encoding::PIECE_BYTES;
use super::json::Frame;
use crate::runtime::ordered;

/// Whole records. Only a file's last chunk may end otherwise than `last_end` said.
#[derive(Clone, Copy)]
pub(crate) struct Chunk<'a> {
    pub text: &'a str,
    /// The line on which it begins, as `count_lines` counts them.
    pub line: u64,
    /// The bytes in the chunks before it. It orders chunks that are on one line.
    pub offset: u64,
}

/// An open file, and the text that has been read from it but not handed out.
pub(crate) struct Chunks<'a> {
    input: &'a Input<'a>,
    decoded: Decoded<'a>,
    /// Checked to be UTF-8 only by the thread that works on it.
    held: Vec<u8>,
    /// The line on which `held` begins.
    line: u64,
    /// Set once nothing more can be read. A failure waits until the text before it has been dealt with.
    end: Option<Result<()>>,
    peeked: usize,
    /// In format `json` it says where records end, in place of `last_end`.
    frame: Option<Frame>,
}

impl<'a> Chunks<'a> {
    pub fn open(input: &'a Input<'a>) -> Result<Self> {
        let frame = (input.job.format == FileFormat::Json).then(Frame::default);
        Ok(Self { input, frame, decoded: Decoded::open(input)?, held: Vec::new(), line: 1, end: None, peeked: 0 })
    }

    pub fn compression(&self) -> &'static str {
        self.decoded.bytes.compression
    }

    /// Known once the text has been peeked at.
    pub fn has_byte_order_mark(&self) -> bool {
        self.decoded.has_byte_order_mark
    }

    /// The start of the text, and whether that is all of it: 256 kB at first, and twice as much with each call.
    /// It is less where the file is damaged, and a call that can show nothing new gives the error.
    pub fn peek(&mut self) -> Result<(&str, bool)> {
        if self.peeked > self.input.max_record_bytes {
            return Err(self.input.too_long(self.line));
        }
        self.fill(self.peeked);
        let valid = Encoding::utf8_valid_up_to(&self.held);
        let is_all = valid == self.held.len() && matches!(self.end, Some(Ok(())));
        if valid <= std::mem::replace(&mut self.peeked, valid) && !is_all {
            let failure = self.end.clone().and_then(Result::err).filter(|_| valid + 4 > self.held.len());
            return Err(failure.unwrap_or_else(|| not_utf8(self.input, &self.held[..valid], self.line)));
        }
        Ok((str::from_utf8(&self.held[..valid]).expect("it is valid this far"), is_all))
    }

    /// Drops the first `bytes` of what `peek` showed, such as titles and a header. Their lines still count.
    pub fn skip(&mut self, bytes: usize) {
        self.line += count_lines(&self.held[..bytes]);
        self.held.drain(..bytes);
        self.peeked = 0;
    }

    /// Calls `work` with each chunk, on this thread and on those that the job has idle, and `take` with the results
    /// in the file's order, on this thread. It ends at the earliest error, or where `take` breaks.
    ///
    /// `last_end` is shown bytes that begin with a record, and says where the last whole record in them ends, after
    /// its line break. They never end inside a CRLF. Only one thread at a time can read and call it, so it must be fast.
    ///
    /// Each thread keeps a `W` from one chunk to the next, and these are handed back.
    pub fn for_each<W: Default + Send, T: Send>(
        mut self,
        last_end: impl Fn(&[u8]) -> Option<usize> + Sync,
        work: impl Fn(&mut W, Chunk) -> Result<T> + Sync,
        mut take: impl FnMut(T) -> Result<ControlFlow<()>>,
    ) -> Result<Vec<W>> {
        let (input, mut offset) = (self.input, 0);
        let next = |(_, bytes): &mut (W, Vec<u8>)| {
            let line = self.line;
            let is_last =
                self.next(&last_end, bytes).or_else(|error| input.job.ends_at_damage.then_some(true).ok_or(error))?;
            let value = (line, offset);
            offset += bytes.len() as u64;
            Ok(ordered::Task { value, weight: bytes.len().div_ceil(2 * PIECE_BYTES), is_last })
        };
        let work = |(worker, bytes): &mut (W, Vec<u8>), (line, offset)| {
            let checked = |bytes| UTF_8.decode_without_bom_handling_and_without_replacement(bytes);
            let (text, failure) = checked(bytes).map(|text| (text, None)).unwrap_or_else(|| {
                let valid = &bytes[..Encoding::utf8_valid_up_to(bytes)];
                let whole = checked(&valid[..last_end(valid).unwrap_or(0)]).unwrap_or_default();
                (whole, Some(not_utf8(input, valid, line)))
            });
            let result = (!text.is_empty()).then(|| work(worker, Chunk { text: &text, line, offset })).transpose()?;
            // A long record's room is not kept.
            bytes.clear();
            bytes.shrink_to(4 * PIECE_BYTES);
            Ok((result, failure))
        };
        let take = |(result, failure): (Option<T>, Option<Error>)| match (result.map(&mut take).transpose()?, failure) {
            (Some(ControlFlow::Break(())), _) => Ok(ControlFlow::Break(())),
            (_, Some(_)) if input.job.ends_at_damage => Ok(ControlFlow::Break(())),
            (_, Some(failure)) => Err(failure),
            (_, None) => Ok(ControlFlow::Continue(())),
        };
        let workers = ordered::run(input.job, input.file, next, work, take)?;
        Ok(workers.into_iter().map(|(worker, _)| worker).collect())
    }

    /// Puts the next chunk in `chunk`, and says whether it is the last.
    fn next(&mut self, last_end: impl Fn(&[u8]) -> Option<usize>, chunk: &mut Vec<u8>) -> Result<bool> {
        if self.held.len() < PIECE_BYTES / 2 {
            self.fill(0);
        }
        let length = loop {
            let is_all = matches!(self.end, Some(Ok(())));
            if is_all && self.held.len() <= self.input.max_record_bytes {
                std::mem::swap(&mut self.held, chunk);
                return Ok(true);
            }
            let framed = self.frame.as_mut().map(|frame| std::mem::take(&mut frame.whole));
            match framed.or_else(|| last_end(self.held.strip_suffix(b"\r").unwrap_or(&self.held))) {
                Some(length @ 1..) => break length,
                _ if self.held.len() > self.input.max_record_bytes => return Err(self.input.too_long(self.line)),
                _ => self.end.clone().unwrap_or(Ok(()))?,
            }
            self.fill(self.held.len());
        };
        chunk.clear();
        chunk.extend_from_slice(&self.held[length..]);
        self.held.truncate(length);
        std::mem::swap(&mut self.held, chunk);
        self.line += count_lines(chunk);
        Ok(false)
    }

    /// Reads about as much again as has been `seen`, so that a long record takes linear time.
    fn fill(&mut self, seen: usize) {
        let wanted = (2 * seen).min(self.input.max_record_bytes + 1).max(seen + PIECE_BYTES / 2);
        while self.end.is_none() && self.held.len() < wanted {
            match self.decoded.append_to(&mut self.held, self.line) {
                Ok(true) => {}
                ended => self.end = Some(ended.map(drop)),
            }
        }
        let is_all = matches!(self.end, Some(Ok(())));
        if let Some(frame) = &mut self.frame
            && let Err(error) = frame.advance(self.input, &mut self.held, self.line, is_all)
        {
            self.held.truncate(frame.whole);
            self.end = Some(Err(error));
        }
    }
}

/// A `last_end` for records that hold no line break.
pub(crate) fn last_line_end(bytes: &[u8]) -> Option<usize> {
    memchr::memrchr2(b'\n', b'\r', bytes).map(|at| at + 1)
}

/// Each LF, CRLF and lone CR ends a line, inside quotes too.
pub(crate) fn count_lines(bytes: &[u8]) -> u64 {
    let feeds = memchr::memchr_iter(b'\n', bytes).count();
    let lone_returns = memchr::memchr_iter(b'\r', bytes).filter(|at| bytes.get(at + 1) != Some(&b'\n')).count();
    (feeds + lone_returns) as u64
}

/// `valid` is the text before the fault, and begins on `line`.
fn not_utf8(input: &Input, valid: &[u8], line: u64) -> Error {
    decode::wrong_encoding(input, line + count_lines(valid), "not valid UTF-8")
}
