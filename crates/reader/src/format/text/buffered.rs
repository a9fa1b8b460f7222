//! A file's text, a buffer at a time.

use schema_profile_core::error::Result;

use super::Input;
use super::decode::Decoded;

pub(super) struct Buffered<'a> {
    pub decoded: Decoded<'a>,
    pub text: String,
    pub is_last: bool,
    /// The line on which `text` begins.
    pub line: u64,
}

impl<'a> Buffered<'a> {
    pub fn open(input: &Input<'a>) -> Result<Self> {
        let mut buffered = Self { decoded: input.open()?, text: String::new(), is_last: false, line: 1 };
        buffered.advance(input, 0)?;
        Ok(buffered)
    }

    /// Drops what is `consumed`, and reads at least as much again as is left, so that a long record takes linear time.
    pub fn advance(&mut self, input: &Input, consumed: usize) -> Result<()> {
        self.text.drain(..consumed);
        if self.text.len() > input.max_record_bytes {
            return Err(input.too_long(self.line));
        }
        let wanted = (2 * self.text.len()).min(input.max_record_bytes);
        // Until a line ends there is nothing to look at.
        let mut has_break = false;
        while !self.is_last && self.text.len() <= if has_break { wanted } else { input.max_record_bytes } {
            let start = self.text.len();
            self.is_last = !self.decoded.append_to(&mut self.text)?;
            has_break = has_break || memchr::memchr2(b'\n', b'\r', &self.text.as_bytes()[start..]).is_some();
        }
        if !has_break && self.text.len() > input.max_record_bytes {
            return Err(input.too_long(self.line));
        }
        Ok(())
    }
}
