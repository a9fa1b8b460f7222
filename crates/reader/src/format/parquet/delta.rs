//! Pages of delta-encoded text. The `parquet` crate allocates for all the lengths that one claims, before it reads any.

use parquet::basic::Encoding;
use schema_profile_core::fault::{Fault, Outcome, ensure};

use super::thrift::Reader;

/// Fails unless the page holds the lengths that it claims, and they fit in `allowance` bytes once they are decoded.
pub fn check_lengths(encoding: Encoding, mut values: Reader, allowance: usize) -> Outcome<()> {
    let lists = match encoding {
        Encoding::DELTA_LENGTH_BYTE_ARRAY => 1,
        // Those of the prefixes, and then those of the suffixes.
        Encoding::DELTA_BYTE_ARRAY => 2,
        _ => 0,
    };
    let mut bytes = 0_usize;
    for _ in 0..lists {
        // A page of nulls may have no list at all.
        if !values.rest().is_empty() {
            bytes = bytes.saturating_add(skip_list(&mut values)?.saturating_mul(size_of::<i32>()));
        }
    }
    if bytes > allowance { Err(Fault::NoRoom(bytes)) } else { Ok(()) }
}

/// Steps over a `DELTA_BINARY_PACKED` list, and gives the count of its numbers.
fn skip_list(values: &mut Reader) -> Outcome<usize> {
    let (per_block, miniblocks, count) = (values.varint()?, values.varint()? as usize, values.varint()? as usize);
    ensure(per_block <= u32::MAX.into(), "a page is malformed")?;
    let per_miniblock = per_block as usize / miniblocks.max(1);
    // The first number is in no block.
    values.varint()?;
    let mut left = count.saturating_sub(1);
    while left > 0 {
        let _least_delta = values.varint()?;
        // A miniblock past the last number has a width, but no bytes.
        for width in values.take(miniblocks)? {
            if left > 0 {
                values.position += usize::from(*width) * per_miniblock / 8;
            }
            left = left.saturating_sub(per_miniblock);
        }
    }
    Ok(count)
}
