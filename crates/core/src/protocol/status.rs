//! What a worker is doing, told on its standard error. Nobody waits on that pipe, so a line for each file wakes no
//! process, and what was written before a death can still be read after it.

use std::borrow::Cow;
use std::collections::{BTreeMap, BTreeSet};
use std::io::{self, Write};

use serde::{Deserialize, Serialize};

/// ASCII's record separator, which tells a status from whatever else is printed.
const MARK: u8 = 0x1E;
const MAX_LINE_BYTES: usize = 64 << 10;
const MAX_PRINTED_BYTES: usize = 1000;

#[derive(Serialize, Deserialize)]
pub enum Status<'a> {
    Progress(String),
    /// Those that have been read, and those expected in all.
    Bytes(u64, u64),
    /// A thread's number, and the file that it turns to.
    Reading(u32, Option<Cow<'a, str>>),
    /// The thread that is bringing the worker down.
    Crashing(u32),
}

impl Status<'_> {
    pub fn write(&self, mut to: impl Write) -> io::Result<()> {
        to.write_all(&[MARK])?;
        serde_json::to_writer(&mut to, self)?;
        to.write_all(b"\n")
    }
}

/// All that a worker's standard error has told so far.
#[derive(Default)]
pub struct StatusLog {
    pub progress: String,
    pub bytes: (u64, u64),
    reading: BTreeMap<u32, String>,
    crashing: Option<u32>,
    printed: Vec<u8>,
    line: Vec<u8>,
}

impl StatusLog {
    pub fn push(&mut self, mut bytes: &[u8]) {
        while let Some(end) = memchr::memchr(b'\n', bytes) {
            self.line.extend_from_slice(&bytes[..=end]);
            self.end_line();
            bytes = &bytes[end + 1..];
        }
        self.line.extend(bytes.iter().take(MAX_LINE_BYTES.saturating_sub(self.line.len())));
    }

    fn end_line(&mut self) {
        let (printed, status) = self.line.split_at(memchr::memrchr(MARK, &self.line).unwrap_or(self.line.len()));
        self.printed.extend_from_slice(printed);
        self.printed.drain(..self.printed.len().saturating_sub(MAX_PRINTED_BYTES));
        match status.get(1..).and_then(|json| serde_json::from_slice(json).ok()) {
            Some(Status::Progress(progress)) => self.progress = progress,
            Some(Status::Bytes(done, total)) => self.bytes = (done, total),
            Some(Status::Reading(thread, Some(path))) => drop(self.reading.insert(thread, path.into_owned())),
            Some(Status::Reading(thread, None)) => drop(self.reading.remove(&thread)),
            Some(Status::Crashing(thread)) => self.crashing = self.crashing.or(Some(thread)),
            None => {}
        }
        self.line.clear();
    }

    /// The file of the thread that crashed, or else those of all threads.
    pub fn files(&self) -> BTreeSet<&str> {
        match self.crashing.and_then(|thread| self.reading.get(&thread)) {
            Some(file) => BTreeSet::from([file.as_str()]),
            None => self.reading.values().map(String::as_str).collect(),
        }
    }

    /// The last that was printed beside the statuses, such as a panic's message.
    pub fn printed(&self) -> String {
        String::from_utf8_lossy(&self.printed).trim().to_owned()
    }
}
