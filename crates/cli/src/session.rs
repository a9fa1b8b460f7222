//! The user at a shell, as the workflow sees them.

use std::cell::RefCell;

use chrono::{DateTime, Local};
use schema_profile_core::error::{Code, Error, Result, Warned};
use schema_profile_core::model::Column;
use schema_profile_core::source::{FileRequest, Host, RemoteSettings, Rights};
use schema_profile_core::stats::{CachedFiles, Measurement};
use schema_profile_core::text::dates;
use schema_profile_core::workflow::Session;

use crate::{child, messages};

/// The default and the greatest value of the setting `max_threads`.
const DEFAULT_THREADS: usize = 8;
const MAX_THREADS: usize = 256;

pub struct Terminal {
    memory_limit: usize,
    last_measured: RefCell<Option<Vec<Column>>>,
}

impl Terminal {
    pub fn new(memory_limit: usize) -> Self {
        Self { memory_limit, last_measured: RefCell::default() }
    }

    /// The columns of the files that were last measured, before a save grew them.
    pub fn take_measured(&self) -> Option<Vec<Column>> {
        self.last_measured.take()
    }
}

impl Session for Terminal {
    fn host(&self) -> Host {
        Host {
            rights: Rights { any_local_path: true, any_remote_path: true, ..Rights::default() },
            remote: RemoteSettings::default(),
            max_threads: DEFAULT_THREADS,
            memory_limit: self.memory_limit,
        }
    }

    /// A time without a zone is local.
    fn parse_time(&self, text: &str) -> Option<i64> {
        let stamp = dates::parse(text.trim(), false)?;
        let time = DateTime::from_timestamp(stamp.seconds, stamp.nanos)?;
        let time = if stamp.is_zoned { time } else { time.naive_utc().and_local_timezone(Local).latest()?.to_utc() };
        Some(time.timestamp_micros())
    }

    fn parse_interval(&self, text: &str) -> Option<i64> {
        humantime::parse_duration(text).ok()?.as_micros().try_into().ok()
    }

    fn digest_files(&self, request: &FileRequest) -> Result<Vec<String>> {
        child::digest_files(request.clone())
    }

    fn listing_digest(&self, request: &FileRequest) -> Result<i64> {
        child::listing_digest(request.clone())
    }

    fn measure_files(&self, request: &FileRequest, cached: CachedFiles) -> Result<Warned<Measurement>> {
        let mut request = request.clone();
        // No administrator limits the option here.
        request.host.max_threads = (request.options.threads.unwrap_or(0) as usize).clamp(DEFAULT_THREADS, MAX_THREADS);
        let measured = child::measure_files(request, &cached)?;
        self.last_measured.replace(Some(measured.value.columns.clone()));
        Ok(measured)
    }

    fn measure_table(&self, _: &str) -> Result<Warned<Vec<Column>>> {
        Err(needs_server("table"))
    }

    fn measure_query(&self, _: &str) -> Result<Warned<Vec<Column>>> {
        Err(needs_server("query"))
    }

    fn warn(&self, warning: &Error) {
        messages::tell("warning", warning);
    }

    fn inform(&self, notice: &Error) {
        messages::tell("notice", notice);
    }
}

fn needs_server(format: &str) -> Error {
    Error::new(Code::Unsupported, format!("cannot measure a {format} without a server"))
        .with_hint("Call save_profile in PostgreSQL, and write what export_profile returns to a *.profile.json.")
}
