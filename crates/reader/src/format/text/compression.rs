//! A text file's bytes, however it is compressed. Its content says how.

use std::io::{self, BufRead, Read};

use flate2::bufread::{MultiGzDecoder, ZlibDecoder};
use schema_profile_core::error::{Code, Error, Result};

use super::hadoop::{Blocks, Codec};
use crate::measure::Job;

pub(super) struct Expanded<'a> {
    pub compression: &'static str,
    bytes: Box<dyn Read + Send + 'a>,
    path: &'a str,
}

impl<'a> Expanded<'a> {
    pub fn open(job: &Job<'a>, file: usize) -> Result<Self> {
        let listed = &job.listing.files[file];
        let (mut stored, path) = (job.stream(file)?, &*listed.path);
        let start = stored.fill_buf().map_err(|cause| unreadable(path, "text", cause))?;
        let start = &start[..start.len().min(1024)];
        let is_binary = str::from_utf8(start).is_err_and(|cause| cause.error_len().is_some()) || start.contains(&0);
        let extension = path.rsplit_once('.').map_or("", |(_, extension)| extension);
        let (compression, bytes): (_, Box<dyn Read + Send>) = match start {
            [0x1F, 0x8B, ..] => ("gzip", Box::new(MultiGzDecoder::new(stored))),
            [0x28, 0xB5, 0x2F, 0xFD, ..] | [0x50..=0x5F, 0x2A, 0x4D, 0x18, ..] => {
                ("zstd", Box::new(zstd::Decoder::with_buffer(stored).map_err(|cause| unreadable(path, "zstd", cause))?))
            }
            // Text can begin with these two bytes too.
            [0x78, 0x01 | 0x5E | 0x9C | 0xDA, ..] if is_binary => {
                ("deflate", Box::new(Streams::new(stored, ZlibDecoder::new, ZlibDecoder::into_inner)))
            }
            [b'B', b'Z', b'h', _, 0x31, 0x41, ..] | [b'B', b'Z', b'h', _, 0x17, 0x72, ..] => {
                ("bzip2", Box::new(bzip2::bufread::MultiBzDecoder::new(stored)))
            }
            [0x04, 0x22, 0x4D, 0x18, ..] => {
                let begin = |stored| lz4_flex::frame::FrameDecoder::new(Unended(stored));
                ("lz4", Box::new(Streams::new(stored, begin, |frame| frame.into_inner().0)))
            }
            [0xFF, 6, 0, 0, b's', b'N', ..] => ("snappy", Box::new(snap::read::FrameDecoder::new(stored))),
            _ if let Some(codec) = Codec::of(start, extension) => (codec.name(), Box::new(Blocks::new(stored, codec))),
            _ if let Some(name) = unsupported(start, if is_binary { extension } else { "" }) => {
                return Err(Error::new(Code::BadFile, format!("file \"{path}\" is compressed with {name}"))
                    .with_hint("Decompress it, or compress it with gzip, zstd or bzip2."));
            }
            _ => ("uncompressed", Box::new(stored)),
        };
        Ok(Self { compression, bytes, path })
    }

    /// Appends `length` bytes, or fewer at the end. What came before a failure is appended too.
    pub fn append_to(&mut self, bytes: &mut Vec<u8>, length: usize) -> Result<()> {
        let mut filled = bytes.len();
        bytes.resize(filled + length, 0);
        let outcome = loop {
            match self.bytes.read(&mut bytes[filled..]) {
                Ok(read) if read > 0 && filled + read < bytes.len() => filled += read,
                last => break last.map(|read| filled += read),
            }
        };
        bytes.truncate(filled);
        outcome.map_err(|cause| unreadable(self.path, self.compression, cause))
    }
}

/// Some have no mark, so that only a file's name tells.
fn unsupported(start: &[u8], extension: &str) -> Option<&'static str> {
    Some(match (start, extension) {
        ([0xFD, b'7', b'z', b'X', b'Z', ..], _) => "xz",
        ([b'7', b'z', 0xBC, 0xAF, ..], _) => "7-Zip",
        ([0x89, b'L', b'Z', b'O', ..], _) | (_, "lzo_deflate") => "LZO",
        ([0x1F, 0x9D, ..], _) => "Unix compress",
        ([0x5D, 0, 0, ..], _) => "LZMA",
        (_, "br") => "Brotli",
        (_, "deflate") => "deflate, but has no zlib header",
        ([0x02, 0x21, 0x4C, 0x18, ..], _) | (_, "lz4") => "LZ4, but neither in frames nor in Hadoop's blocks",
        (_, "snappy") => "Snappy, but neither in frames nor in Hadoop's blocks",
        _ => return None,
    })
}

fn unreadable(path: &str, compression: &str, cause: io::Error) -> Error {
    cause.downcast().unwrap_or_else(|cause| {
        Error::new(Code::BadFile, format!("could not decompress file \"{path}\" as {compression}: {cause}"))
            .with_hint("The file is damaged or incomplete. Write it again.")
    })
}

/// Joined files are several streams, and some decoders stop after one.
struct Streams<R, D> {
    decoder: Option<D>,
    begin: fn(R) -> D,
    end: fn(D) -> R,
}

impl<R, D> Streams<R, D> {
    fn new(stored: R, begin: fn(R) -> D, end: fn(D) -> R) -> Self {
        Self { decoder: Some(begin(stored)), begin, end }
    }
}

impl<R: BufRead, D: Read> Read for Streams<R, D> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        while let Some(decoder) = &mut self.decoder {
            if let read @ 1.. = decoder.read(into)? {
                return Ok(read);
            }
            if let Some(mut stored) = self.decoder.take().map(self.end)
                && !stored.fill_buf()?.is_empty()
            {
                self.decoder = Some((self.begin)(stored));
            }
        }
        Ok(0)
    }
}

/// Fails at its end, since the crate takes a frame that is cut between two blocks for a whole one.
struct Unended<R>(R);

impl<R: Read> Read for Unended<R> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        match self.0.read(into)? {
            0 if !into.is_empty() => Err(io::Error::other("it ends inside a frame")),
            read => Ok(read),
        }
    }
}
