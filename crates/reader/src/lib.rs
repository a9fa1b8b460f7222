//! All that touches a data file: store → table → format, and from there to a measurement or to rows.
#![forbid(unsafe_code)]

mod batch;
mod digest;
mod discover;
mod format;
mod measure;
mod rows;
pub mod runtime;
mod store;
mod table;

pub use digest::digest_files;
pub use discover::discover;
pub use format::parquet::NeededPages;
pub use measure::{listing_digest, measure_batches, measure_files};
pub use rows::read_rows;
