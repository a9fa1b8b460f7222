//! What the sender of a COPY knows about its input: how it begins, and where each row came from.

use crate::source::Batch;

pub const COPY_SIGNATURE: &[u8] = b"PGCOPY\n\xFF\r\n\0\0\0\0\0\0\0\0\0";

#[derive(Default)]
pub struct RowOrigins {
    /// Those given so far.
    pub rows: u64,
    /// Each run of a file's consecutive rows: the number of rows before it, the first one's number in the file, and the file.
    runs: Vec<(u64, u64, String)>,
}

impl RowOrigins {
    pub fn add(&mut self, batch: &Batch) {
        let goes_on = |(before, first, file): &(u64, u64, String)| {
            self.rows - before + first == batch.first_row && *file == batch.file
        };
        if !self.runs.last().is_some_and(goes_on) {
            self.runs.push((self.rows, batch.first_row, batch.file.clone()));
        }
        self.rows += batch.rows;
    }

    /// `row` counts from 1.
    pub fn of(&self, row: u64) -> Option<String> {
        let (before, first, file) = self.runs.iter().rfind(|(before, ..)| *before < row)?;
        Some(format!("row {} of file \"{file}\"", row - before + first - 1))
    }
}

/// In every language, COPY's context has the table's name and then the number of the line.
pub fn copy_line_number(context: &str, table: &str) -> Option<u64> {
    let (_, after) = context.lines().rev().find_map(|line| line.split_once("COPY")?.1.split_once(table))?;
    after.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()
}
