//! Where COPY data goes: to the caller, or into a draft that another thread makes of later rows.

use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::fault::Outcome;
use schema_profile_core::source;

use super::writer::{Emit, RowWriter};
use crate::batch::Batch;
use crate::format::{Draft, Header, Sink};

/// A few bytes of a file can make any amount of COPY data. More than this is left to the output, which holds none back.
const DRAFT_BYTES: usize = 2 << 20;

pub(super) struct Output<'a> {
    pub writer: RowWriter<'a>,
    pub emit: Emit<'a>,
}

impl Sink for Output<'_> {
    fn choose(&mut self, header: Header) -> Outcome<Vec<Option<usize>>> {
        self.writer.choose(header)
    }

    fn take(&mut self, batch: Batch) -> Outcome<()> {
        self.writer.write(batch, self.emit)
    }

    fn rows_left(&self) -> u64 {
        self.writer.rows_left
    }

    fn draft<'s>(&self) -> Option<Box<dyn Draft + 's>>
    where
        Self: 's,
    {
        Some(Box::new(Drafted::after(&self.writer)))
    }

    fn adopt(&mut self, drafted: Vec<source::Batch>) -> Result<bool> {
        if drafted.iter().map(|batch| batch.rows).sum::<u64>() >= self.writer.rows_left {
            return Ok(false);
        }
        drafted.into_iter().try_for_each(|batch| self.writer.pass(batch, self.emit)).map(|()| true)
    }
}

struct Drafted<'a> {
    writer: RowWriter<'a>,
    batches: Vec<source::Batch>,
    /// How many the writer had when the draft began.
    warnings: usize,
}

impl<'a> Drafted<'a> {
    fn after(writer: &RowWriter<'a>) -> Self {
        let mut draft = Self { writer: writer.clone(), batches: Vec::new(), warnings: 0 };
        draft.writer.max_row_bytes = writer.max_row_bytes.min(DRAFT_BYTES);
        draft.writer.rejects_left = 0;
        draft.finish();
        draft
    }
}

impl Sink for Drafted<'_> {
    fn choose(&mut self, header: Header) -> Outcome<Vec<Option<usize>>> {
        self.writer.choose(header)
    }

    fn take(&mut self, batch: Batch) -> Outcome<()> {
        self.writer.write(batch, &mut |batch| {
            self.batches.push(batch);
            let is_full = self.batches.iter().map(|batch| batch.bytes.len()).sum::<usize>() > DRAFT_BYTES;
            if is_full { Err(Error::new(Code::Limit, "the draft is full")) } else { Ok(()) }
        })
    }

    fn is_draft(&self) -> bool {
        true
    }

    fn draft<'s>(&self) -> Option<Box<dyn Draft + 's>>
    where
        Self: 's,
    {
        Some(Box::new(Self::after(&self.writer)))
    }
}

impl Draft for Drafted<'_> {
    fn finish(&mut self) -> Option<Vec<source::Batch>> {
        let mut batches = std::mem::take(&mut self.batches);
        batches.extend(self.writer.finish_batch());
        let warnings = self.writer.columns.warnings.len();
        (std::mem::replace(&mut self.warnings, warnings) == warnings).then_some(batches)
    }
}
