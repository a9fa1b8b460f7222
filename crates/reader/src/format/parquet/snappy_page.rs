//! A Snappy page that is decompressed in several steps, by turns with the page before it and the page after it.

use schema_profile_core::fault::Outcome;

use super::codec::UNREADABLE;
use super::header::Header;
use super::snappy::{Decoder, Progress};
use super::window::Window;
use crate::runtime::memory::{Buffer, Memory};

pub struct SnappyPage {
    pub header: Header,
    /// It holds the page's body.
    window: Window,
    expanded: Buffer,
    at: Option<Progress>,
}

impl SnappyPage {
    pub fn read(header: &Header, window: &mut Window, memory: &Memory) -> Outcome<Self> {
        let (mut expanded, levels) = (memory.buffer(), header.levels_length());
        let stored = &window.read(header.body_start, header.stored_bytes)?[..header.stored_bytes];
        header.verify(stored)?;
        expanded.resize(header.expanded_bytes)?[..levels].copy_from_slice(&stored[..levels]);
        Ok(Self { header: *header, window: window.take(memory), expanded, at: None })
    }

    /// Gets as far with the `next` page as comes for free. Damage in that one shows only when it is finished.
    pub fn finish(mut self, next: Option<&mut Self>) -> Outcome<Buffer> {
        let length = self.expanded.len();
        let mut own = self.decoder()?;
        if let Some(next) = next
            && let Ok(mut other) = next.decoder()
        {
            own.advance_with(&mut other);
            next.at = Some(other.at);
        }
        own.advance(length).ok_or(UNREADABLE)?;
        Ok(self.expanded)
    }

    fn decoder(&mut self) -> Outcome<Decoder<'_>> {
        let (Header { body_start, stored_bytes, .. }, levels) = (self.header, self.header.levels_length());
        let (input, output) =
            (&self.window.read(body_start, stored_bytes)?[levels..stored_bytes], &mut self.expanded[levels..]);
        match self.at {
            Some(at) => Ok(Decoder::resume(input, output, at)),
            None => Decoder::new(input, output).ok_or(UNREADABLE),
        }
    }
}
