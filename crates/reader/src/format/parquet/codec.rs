//! Decompression into a buffer of the size that the page header gives.
//!
//! The `parquet` crate's codecs are private to its page reader, so this calls the libraries behind them.

use std::cell::RefCell;
use std::io::Read;

use parquet::basic::CompressionCodec;
use schema_profile_core::control::StopFlag;
use schema_profile_core::fault::{Fault, Outcome};

use super::snappy;

/// By codec id.
pub const NAMES: [&str; 8] = ["uncompressed", "snappy", "gzip", "lzo", "brotli", "lz4", "zstd", "lz4_raw"];

/// The bytes that are decompressed between two checks for a cancel.
const SLICE_BYTES: usize = 8 << 20;
pub const UNREADABLE: Fault = Fault::Damaged("a page does not decompress");

thread_local! {
    static ZSTD_CONTEXT: RefCell<zstd::bulk::Decompressor<'static>> = RefCell::default();
}

pub fn expand(codec: CompressionCodec, input: &[u8], output: &mut [u8], stop: &StopFlag) -> Outcome<()> {
    use CompressionCodec::*;
    let written = match codec {
        _ if output.is_empty() => Some(0),
        UNCOMPRESSED => stream(input, output, stop)?,
        SNAPPY => {
            let mut decoder = snappy::Decoder::new(input, output).ok_or(UNREADABLE)?;
            while !decoder.advance(SLICE_BYTES).ok_or(UNREADABLE)? {
                stop.check()?;
            }
            return Ok(());
        }
        GZIP => stream(flate2::bufread::MultiGzDecoder::new(input), output, stop)?,
        LZO => return Err(Fault::Unsupported("LZO compression")),
        // The decoder would allocate up to a gigabyte for this extension of the format.
        BROTLI if input.first().is_some_and(|byte| byte & 0x7F == 0x11) => {
            return Err(Fault::Unsupported("Brotli with a large window"));
        }
        BROTLI => stream(brotli_decompressor::Decompressor::new(input, 1 << 16), output, stop)?,
        // The old LZ4 id stands for three framings, depending on the writer.
        LZ4 => match hadoop_lz4(input, output).or_else(|| lz4_flex::block::decompress_into(input, output).ok()) {
            Some(written) if written == output.len() => Some(written),
            _ => stream(lz4_flex::frame::FrameDecoder::new(input), output, stop)?,
        },
        ZSTD if output.len() > SLICE_BYTES => {
            stream(zstd::Decoder::with_buffer(input).map_err(|_| UNREADABLE)?, output, stop)?
        }
        ZSTD => ZSTD_CONTEXT.with_borrow_mut(|context| context.decompress_to_buffer(input, output).ok()),
        LZ4_RAW => lz4_flex::block::decompress_into(input, output).ok(),
    };
    if written == Some(output.len()) { Ok(()) } else { Err(UNREADABLE) }
}

fn stream(mut decoder: impl Read, output: &mut [u8], stop: &StopFlag) -> Outcome<Option<usize>> {
    for slice in output.chunks_mut(SLICE_BYTES) {
        stop.check()?;
        if decoder.read_exact(slice).is_err() {
            return Ok(None);
        }
    }
    // Reading on to the end makes the decoder verify its own checksum.
    Ok(matches!(decoder.read(&mut [0]), Ok(0)).then_some(output.len()))
}

/// Blocks, each behind its expanded size. A block is one or more chunks, each behind its stored size.
fn hadoop_lz4(mut input: &[u8], output: &mut [u8]) -> Option<usize> {
    let mut written = 0;
    let take_size = |input: &mut &[u8]| Some(u32::from_be_bytes(*input.split_off(..4)?.first_chunk()?) as usize);
    while let Some(expanded) = take_size(&mut input) {
        let end = written + expanded;
        while written < end {
            let stored = take_size(&mut input)?;
            written +=
                lz4_flex::block::decompress_into(input.split_off(..stored)?, output.get_mut(written..end)?).ok()?;
        }
    }
    (input.is_empty() && written == output.len()).then_some(written)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn hadoop_lz4_may_have_several_blocks_of_several_chunks() {
        let page: Vec<u8> = (0..10_000_u32).map(|n| (n * n % 251) as u8).collect();
        for (block_bytes, chunk_bytes) in [(10_000, 10_000), (10_000, 3000), (4000, 4000), (4000, 999)] {
            let (mut stored, mut expanded) = (Vec::new(), vec![0; page.len()]);
            for block in page.chunks(block_bytes) {
                stored.extend((block.len() as u32).to_be_bytes());
                for chunk in block.chunks(chunk_bytes).map(lz4_flex::block::compress) {
                    stored.extend((chunk.len() as u32).to_be_bytes().into_iter().chain(chunk));
                }
            }
            let mut decode = |stored| expand(CompressionCodec::LZ4, stored, &mut expanded, &StopFlag::default());
            assert!(decode(&stored[..stored.len() - 1]).is_err());
            decode(&stored).unwrap();
            assert_eq!(expanded, page);
        }
    }
}
