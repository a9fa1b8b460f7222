//! A text file as UTF-8, however it is encoded.

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, WINDOWS_1252};
use schema_profile_core::error::{Code, Error, Result};

use super::Input;
use super::chunks::count_lines;
use super::compression::Expanded;
use super::encoding::{self, PIECE_BYTES};

enum State {
    Unread,
    /// So far, and so in any encoding.
    Ascii,
    Utf8,
    Other(Decoder),
}

pub(super) struct Decoded<'a> {
    input: &'a Input<'a>,
    pub bytes: Expanded<'a>,
    state: State,
    pub has_byte_order_mark: bool,
}

impl<'a> Decoded<'a> {
    pub fn open(input: &'a Input<'a>) -> Result<Self> {
        Ok(Self {
            input,
            bytes: Expanded::open(input.job, input.file)?,
            state: State::Unread,
            has_byte_order_mark: false,
        })
    }

    /// Appends the next piece to `text`, which begins on `line`. False at the end. A file in UTF-8 is not checked here.
    pub fn append_to(&mut self, text: &mut Vec<u8>, line: u64) -> Result<bool> {
        let (Input { job, file, .. }, start) = (self.input, text.len());
        job.control.check()?;
        self.reserve(text, PIECE_BYTES, line)?;
        let mut read = self.bytes.append_to(text, PIECE_BYTES);
        // Damage garbles the text before it is noticed. Only a limit may not need to get that far.
        if read.is_err() && job.options.limit.is_none() {
            text.truncate(start);
            return read.map(|()| false);
        }
        let is_last = read.is_ok() && text.len() < start + PIECE_BYTES;

        if let State::Unread = self.state {
            ensure_text(text, self.input.path())?;
            let (marked, mark_bytes) = Encoding::for_bom(text).unzip();
            self.has_byte_order_mark = marked.is_some();
            text.drain(..mark_bytes.unwrap_or(0));
            let known = marked.or(self.input.options().encoding).or_else(|| encoding::unmarked_utf16(text));
            self.state = known.map_or(State::Ascii, |known| self.begin(known));
        }
        if matches!(self.state, State::Ascii) && !text[start..].is_ascii() {
            if !is_last {
                // So that the first word past ASCII is whole.
                read = read.and_then(|()| self.bytes.append_to(text, 64));
            }
            self.state = self.begin(job.encodings.choose(job, *file, &text[start..]));
        }
        if let State::Other(_) = self.state {
            let piece = text.split_off(start);
            self.reserve(text, 3 * piece.len() + 16, line)?;
            self.decode(&piece, is_last, text, line)?;
        }
        read.map(|()| !is_last)
    }

    fn begin(&self, encoding: &'static Encoding) -> State {
        self.input.job.encodings.note(self.input.file, encoding);
        if encoding == UTF_8 { State::Utf8 } else { State::Other(encoding.new_decoder_without_bom_handling()) }
    }

    fn decode(&mut self, piece: &[u8], is_last: bool, text: &mut Vec<u8>, line: u64) -> Result<()> {
        let State::Other(decoder) = &mut self.state else { return Ok(()) };
        // Any byte is valid in this encoding, so that UTF-8 which was appended to the file would be garbled in silence.
        let is_guess = decoder.encoding() == WINDOWS_1252 && self.input.options().encoding.is_none();
        let stray = is_guess.then(|| encoding::first_utf8(piece)).flatten();
        let (start, piece) = (text.len(), &piece[..stray.unwrap_or(piece.len())]);
        text.resize(start + 3 * piece.len() + 16, 0);
        let (result, _, written) = decoder.decode_to_utf8_without_replacement(piece, &mut text[start..], is_last);
        text.truncate(start + written);
        let reason = match result {
            _ if stray.is_some() => "neither UTF-8 nor Windows-1252 throughout".to_owned(),
            DecoderResult::InputEmpty => return Ok(()),
            _ => format!("not valid {}", decoder.encoding().name()),
        };
        Err(wrong_encoding(self.input, line + count_lines(text), &reason))
    }

    fn reserve(&self, text: &mut Vec<u8>, more: usize, line: u64) -> Result<()> {
        text.try_reserve(more).map_err(|_| {
            Error::new(Code::Limit, format!("out of memory at line {line} of file \"{}\"", self.input.path()))
                .with_hint("The server has less memory than schema_profile.memory_limit allows. Lower the setting.")
        })
    }
}

fn ensure_text(start: &[u8], path: &str) -> Result<()> {
    let other = match start {
        [b'P', b'A', b'R', b'1', 0x15, ..] => "a Parquet file",
        [b'O', b'b', b'j', 1, ..] => "an Avro file",
        [b'P', b'K', 3, 4, ..] => "a ZIP archive or an Excel workbook",
        [0xD0, 0xCF, 0x11, 0xE0, ..] => "an Excel workbook",
        [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => "in UTF-32",
        _ => return Ok(()),
    };
    Err(Error::new(Code::BadFile, format!("file \"{path}\" is {other}"))
        .with_hint("Save it as text in UTF-8, or use the format \"auto\"."))
}

pub(super) fn wrong_encoding(input: &Input, line: u64, what: &str) -> Error {
    let hint = "Name its encoding in option \"encoding\", or save all of it as UTF-8.";
    input.malformed(line, &format!("it is {what}"), hint)
}
