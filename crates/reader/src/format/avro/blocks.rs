//! The container: a header, and blocks of rows.
//!
//! The crate's own reader takes a file that is cut inside a block for a whole one, and expands a block without bound.

use std::collections::HashMap;
use std::io::{self, BufReader, Read};

use schema_profile_core::error::Error;
use schema_profile_core::fault::{Fault, Outcome, ensure, malformed};

use crate::store::Stream;

const MAX_HEADER_BYTES: usize = 16 << 20;
const MAX_HEADER_KEYS: usize = 10_000;

pub(super) struct Blocks<'a> {
    stream: BufReader<Stream<'a>>,
    /// The bytes of the file that are not yet read.
    left: u64,
    marker: [u8; 16],
}

impl<'a> Blocks<'a> {
    /// With the header's keys and values.
    pub fn open(stream: BufReader<Stream<'a>>, size: u64) -> Outcome<(Self, HashMap<String, Vec<u8>>)> {
        let (mut blocks, mut metadata) = (Self { stream, left: size, marker: [0; 16] }, HashMap::new());
        ensure(size >= 4 && blocks.array()? == *b"Obj\x01", "it is not an Avro file")?;
        while let Some(count) = Some(blocks.long()?).filter(|count| *count != 0) {
            if count < 0 {
                blocks.long()?;
            }
            for _ in 0..count.unsigned_abs() {
                let mut pair = [Vec::new(), Vec::new()];
                for part in &mut pair {
                    let length = blocks.length()?;
                    if size - blocks.left + length as u64 > MAX_HEADER_BYTES as u64 {
                        return Err(Fault::PastLimit("bytes in its header", MAX_HEADER_BYTES));
                    }
                    blocks.bytes(length, part)?;
                }
                let [key, value] = pair;
                metadata.insert(String::from_utf8_lossy(&key).into_owned(), value);
                if metadata.len() > MAX_HEADER_KEYS {
                    return Err(Fault::PastLimit("keys in its header", MAX_HEADER_KEYS));
                }
            }
        }
        blocks.marker = blocks.array()?;
        Ok((blocks, metadata))
    }

    /// Puts the next block into `stored`, and gives the number of its rows. After a failure there is none.
    pub fn next(&mut self, stored: &mut Vec<u8>, max_bytes: usize) -> Outcome<Option<u64>> {
        if self.left == 0 {
            return Ok(None);
        }
        let mut read = || {
            let rows = u64::try_from(self.long()?).map_err(|_| Fault::Damaged("a block has a negative count"))?;
            let length = self.length()?;
            if length > max_bytes {
                return Err(too_large(length));
            }
            self.bytes(length, stored)?;
            ensure(self.array()? == self.marker, "a block does not end with the file's marker")?;
            Ok(Some(rows))
        };
        read().inspect_err(|_| self.close())
    }

    pub fn close(&mut self) {
        self.left = 0;
    }

    fn array<const N: usize>(&mut self) -> Outcome<[u8; N]> {
        let mut bytes = [0; N];
        self.left = self.left.checked_sub(N as u64).ok_or(Fault::Cut)?;
        self.stream.read_exact(&mut bytes).map_err(fault)?;
        Ok(bytes)
    }

    fn bytes(&mut self, length: usize, into: &mut Vec<u8>) -> Outcome<()> {
        into.resize(length, 0);
        self.left -= length as u64;
        self.stream.read_exact(into).map_err(fault)
    }

    fn long(&mut self) -> Outcome<i64> {
        let mut zigzag = 0;
        for shift in (0..64).step_by(7) {
            let [byte] = self.array()?;
            zigzag |= u64::from(byte & 0x7F) << shift;
            if byte < 0x80 {
                return Ok((zigzag >> 1) as i64 ^ -((zigzag & 1) as i64));
            }
        }
        Err(Fault::Damaged("a number is too long"))
    }

    fn length(&mut self) -> Outcome<usize> {
        let length = self.long()? as u64;
        if length <= self.left { Ok(length as usize) } else { Err(Fault::Cut) }
    }
}

/// A block may take a quarter of the memory limit, since it is held stored, expanded, and in arrays that grow.
pub(super) fn too_large(bytes: usize) -> Fault {
    Fault::NoRoom(bytes.saturating_mul(4))
}

fn fault(cause: io::Error) -> Fault {
    cause.downcast::<Error>().map_or_else(malformed, Fault::Reported)
}

/// A codec's name in the header, and ours.
pub(super) fn codec(name: &[u8]) -> Outcome<&'static str> {
    Ok(match name {
        b"null" | b"" => "uncompressed",
        b"deflate" => "deflate",
        b"snappy" => "snappy",
        b"zstandard" => "zstd",
        b"bzip2" => "bzip2",
        b"xz" => "xz",
        b"lz4" => "lz4",
        _ => return Err(Fault::Unsupported("an unrecognized codec")),
    })
}

pub(super) fn expand<'a>(codec: &str, stored: &'a [u8], out: &'a mut Vec<u8>, max_bytes: usize) -> Outcome<&'a [u8]> {
    let mut make_room = |length: usize| {
        // Neither Snappy nor LZ4 expands further.
        ensure(length / 256 <= stored.len(), "a block claims more bytes than it can hold")?;
        (length <= max_bytes).then(|| out.resize(length, 0)).ok_or_else(|| too_large(length))
    };
    let decoder: Box<dyn Read> = match codec {
        "snappy" => {
            let (stored, checksum) = stored.split_last_chunk().ok_or(Fault::Cut)?;
            make_room(snap::raw::decompress_len(stored).map_err(malformed)?)?;
            snap::raw::Decoder::new().decompress(stored, out).map_err(malformed)?;
            ensure(crc32fast::hash(out) == u32::from_be_bytes(*checksum), "a block does not match its checksum")?;
            return Ok(out);
        }
        // fastavro's own codec.
        "lz4" => {
            let (length, stored) = stored.split_first_chunk().ok_or(Fault::Cut)?;
            make_room(u32::from_le_bytes(*length) as usize)?;
            let length = lz4_flex::block::decompress_into(stored, out).map_err(malformed)?;
            return Ok(&out[..length]);
        }
        "deflate" => Box::new(flate2::bufread::DeflateDecoder::new(stored)),
        "zstd" => Box::new(zstd::Decoder::with_buffer(stored).map_err(fault)?),
        "bzip2" => Box::new(bzip2::bufread::BzDecoder::new(stored)),
        "xz" => Box::new(liblzma::bufread::XzDecoder::new(stored)),
        _ => return Ok(stored),
    };
    out.clear();
    decoder.take(max_bytes as u64 + 1).read_to_end(out).map_err(fault)?;
    if out.len() > max_bytes { Err(too_large(out.len())) } else { Ok(out) }
}
