//! The input of a load's COPY: batches as they come, in COPY's binary or text format.

use std::cell::Cell;

use pgrx::PgMemoryContexts;
use schema_profile_core::convert::{COPY_SIGNATURE, RowOrigins};
use schema_profile_core::error::Result;
use schema_profile_core::source::Batch;

use super::datum::to_server;
use super::destination::{Destination, client_is_utf8};
use super::pinned::PinnedSettings;
use super::receive::next_field;
use super::report;

/// Binary COPY buffers a thousand rows whatever their size, so it is given no batch whose rows average more than this.
const MAX_BUFFERED_ROW_BYTES: u64 = 4096;

pub struct Feed<'a> {
    next: &'a mut dyn FnMut() -> Result<Option<Batch>>,
    names: &'a [&'a str],
    destinations: &'a mut [Destination],
    /// COPY takes one format for all columns.
    pub is_binary: bool,
    ends_at_large_rows: bool,
    /// The batch that ended the input of one COPY, and begins that of the next.
    held_back: Option<Batch>,
    bytes: Vec<u8>,
    taken: usize,
    origins: RowOrigins,
    /// The rows that an earlier COPY took.
    earlier_rows: u64,
    /// It stays set after an error in fetching, which is about no row that COPY has.
    is_fetching: bool,
}

impl<'a> Feed<'a> {
    /// `next` gives `None` after the last batch.
    pub fn new(
        names: &'a [&'a str],
        destinations: &'a mut [Destination],
        next: &'a mut dyn FnMut() -> Result<Option<Batch>>,
    ) -> Self {
        Self {
            next,
            names,
            is_binary: destinations.iter().all(Destination::takes_binary),
            destinations,
            ends_at_large_rows: false,
            held_back: None,
            bytes: Vec::new(),
            taken: 0,
            origins: RowOrigins::default(),
            earlier_rows: 0,
            is_fetching: false,
        }
    }

    /// Starts the input of a COPY.
    pub fn begin(&mut self, ends_at_large_rows: bool) {
        (self.ends_at_large_rows, self.earlier_rows) = (ends_at_large_rows, self.origins.rows);
        (self.bytes, self.taken) = (if self.is_binary { COPY_SIGNATURE.to_vec() } else { Vec::new() }, 0);
    }

    pub fn has_more(&self) -> bool {
        self.held_back.is_some()
    }

    /// Gives the number of bytes written, which is 0 at the end of this COPY's input.
    pub fn read(&mut self, into: &mut [u8]) -> Result<usize> {
        if self.taken == self.bytes.len() {
            self.is_fetching = true;
            self.refill()?;
            self.is_fetching = false;
        }
        let length = into.len().min(self.bytes.len() - self.taken);
        into[..length].copy_from_slice(&self.bytes[self.taken..][..length]);
        self.taken += length;
        Ok(length)
    }

    /// Where the row that COPY counts as `line` came from.
    pub fn origin(&self, line: u64) -> Option<String> {
        self.origins.of(self.earlier_rows.checked_add(line).filter(|_| !self.is_fetching)?)
    }

    fn refill(&mut self) -> Result<()> {
        (self.bytes, self.taken) = (Vec::new(), 0);
        let Some(batch) = self.held_back.take().map_or_else(&mut *self.next, |batch| Ok(Some(batch)))? else {
            return Ok(());
        };
        if self.ends_at_large_rows && batch.bytes.len() as u64 > batch.rows * MAX_BUFFERED_ROW_BYTES {
            self.held_back = Some(batch);
            return Ok(());
        }
        self.origins.add(&batch);
        self.bytes = if self.is_binary { batch.bytes } else { self.lines(&batch) };
        Ok(())
    }

    /// The batch in COPY's text format, in the database's encoding.
    fn lines(&mut self, batch: &Batch) -> Vec<u8> {
        let (mut lines, mut rest, place) = (Vec::new(), &batch.bytes[..], Cell::new((0, 0)));
        // COPY quotes the line in the context of each notice, which fails if the client's encoding lacks a character of it.
        let (_settings, as_ascii) = (PinnedSettings::begin(), !client_is_utf8());
        let mut write = |_: &mut PgMemoryContexts| {
            for number in batch.first_row..batch.first_row + batch.rows {
                rest = &rest[2..];
                for (column, destination) in self.destinations.iter_mut().enumerate() {
                    place.set((number, column));
                    lines.extend((column > 0).then_some(b'\t'));
                    match next_field(&mut rest) {
                        Some(field) => to_server(&destination.text(field), |text| escape(text, as_ascii, &mut lines)),
                        None => lines.extend_from_slice(b"\\N"),
                    }
                }
                lines.push(b'\n');
            }
        };
        // SAFETY: nothing that PostgreSQL allocates in there is kept.
        report::with_error_context(
            || unsafe { PgMemoryContexts::new("schema_profile batch").switch_to(&mut write) },
            || Some(field_place(self.names[place.get().1], place.get().0, batch)),
        );
        lines
    }
}

/// The start of the message for a field that its type refuses.
pub fn field_place(column: &str, row: u64, batch: &Batch) -> String {
    format!("could not read column \"{column}\" in row {row} of file \"{}\"", batch.file)
}

fn escape(text: &[u8], as_ascii: bool, line: &mut Vec<u8>) {
    for &byte in text {
        match byte {
            b'\\' => line.extend_from_slice(b"\\\\"),
            b'\t' => line.extend_from_slice(b"\\t"),
            b'\n' => line.extend_from_slice(b"\\n"),
            b'\r' => line.extend_from_slice(b"\\r"),
            0x80.. if as_ascii => line.extend([b'\\', b'0' + (byte >> 6), b'0' + (byte >> 3 & 7), b'0' + (byte & 7)]),
            _ => line.push(byte),
        }
    }
}
