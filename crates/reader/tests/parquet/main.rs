//! The fast Parquet reader against a slow, obvious one, on seeded files.
//!
//! `PARQUET_TEST_ROUNDS=20 cargo test --test parquet` tries twenty times as many seeds.

mod compare;
mod damage;
mod equality;
mod generator;
mod merging;
mod reference;

/// The seeds of a test that tries `count` cases in an ordinary run.
fn seeds(count: u64) -> std::ops::Range<u64> {
    let rounds = std::env::var("PARQUET_TEST_ROUNDS").map_or(1, |text| text.parse().unwrap());
    0..count * rounds
}
