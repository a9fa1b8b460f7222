//! Reading a column chunk's bytes in few calls.

use std::sync::Arc;

use schema_profile_core::fault::{Fault, Outcome};

use super::file::Contents;
use crate::runtime::memory::{Buffer, Memory};

/// Read past what is needed, to catch the next header or the next small pages.
pub const READ_AHEAD_BYTES: u64 = 16 << 10;

/// The bytes of the file that were read last.
pub struct Window {
    pub file: Arc<Contents>,
    buffer: Buffer,
    start: u64,
    chunk_end: u64,
}

impl Window {
    pub fn new(file: Arc<Contents>, chunk_end: u64, memory: &Memory) -> Self {
        Self { file, buffer: memory.buffer(), start: 0, chunk_end }
    }

    /// Gives away what was read, and goes on with nothing.
    pub fn take(&mut self, memory: &Memory) -> Self {
        std::mem::replace(self, Self::new(self.file.clone(), self.chunk_end, memory))
    }

    /// At least `length` bytes from `offset` on.
    pub fn read(&mut self, offset: u64, length: usize) -> Outcome<&[u8]> {
        let (file, end) = (&*self.file, offset + length as u64);
        if end > file.data_end {
            return Err(Fault::Cut);
        }
        if offset >= file.tail_start {
            return Ok(&file.tail[(offset - file.tail_start) as usize..(file.data_end - file.tail_start) as usize]);
        }
        if offset < self.start || end > self.start + self.buffer.len() as u64 {
            let end = end.max((end + READ_AHEAD_BYTES).min(self.chunk_end));
            self.start = offset;
            file.bytes.read_at(offset, self.buffer.resize((end - offset) as usize)?)?;
        }
        Ok(&self.buffer[(offset - self.start) as usize..])
    }
}
