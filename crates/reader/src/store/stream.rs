//! An open file as the stream that crates want to read.

use std::io::{self, BufReader, Read, Seek, SeekFrom};

use schema_profile_core::control::Control;

use super::ReadAt;

/// Less than the text that is asked for at a time, which so passes the buffer by.
const LOCAL_READ_BYTES: u64 = 64 << 10;
const REMOTE_READ_BYTES: u64 = 4 << 20;

/// A failure of the store is an `Error` inside the `io::Error`.
pub struct Stream<'a> {
    file: Box<dyn ReadAt>,
    offset: u64,
    control: &'a Control,
}

impl<'a> Stream<'a> {
    pub fn buffered(file: Box<dyn ReadAt>, is_remote: bool, control: &'a Control) -> BufReader<Self> {
        let capacity = file.size().clamp(1, if is_remote { REMOTE_READ_BYTES } else { LOCAL_READ_BYTES });
        BufReader::with_capacity(capacity as usize, Self { file, offset: 0, control })
    }
}

impl Read for Stream<'_> {
    fn read(&mut self, into: &mut [u8]) -> io::Result<usize> {
        let length = self.file.size().saturating_sub(self.offset).min(into.len() as u64);
        if length > 0 {
            self.control
                .check()
                .and_then(|()| self.file.read_at(self.offset, &mut into[..length as usize]))
                .map_err(io::Error::other)?;
        }
        self.offset += length;
        self.control.advance(length);
        Ok(length as usize)
    }
}

impl Seek for Stream<'_> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        let offset = match to {
            SeekFrom::Start(offset) => Some(offset),
            SeekFrom::End(step) => self.file.size().checked_add_signed(step),
            SeekFrom::Current(step) => self.offset.checked_add_signed(step),
        };
        self.offset = offset.ok_or(io::ErrorKind::InvalidInput)?;
        Ok(self.offset)
    }
}
