//! A file's text, a buffer at a time.

use schema_profile_core::error::Result;

use super::Input;
use super::chunks::Chunks;

pub(super) struct Buffered<'a> {
    pub chunks: Chunks<'a>,
    pub text: String,
    pub is_last: bool,
    /// The line on which `text` begins.
    pub line: u64,
}

impl<'a> Buffered<'a> {
    pub fn open(input: &'a Input<'a>) -> Result<Self> {
        let mut buffered = Self { chunks: Chunks::open(input)?, text: String::new(), is_last: false, line: 1 };
        buffered.advance(input, 0)?;
        Ok(buffered)
    }

    /// Drops what is `consumed`, and reads more.
    pub fn advance(&mut self, _: &Input, consumed: usize) -> Result<()> {
        let left = self.text.len() - consumed;
        if consumed > 0 {
            self.chunks.skip(consumed);
        }
        loop {
            let (text, is_last) = self.chunks.peek()?;
            if is_last || text.len() > left {
                self.is_last = is_last;
                text.clone_into(&mut self.text);
                return Ok(());
            }
        }
    }
}
