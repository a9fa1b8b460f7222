//! The way from a source to a statement, without PostgreSQL: source → measure → profile → render.
#![forbid(unsafe_code)]

pub mod change_list;
pub mod control;
pub mod dialect;
pub mod diff;
pub mod error;
pub mod exchange;
pub mod measure;
pub mod model;
pub mod options;
pub mod pg_text;
pub mod render;
pub mod report;
pub mod source;
