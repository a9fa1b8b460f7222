//! Random writer settings: encodings, codecs, page sizes and statistics.

use parquet::basic::{Compression, Encoding, Type as Physical};
use parquet::file::properties::{EnabledStatistics, WriterProperties, WriterVersion};
use parquet::schema::types::SchemaDescriptor;
use rand::{Rng, rngs::StdRng};

use super::pick;

pub fn properties(rng: &mut StdRng, schema: &SchemaDescriptor, rows: usize) -> WriterProperties {
    let is_large = rows > 10_000;
    let page_rows = if is_large { pick(rng, &[1500, 20_000]) } else { pick(rng, &[3, 16, 50, 20_000, 20_000]) };
    let mut builder = WriterProperties::builder()
        .set_writer_version(pick(rng, &[WriterVersion::PARQUET_1_0, WriterVersion::PARQUET_2_0]))
        .set_data_page_row_count_limit(page_rows)
        .set_write_batch_size(page_rows.min(if is_large { 1024 } else { 16 }))
        .set_statistics_truncate_length(pick(rng, &[None, Some(2), Some(64)]))
        .set_write_page_header_statistics(rng.random())
        .set_offset_index_disabled(rng.random());
    for column in schema.columns() {
        let path = || column.path().clone();
        let statistics = pick(rng, &[EnabledStatistics::None, EnabledStatistics::Chunk, EnabledStatistics::Page]);
        builder = builder
            .set_column_encoding(path(), pick(rng, encodings(column.physical_type())))
            .set_column_dictionary_enabled(path(), rng.random_bool(0.4))
            // The small limit makes the writer leave its dictionary in mid-chunk.
            .set_column_dictionary_page_size_limit(path(), pick(rng, &[60, 1 << 20]))
            .set_column_statistics_enabled(path(), statistics)
            .set_column_compression(path(), codec(rng, is_large));
    }
    builder.build()
}

fn encodings(physical: Physical) -> &'static [Encoding] {
    use Encoding::{ALP, BYTE_STREAM_SPLIT, DELTA_BINARY_PACKED, DELTA_BYTE_ARRAY, DELTA_LENGTH_BYTE_ARRAY, PLAIN};
    match physical {
        Physical::BOOLEAN => &[PLAIN, Encoding::RLE],
        Physical::INT32 | Physical::INT64 => &[PLAIN, DELTA_BINARY_PACKED, BYTE_STREAM_SPLIT],
        Physical::INT96 => &[PLAIN],
        Physical::FLOAT | Physical::DOUBLE => &[PLAIN, BYTE_STREAM_SPLIT, ALP],
        Physical::BYTE_ARRAY => &[PLAIN, PLAIN, DELTA_LENGTH_BYTE_ARRAY, DELTA_BYTE_ARRAY],
        Physical::FIXED_LEN_BYTE_ARRAY => &[PLAIN, DELTA_BYTE_ARRAY, BYTE_STREAM_SPLIT],
    }
}

/// The codecs that are slow in a debug build come up seldom, and only in small files.
fn codec(rng: &mut StdRng, is_large: bool) -> Compression {
    match rng.random_range(if is_large { 5 } else { 0 }..24) {
        0 => Compression::BROTLI(Default::default()),
        1 => Compression::GZIP(Default::default()),
        2 => Compression::ZSTD(Default::default()),
        3 => Compression::LZ4,
        4 => Compression::LZ4_RAW,
        5..12 => Compression::SNAPPY,
        _ => Compression::UNCOMPRESSED,
    }
}
