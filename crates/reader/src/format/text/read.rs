//! The rows of CSV, NDJSON and JSON files.

use std::sync::Arc;

use schema_profile_core::error::Result;
use schema_profile_core::model::LogicalType;
use schema_profile_core::stats::{Layout, LayoutColumn};

use super::chunks::{Chunk, Chunks};
use super::forms::ColumnForms;
use super::ndjson::Stop;
use super::notes::Notes;
use super::{Input, csv, drafts, ndjson};
use crate::batch::written::{Kind, WrittenBuilder};
use crate::batch::{Batch, MAX_BATCH_ROWS};
use crate::format::{Header, Sink};

const BATCH_BYTES: usize = 256 << 10;

/// Gathers rows into batches for a sink.
pub(crate) struct Rows<'a> {
    sink: &'a mut dyn Sink,
    input: &'a Input<'a>,
    rows_left: u64,
    /// For each chosen column, its position in a record, its name in the file, and its values so far.
    columns: Vec<(Option<usize>, String, WrittenBuilder)>,
    /// For each of them, once a value has asked.
    forms: Vec<Option<Arc<ColumnForms>>>,
    lines: Vec<u64>,
    bytes: usize,
}

impl<'a> Rows<'a> {
    pub fn new(sink: &'a mut dyn Sink, input: &'a Input<'a>) -> Self {
        Self {
            rows_left: sink.rows_left(),
            sink,
            input,
            columns: Vec::new(),
            forms: Vec::new(),
            lines: Vec::new(),
            bytes: 0,
        }
    }

    /// NDJSON calls this again whenever the keys change, and its batch goes on.
    pub fn choose(&mut self, names: &[impl AsRef<str>], header: Header) -> Result<Vec<Option<usize>>> {
        let column = |name: &str| LayoutColumn::optional(name.to_owned(), LogicalType::Text);
        let layout = Layout { columns: names.iter().map(|name| column(name.as_ref())).collect(), ..Layout::default() };
        let Input { job, file, .. } = self.input;
        let positions = self.sink.choose(Header { layout: layout.into(), ..header });
        let positions = positions.map_err(|fault| job.explain(fault, *file, None))?;
        self.keep(names, &positions);
        Ok(positions)
    }

    /// Goes on with the `positions` that the sink has chosen.
    fn keep(&mut self, names: &[impl AsRef<str>], positions: &[Option<usize>]) {
        self.columns.resize_with(positions.len(), || (None, String::new(), WrittenBuilder::new()));
        for ((position, name, _), chosen) in self.columns.iter_mut().zip(positions) {
            *position = *chosen;
            chosen.inspect(|chosen| names[*chosen].as_ref().clone_into(name));
        }
    }

    /// `push` adds the value at a position of the record, and gives its length.
    pub fn add(&mut self, line: u64, mut push: impl FnMut(usize, &mut WrittenBuilder) -> usize) -> Result<()> {
        for (position, _, values) in &mut self.columns {
            match position {
                Some(position) => self.bytes += push(*position, values),
                None => _ = values.push(Kind::Missing, ""),
            }
        }
        self.lines.push(line);
        self.rows_left = self.rows_left.saturating_sub(1);
        let is_full = self.bytes >= BATCH_BYTES || self.lines.len() >= MAX_BATCH_ROWS || self.rows_left == 0;
        if is_full { self.flush() } else { Ok(()) }
    }

    /// Also called after a failure, since an earlier row may hold an error of its own.
    pub fn flush(&mut self) -> Result<()> {
        let (lines, Input { job, file, .. }) = (std::mem::take(&mut self.lines), self.input);
        if lines.is_empty() {
            return Ok(());
        }
        self.bytes = 0;
        let arrays = self.columns.iter_mut().map(|(_, _, values)| Batch::column(values.finish())).collect();
        // A draft may hold rows past the limit or past an error, so it only follows what earlier rows have settled.
        let is_draft = self.sink.is_draft();
        self.forms.resize(self.columns.len(), None);
        let choose_form = &mut |column: usize, row: usize, clue, text: &str| {
            let name = &self.columns[column].1;
            let forms = self.forms[column].get_or_insert_with(|| job.forms.of(self.input, name));
            if is_draft && !forms.is_settled(clue) {
                return Ok(None);
            }
            forms.choose(self.input, name, clue, text, lines[row])
        };
        let batch = Batch { lines: &lines, choose_form: Some(choose_form), ..Batch::new(arrays, lines.len()) };
        self.sink.take(batch).map_err(|fault| job.explain(fault, *file, None))
    }
}

pub(super) fn csv(input: &Input, sink: &mut dyn Sink) -> Result<()> {
    let (table, chunks, warnings) = csv::open(input)?;
    let hint = "If its first row is data, set option \"header\" to false.";
    let if_none_wanted =
        table.is_named().then(|| input.malformed(1, "its header names none of the declared columns", hint));
    let header =
        Header { is_unnamed: !table.is_named(), if_none_wanted, warnings, unused: table.unused, ..Header::default() };
    let (names, mut notes) = (table.names(), table.notes.clone());
    let positions = Rows::new(sink, input).choose(&names, header)?;
    let write = |chunk: Chunk, sink: &mut dyn Sink, notes: &mut Notes| {
        let mut rows = Rows::new(sink, input);
        rows.keep(&names, &positions);
        let read = table.for_each_row_noting(chunk, notes, |fields, line| {
            rows.add(line, |at, values| {
                values.push(if fields[at].is_null() { Kind::Null } else { Kind::Field }, fields[at].text)
            })
        });
        rows.flush().and(read)
    };
    let append = |notes: &mut Notes, later| notes.append(later, input.options().max_rejects);
    let read = drafts::write_rows(chunks, |bytes| table.last_end(bytes), sink, &mut notes, write, append);
    if notes.fills_unused && read.is_ok() {
        Rows::new(sink, input).choose(&names, Header::default())?;
    }
    // The rows before a limit have their warnings too.
    read.and(input.job.note(input.file, notes))
}

pub(super) fn ndjson(input: &Input, sink: &mut dyn Sink) -> Result<()> {
    let write = |chunk: Chunk, sink: &mut dyn Sink, notes: &mut Notes| {
        let (mut rows, mut row) = (Rows::new(sink, input), ndjson::Row::default());
        let read = ndjson::for_each_object(input, chunk, notes, |scanner, line, _| {
            if row.read(scanner)? {
                rows.choose(&row.keys, Header::default()).map_err(Stop::Failed)?;
            }
            rows.add(line, |at, values| row.push(at, values)).map_err(Stop::Failed)
        });
        rows.flush().and(read)
    };
    let mut notes = Notes::default();
    let append = |notes: &mut Notes, later| notes.append(later, input.options().max_rejects);
    let read = drafts::write_rows(Chunks::open(input)?, ndjson::last_end(input), sink, &mut notes, write, append);
    read.and(input.job.note(input.file, notes))
}
