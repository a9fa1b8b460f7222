//! A text file as UTF-8, however it is compressed and encoded.

use std::io::{self, BufRead, BufReader, Read};

use encoding_rs::{Decoder, DecoderResult, Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};
use schema_profile_core::control::Control;
use schema_profile_core::error::{Code, Error, Result};

use crate::store::ReadAt;

const READ_BYTES: usize = 4 << 20;
const PIECE_BYTES: usize = 256 << 10;
/// Western languages have no longer runs of accented letters; other alphabets have little else.
const LONGEST_ACCENTED_RUN: usize = 3;

struct Sequential<'a> {
    file: Box<dyn ReadAt>,
    offset: u64,
    control: &'a Control,
}

impl Read for Sequential<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let length = (self.file.size() - self.offset).min(into.len() as u64);
        if length > 0 {
            self.control
                .check()
                .and_then(|()| self.file.read_at(self.offset, &mut into[..length as usize]))
                .map_err(io::Error::other)?;
        }
        self.offset += length;
        self.control.advance(length);
        Ok(length as usize)
    }
}

pub(super) struct Decoded<'a> {
    pub compression: &'static str,
    bytes: Box<dyn Read + Send + 'a>,
    piece: Vec<u8>,
    /// `None` while all has been ASCII.
    decoder: Option<Decoder>,
    is_guessed: bool,
    is_started: bool,
    lines: u64,
    path: &'a str,
    control: &'a Control,
}

impl<'a> Decoded<'a> {
    pub fn open(
        file: Box<dyn ReadAt>,
        path: &'a str,
        encoding: Option<&'static Encoding>,
        control: &'a Control,
    ) -> Result<Self> {
        let capacity = (file.size() as usize).clamp(1, READ_BYTES);
        let mut stored = BufReader::with_capacity(capacity, Sequential { file, offset: 0, control });
        let (compression, bytes): (_, Box<dyn Read + Send>) =
            match stored.fill_buf().map_err(|cause| unreadable(path, cause))? {
                [0x1F, 0x8B, ..] => ("gzip", Box::new(flate2::bufread::MultiGzDecoder::new(stored))),
                [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
                    ("zstd", Box::new(zstd::Decoder::with_buffer(stored).map_err(|cause| unreadable(path, cause))?))
                }
                _ => ("uncompressed", Box::new(stored)),
            };
        let decoder = encoding.map(Encoding::new_decoder);
        Ok(Self {
            compression,
            bytes,
            piece: Vec::new(),
            decoder,
            is_guessed: false,
            is_started: false,
            lines: 0,
            path,
            control,
        })
    }

    /// Appends the next piece of text. False at the end.
    pub fn append_to(&mut self, text: &mut String) -> Result<bool> {
        self.control.check()?;
        self.piece.clear();
        self.read(PIECE_BYTES)?;
        if !std::mem::replace(&mut self.is_started, true) {
            self.recognize()?;
        }
        if self.decoder.is_none() && !self.piece.is_ascii() {
            // So that the first character past ASCII is whole.
            self.read(4)?;
            let valid = std::str::from_utf8(&self.piece).map_or_else(|cause| cause.valid_up_to(), str::len);
            self.is_guessed = self.piece[..valid].is_ascii();
            self.decoder = Some(if self.is_guessed { WINDOWS_1252 } else { UTF_8 }.new_decoder_without_bom_handling());
        }
        if self.is_guessed {
            self.ensure_western()?;
        }

        let (start, is_last) = (text.len(), self.piece.is_empty());
        text.try_reserve(3 * self.piece.len() + 16).map_err(|_| {
            Error::new(Code::Limit, format!("out of memory at line {} of file \"{}\"", self.lines + 1, self.path))
                .with_hint("The server has less memory than schema_profile.memory_limit allows. Lower the setting.")
        })?;
        let is_valid = match &mut self.decoder {
            None => std::str::from_utf8(&self.piece).map(|ascii| text.push_str(ascii)).is_ok(),
            Some(decoder) => {
                decoder.decode_to_string_without_replacement(&self.piece, text, is_last).0 == DecoderResult::InputEmpty
            }
        };
        self.lines += memchr::memchr_iter(b'\n', &text.as_bytes()[start..]).count() as u64;
        if !is_valid {
            let name = self.decoder.as_ref().map_or(UTF_8, Decoder::encoding).name();
            return Err(self.wrong_encoding(self.lines + 1, &format!("it is not valid {name}")));
        }
        Ok(!is_last)
    }

