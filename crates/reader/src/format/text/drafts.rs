//! Gives a file's rows to a sink, with all idle threads at work on them.
//!
//! Each thread writes its chunks into a draft. One that meets an error, a warning or the limit is thrown away, and the
//! sink is given that chunk itself. So rows, row numbers and messages are those of a single thread.

use std::ops::ControlFlow;

use schema_profile_core::error::Result;

use super::chunks::{Chunk, Chunks};
use crate::format::{Draft, Sink};

/// `write` gives a chunk's rows to a sink. It is handed `tally` only for the sink itself, in the file's order, and
/// must fail where it lacks it but has something to count, such as a rejected row.
pub(super) fn write_rows<T>(
    chunks: Chunks,
    last_end: impl Fn(&[u8]) -> Option<usize> + Sync,
    sink: &mut dyn Sink,
    tally: &mut T,
    write: impl Fn(Chunk, &mut dyn Sink, Option<&mut T>) -> Result<()> + Sync,
) -> Result<()> {
    let model = sink.draft();
    let work = |own: &mut Option<Box<dyn Draft>>, chunk: Chunk| {
        *own = own.take().or_else(|| model.as_ref()?.draft());
        let drafted = own.as_mut().and_then(|draft| {
            let is_written = write(chunk, &mut **draft, None).is_ok();
            draft.finish().filter(|_| is_written)
        });
        Ok((drafted, chunk.text.to_owned(), chunk.line))
    };
    let take = |(drafted, text, line): (Option<_>, String, u64)| {
        if !drafted.map_or(Ok(false), |drafted| sink.adopt(drafted))? {
            write(Chunk { text: &text, line }, sink, Some(tally))?;
        }
        Ok(ControlFlow::Continue(()))
    };
    chunks.for_each(last_end, work, take).map(drop)
}
