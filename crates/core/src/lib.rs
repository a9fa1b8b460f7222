//! Profiles, their history and their rendering. Nothing here opens a file or knows a server.
#![forbid(unsafe_code)]

pub mod change_list;
pub mod control;
pub mod convert;
pub mod dialect;
pub mod diff;
pub mod error;
pub mod exchange;
pub mod fault;
pub mod gate;
pub mod model;
pub mod options;
pub mod pg_text;
pub mod protocol;
pub mod render;
pub mod report;
pub mod source;
pub mod stats;
pub mod text;
pub mod workflow;
