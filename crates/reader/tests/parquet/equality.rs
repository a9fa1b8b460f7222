//! On a single file, the fast path equals the reference.

use std::{collections::BTreeSet, fs::File, path::Path};

use parquet::basic::PageType;
use parquet::file::reader::{FileReader, SerializedFileReader};
use rand::{Rng, SeedableRng, rngs::StdRng};
use schema_profile_core::model::LogicalType;

use crate::compare::assert_matches_reference;
use crate::generator::{LEAF_TYPES, numbered, pick, random_type, small_row_groups, write_file};
use crate::reference::{self, Figures};
use crate::seeds;

fn parse_types(list: &str) -> Vec<LogicalType> {
    list.split(' ').map(|text| text.parse().unwrap()).collect()
}

/// Checks a small file for each seed, and shows it to `inspect`.
fn check_small_files(
    count: u64,
    types: impl Fn(&mut StdRng) -> Vec<LogicalType>,
    mut inspect: impl FnMut(&Path, Vec<Figures>),
) {
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("case.parquet");
    for seed in seeds(count) {
        let rng = &mut StdRng::seed_from_u64(seed);
        let (columns, row_groups) = (numbered(types(rng)), small_row_groups(rng));
        write_file(rng, path, &columns, &row_groups);
        let (table, threads) = (reference::read(path), rng.random_range(1..=3));
        inspect(path, assert_matches_reference(path, &[&table], threads, &format!("seed {seed}")));
    }
}

/// Names the codecs, page kinds and encodings that a file really has.
fn layout_features(path: &Path) -> BTreeSet<String> {
    let reader = SerializedFileReader::new(File::open(path).unwrap()).unwrap();
    let mut features = BTreeSet::new();
    for group in (0..reader.num_row_groups()).map(|index| reader.get_row_group(index).unwrap()) {
        for (index, chunk) in group.metadata().columns().iter().enumerate() {
            let pages = group.get_column_page_reader(index).unwrap().map(Result::unwrap);
            let mut encodings = BTreeSet::new();
            for page in pages.filter(|page| page.page_type() != PageType::DICTIONARY_PAGE) {
                features.insert(page.page_type().to_string());
                encodings.insert(page.encoding().to_string());
            }
            features.extend((encodings.len() > 1).then(|| "fallback".to_owned()));
            features.extend(encodings);
            features.extend(chunk.compression().to_string().split('(').next().map(str::to_owned));
        }
    }
    features
}

#[test]
fn every_flat_type_in_every_layout() {
    let wanted = "DATA_PAGE DATA_PAGE_V2 PLAIN RLE RLE_DICTIONARY fallback DELTA_BINARY_PACKED DELTA_BYTE_ARRAY \
        DELTA_LENGTH_BYTE_ARRAY BYTE_STREAM_SPLIT ALP UNCOMPRESSED SNAPPY GZIP BROTLI ZSTD LZ4 LZ4_RAW";
    let mut missing: BTreeSet<_> = wanted.split(' ').map(str::to_owned).collect();
    let tick_off = |path: &Path, _| {
        if !missing.is_empty() {
            missing = &missing - &layout_features(path);
        }
    };
    check_small_files(50, |_| parse_types(LEAF_TYPES), tick_off);
    assert!(missing.is_empty(), "no generated file has {missing:?}");
}

#[test]
fn random_nested_schemas() {
    check_small_files(100, |rng| (0..5).map(|_| random_type(rng, 3)).collect(), |_, _| {});
}

/// A shortcut decides these types' lengths, so both answers must come up often.
fn check_both_sides_of_16(types: &str) {
    let (types, mut lengths) = (parse_types(types), Vec::new());
    let record = |_: &Path, columns: Vec<Figures>| lengths.extend(columns.iter().map(|column| column.length));
    check_small_files(50, |rng| (0..16).map(|_| pick(rng, &types)).collect(), record);
    let short = lengths.iter().filter(|length| **length == 16).count();
    assert!((15..85).contains(&(100 * short / lengths.len())), "{short} of {} columns are short", lengths.len());
}

#[test]
fn doubles_at_the_length_boundary() {
    check_both_sides_of_16("double");
}

#[test]
fn exact_numbers_and_times_at_the_length_boundary() {
    check_both_sides_of_16("int64 uint64 decimal(16,0) decimal(18,2) decimal(38,6) decimal(76,0) time(ns)");
}

#[test]
fn text_at_the_length_boundary() {
    check_both_sides_of_16("string");
}

#[test]
fn a_file_large_enough_to_share_between_threads() {
    let folder = tempfile::tempdir().unwrap();
    let path = &folder.path().join("large.parquet");
    let columns = numbered(parse_types("string string string string fixed(64) double int64 date list<string>"));
    for seed in seeds(1) {
        write_file(&mut StdRng::seed_from_u64(seed), path, &columns, &[20_000, 1, 12_000, 25_000]);
        assert!(seed > 0 || path.metadata().unwrap().len() > 4 << 20, "{} bytes", path.metadata().unwrap().len());
        let table = reference::read(path);
        for threads in [1, 3] {
            assert_matches_reference(path, &[&table], threads, &format!("seed {seed}, {threads} threads"));
        }
    }
}
