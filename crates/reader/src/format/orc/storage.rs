//! A file's bytes and its footer. The crate allocates whatever a length says, so each is checked here first.

use std::io::Read;
use std::ops::Range;

use bytes::Bytes;
use orc_rust::compression::{Compression, Decompressor};
use orc_rust::proto::r#type::Kind;
use orc_rust::proto::{CompressionKind, Footer, PostScript, Type};
use orc_rust::reader::metadata::{FileMetadata, read_metadata};
use prost::Message;
use schema_profile_core::fault::{Fault, Outcome, ensure, malformed};

use crate::measure::Job;
use crate::runtime::memory::zeroed;
use crate::store::ReadAt;

/// Of the file's footer or a stripe's, expanded.
const MAX_FOOTER_BYTES: usize = 16 << 20;
/// What the three bytes of a chunk's header can say.
const MAX_CHUNK_BYTES: usize = (1 << 23) - 1;
/// Holds most footers, which saves a request.
const TAIL_BYTES: u64 = 16 << 10;
/// A remote file up to this size is fetched whole, and a larger one stream by stream.
const SMALL_FILE_BYTES: u64 = 4 << 20;
/// A row takes space in some stream, and nothing packs rows as tightly as this.
const MAX_ROWS_PER_BYTE: u64 = 1 << 24;

pub(super) struct Storage<'a> {
    pub job: &'a Job<'a>,
    file: Box<dyn ReadAt>,
    postscript: PostScript,
    compression: Option<Compression>,
}

impl<'a> Storage<'a> {
    pub fn open(job: &'a Job<'a>, index: usize) -> Outcome<(Self, Footer)> {
        const NO_FOOTER: Fault = Fault::Damaged("it does not end with an ORC footer");
        let file = job.listing.open(&job.listing.files[index])?;
        let (size, mut storage) =
            (file.size(), Self { job, file, postscript: PostScript::default(), compression: None });
        storage.file.expect_reads(&|| Vec::from_iter((size <= SMALL_FILE_BYTES).then_some(0..size)));
        let tail_start = size.saturating_sub(TAIL_BYTES);
        let tail = storage.read(tail_start..size)?;
        let (length, rest) = tail.split_last().ok_or(NO_FOOTER)?;
        let footer_end = rest.len().checked_sub(usize::from(*length)).ok_or(NO_FOOTER)?;
        let postscript = PostScript::decode(&rest[footer_end..]).ok();
        // Hive 0.11 has the mark only at the start.
        storage.postscript =
            postscript.filter(|it| it.magic.as_ref().is_none_or(|mark| mark == "ORC")).ok_or(NO_FOOTER)?;
        storage.check_postscript()?;
        let nothing = vec![Type { kind: Some(Kind::Struct.into()), ..Type::default() }];
        storage.compression = storage.metadata(Footer { types: nothing, ..Footer::default() })?.compression();

        let end = tail_start + footer_end as u64;
        let start = storage.postscript.footer_length.and_then(|length| end.checked_sub(length)).ok_or(NO_FOOTER)?;
        let footer = match start.checked_sub(tail_start) {
            Some(offset) => storage.decode(tail.slice(offset as usize..footer_end))?,
            None => storage.message(start..end)?,
        };
        check_footer(&footer, start)?;
        Ok((storage, footer))
    }

    fn check_postscript(&self) -> Outcome<()> {
        let PostScript { compression, version, .. } = &self.postscript;
        match compression.map(|kind| (kind, CompressionKind::try_from(kind))) {
            Some((6, Err(_))) => Err(Fault::Unsupported("Brotli")),
            Some((_, Err(_))) => Err(Fault::Unsupported("an unrecognized codec")),
            _ if version.first().is_some_and(|major| *major > 0) => Err(Fault::Unsupported("version 2 of ORC")),
            _ => ensure(
                self.codec() == CompressionKind::None || self.chunk_bytes() <= MAX_CHUNK_BYTES as u64 + 1,
                "its chunks are larger than ORC allows",
            ),
        }
    }

    fn codec(&self) -> CompressionKind {
        self.postscript.compression()
    }

    fn chunk_bytes(&self) -> u64 {
        self.postscript.compression_block_size.unwrap_or(256 << 10)
    }