    fn read(&mut self, length: usize) -> Result<()> {
        self.bytes
            .by_ref()
            .take(length as u64)
            .read_to_end(&mut self.piece)
            .map(drop)
            .map_err(|cause| unreadable(self.path, cause))
    }

    fn recognize(&mut self) -> Result<()> {
        let other = match &self.piece[..] {
            [b'P', b'A', b'R', b'1', 0x15, ..] => Some("a Parquet file"),
            [b'P', b'K', 3, 4, ..] => Some("a ZIP archive or an Excel workbook"),
            [0xD0, 0xCF, 0x11, 0xE0, ..] => Some("an Excel workbook"),
            [b'B', b'Z', b'h', _, 0x31, 0x41, ..] | [0xFD, b'7', b'z', b'X', b'Z', ..] => {
                Some("compressed with neither gzip nor zstd")
            }
            [0xFF, 0xFE, 0, 0, ..] | [0, 0, 0xFE, 0xFF, ..] => Some("in UTF-32"),
            _ => None,
        };
        if let Some(other) = other {
            return Err(Error::new(Code::BadFile, format!("file \"{}\" is {other}", self.path))
                .with_hint("Save it as text in UTF-8, or name its format."));
        }
        let start = &self.piece[..self.piece.len().min(200) & !1];
        let is_mostly_zero =
            |offset: usize| start.iter().skip(offset).step_by(2).filter(|byte| **byte == 0).count() * 4 > start.len();
        let unmarked = match (is_mostly_zero(0), is_mostly_zero(1)) {
            (false, true) => Some(UTF_16LE),
            (true, false) => Some(UTF_16BE),
            _ => None,
        };
        let marked = Encoding::for_bom(&self.piece).map(|(encoding, _)| encoding);
        self.decoder = self.decoder.take().or(marked.or(unmarked).map(Encoding::new_decoder));
        Ok(())
    }

    fn ensure_western(&self) -> Result<()> {
        let mut offset = 0;
        for run in self.piece.split(u8::is_ascii) {
            let is_utf8 = !run.is_empty() && std::str::from_utf8(run).is_ok();
            if is_utf8 || run.len() > LONGEST_ACCENTED_RUN {
                let line = self.lines + 1 + memchr::memchr_iter(b'\n', &self.piece[..offset]).count() as u64;
                return Err(self.wrong_encoding(line, "it is neither UTF-8 nor Windows-1252 throughout"));
            }
            offset += run.len() + 1;
        }
        Ok(())
    }

    fn wrong_encoding(&self, line: u64, reason: &str) -> Error {
        Error::new(Code::BadFile, format!("could not read file \"{}\" at line {line}: {reason}", self.path))
            .with_hint("Name its encoding in option \"encoding\", or save all of it as UTF-8.")
    }
}

pub(super) fn invalid(input: &super::Input, line: u64, encoding: &'static Encoding) -> Error {
    let hint = "Name its encoding in option \"encoding\", or save all of it as UTF-8.";
    input.malformed(line, &format!("it is not valid {}", encoding.name()), hint)
}

fn unreadable(path: &str, cause: io::Error) -> Error {
    cause.downcast().unwrap_or_else(|cause| {
        Error::new(Code::BadFile, format!("could not decompress file \"{path}\": {cause}"))
            .with_hint("The file is damaged or incomplete. Write it again.")
    })
}
