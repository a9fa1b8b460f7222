//! Gives a file's rows to a sink, with all idle threads at work on them.
//!
//! Each thread writes its chunks into a draft. One that meets an error, a warning or the limit is thrown away, and the
//! sink is given that chunk itself. So rows, row numbers and messages are those of a single thread.

use std::ops::ControlFlow;

use schema_profile_core::error::Result;

use super::chunks::{Chunk, Chunks};
use crate::format::{Draft, Sink};

/// `write` gives a chunk's rows to a sink, and adds to the notes. A draft has notes of its own, for `append` to add.
pub(super) fn write_rows<N: Default + Send>(
    chunks: Chunks,
    last_end: impl Fn(&[u8]) -> Option<usize> + Sync,
    sink: &mut dyn Sink,
    notes: &mut N,
    write: impl Fn(Chunk, &mut dyn Sink, &mut N) -> Result<()> + Sync,
    append: impl Fn(&mut N, N) -> Result<()>,
) -> Result<()> {
    let model = sink.draft();
    let work = |own: &mut Option<Box<dyn Draft>>, chunk: Chunk| {
        *own = own.take().or_else(|| model.as_ref()?.draft());
        let mut noted = N::default();
        let drafted = own.as_mut().and_then(|draft| {
            let is_written = write(chunk, &mut **draft, &mut noted).is_ok();
            draft.finish().filter(|_| is_written)
        });
        Ok((drafted, noted, chunk.text.to_owned(), chunk.line, chunk.offset))
    };
    let take = |(drafted, noted, text, line, offset): (Option<_>, N, String, u64, u64)| {
        match drafted.map_or(Ok(false), |drafted| sink.adopt(drafted))? {
            true => append(notes, noted)?,
            false => write(Chunk { text: &text, line, offset }, sink, notes)?,
        }
        Ok(ControlFlow::Continue(()))
    };
    chunks.for_each(last_end, work, take).map(drop)
}