    pub fn codec_name(&self) -> &'static str {
        match self.codec() {
            CompressionKind::None => "uncompressed",
            CompressionKind::Zlib => "zlib",
            CompressionKind::Snappy => "snappy",
            CompressionKind::Lzo => "lzo",
            CompressionKind::Lz4 => "lz4",
            CompressionKind::Zstd => "zstd",
        }
    }

    fn read(&self, range: Range<u64>) -> Outcome<Bytes> {
        self.job.control.check()?;
        let mut bytes = zeroed((range.end - range.start) as usize)?;
        if !bytes.is_empty() {
            self.file.read_at(range.start, &mut bytes)?;
        }
        self.job.control.advance(bytes.len() as u64);
        Ok(bytes.into())
    }

    /// As it is stored. `range` lies within the file.
    pub fn stream(&self, range: Range<u64>) -> Outcome<Bytes> {
        let bytes = self.read(range)?;
        self.check_chunks(&bytes).map(|()| bytes)
    }

    fn check_chunks(&self, mut rest: &[u8]) -> Outcome<()> {
        while !rest.is_empty() && self.codec() != CompressionKind::None {
            let (&[low, middle, high], after) = rest.split_first_chunk().ok_or(Fault::Cut)?;
            let (header, chunk) = (u32::from_le_bytes([low, middle, high, 0]), &mut &[][..]);
            (*chunk, rest) = after.split_at_checked(header as usize >> 1).ok_or(Fault::Cut)?;
            if header & 1 == 0 && self.codec() == CompressionKind::Snappy {
                let length = snap::raw::decompress_len(chunk).map_err(malformed)?;
                ensure(length <= MAX_CHUNK_BYTES + 1, "a chunk is larger than ORC allows")?;
            }
        }
        Ok(())
    }

    pub fn message<T: Message + Default>(&self, range: Range<u64>) -> Outcome<T> {
        ensure_footer_fits((range.end - range.start) as usize)?;
        self.decode(self.read(range)?)
    }

    fn decode<T: Message + Default>(&self, stored: Bytes) -> Outcome<T> {
        self.check_chunks(&stored)?;
        let (mut bytes, expanded) = (Vec::new(), Decompressor::new(stored, self.compression, Vec::new()));
        expanded.take(MAX_FOOTER_BYTES as u64 + 1).read_to_end(&mut bytes).map_err(malformed)?;
        ensure_footer_fits(bytes.len())?;
        T::decode(&*bytes).map_err(malformed)
    }

    /// As this file would store it, in chunks that are not compressed.
    pub fn encode(&self, message: &impl Message) -> Vec<u8> {
        let bytes = message.encode_to_vec();
        if self.codec() == CompressionKind::None {
            return bytes;
        }
        let with_header = |chunk: &[u8]| [&(chunk.len() << 1 | 1).to_le_bytes()[..3], chunk].concat();
        bytes.chunks(MAX_CHUNK_BYTES).flat_map(with_header).collect()
    }

    /// What the crate makes of a file with this one's codec and another `footer`.
    pub fn metadata(&self, footer: Footer) -> Outcome<FileMetadata> {
        let mut tail = self.encode(&footer);
        let PostScript { compression, compression_block_size, .. } = self.postscript;
        let (footer_length, metadata_length) = (Some(tail.len() as u64), Some(0));
        let postscript =
            PostScript { footer_length, metadata_length, compression, compression_block_size, ..PostScript::default() };
        tail.extend(postscript.encode_to_vec());
        tail.push(postscript.encoded_len() as u8);
        read_metadata(&mut Bytes::from(tail)).map_err(malformed)
    }
}

fn ensure_footer_fits(bytes: usize) -> Outcome<()> {
    if bytes > MAX_FOOTER_BYTES { Err(Fault::PastLimit("bytes in a footer", MAX_FOOTER_BYTES)) } else { Ok(()) }
}

/// The stripes lie one after the other, before `start`, and hold all the rows.
fn check_footer(footer: &Footer, start: u64) -> Outcome<()> {
    // Without the key, a reader sees masked values.
    if footer.encryption.as_ref().is_some_and(|encryption| !encryption.variants.is_empty()) {
        return Err(Fault::Unsupported("encryption"));
    }
    let (mut end, mut rows) = (0, 0_u64);
    for stripe in &footer.stripes {
        ensure(stripe.offset() >= end, "its stripes overlap")?;
        let lengths = [stripe.index_length(), stripe.data_length(), stripe.footer_length()];
        end = lengths.into_iter().fold(stripe.offset(), u64::saturating_add);
        ensure(end <= start, "a stripe lies outside it")?;
        let can_hold = stripe.number_of_rows() / MAX_ROWS_PER_BYTE <= end - stripe.offset();
        ensure(can_hold, "a stripe claims more rows than it can hold")?;
        rows = rows.saturating_add(stripe.number_of_rows());
    }
    ensure(rows == footer.number_of_rows(), "its stripes do not hold the rows that its footer counts")
}
