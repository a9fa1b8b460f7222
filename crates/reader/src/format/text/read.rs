//! The rows of CSV and NDJSON files.

use std::collections::HashMap;
use std::sync::OnceLock;

use schema_profile_core::convert::Doubt;
use schema_profile_core::error::Result;
use schema_profile_core::model::LogicalType;
use schema_profile_core::stats::{Layout, LayoutColumn};
use schema_profile_core::text::json::Json;
use schema_profile_core::text::values::Style;

use super::chunks::Chunk;
use super::notes::Notes;
use super::{Input, Survey, csv, drafts, ndjson};
use crate::batch::written::{Kind, WrittenBuilder};
use crate::batch::{Batch, MAX_BATCH_ROWS};
use crate::format::{Header, Sink};

const BATCH_BYTES: usize = 256 << 10;

/// Surveys the file, but only once a value has turned up that can be read in two ways.
struct Styles<'a> {
    input: &'a Input<'a>,
    survey: fn(&Input) -> Result<Survey>,
    point_is_usual: bool,
    found: OnceLock<HashMap<String, Style>>,
}

impl Styles<'_> {
    fn choose_style(&self, name: &str, doubt: Doubt, is_draft: bool) -> Option<Style> {
        let options = self.input.options();
        let given = if let Doubt::Date = doubt { options.day_first } else { options.decimal_comma };
        given.map(|is_second| Style::BOTH[usize::from(is_second)]).or_else(|| {
            if is_draft {
                self.found.get()?;
            }
            let styles = self.found.get_or_init(|| {
                let columns = (self.survey)(self.input).map(|survey| survey.columns).unwrap_or_default();
                // Of two columns with one name, the first counts.
                let typed = columns.into_iter().rev().filter(|column| !column.logical.is_text());
                typed.map(|column| (column.name, column.style)).collect()
            });
            styles.get(name).copied().or(doubt.usual_style(None).filter(|_| self.point_is_usual))
        })
    }
}

/// Gathers rows into batches for a sink.
struct Rows<'a> {
    sink: &'a mut dyn Sink,
    styles: &'a Styles<'a>,
    rows_left: u64,
    /// For each chosen column, its position in a record, its name in the file, and its values so far.
    columns: Vec<(Option<usize>, String, WrittenBuilder)>,
    lines: Vec<u64>,
    bytes: usize,
}

impl<'a> Rows<'a> {
    fn new(sink: &'a mut dyn Sink, styles: &'a Styles<'a>) -> Self {
        Self { rows_left: sink.rows_left(), sink, styles, columns: Vec::new(), lines: Vec::new(), bytes: 0 }
    }

    /// NDJSON calls this again whenever the keys change, and its batch goes on.
    fn choose(&mut self, names: &[impl AsRef<str>], header: Header) -> Result<Vec<Option<usize>>> {
        let column = |name: &str| LayoutColumn::optional(name.to_owned(), LogicalType::Text);
        let layout = Layout { columns: names.iter().map(|name| column(name.as_ref())).collect(), ..Layout::default() };
        let Input { job, file, .. } = self.styles.input;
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
    fn add(&mut self, line: u64, mut push: impl FnMut(usize, &mut WrittenBuilder) -> usize) -> Result<()> {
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
    fn flush(&mut self) -> Result<()> {
        let (lines, Input { job, file, .. }) = (std::mem::take(&mut self.lines), self.styles.input);
        if lines.is_empty() {
            return Ok(());
        }
        self.bytes = 0;
        let arrays = self.columns.iter_mut().map(|(_, _, values)| Batch::column(values.finish())).collect();
        // A draft may hold rows past the limit or past an error, so it only follows what earlier rows have settled.
        let is_draft = self.sink.is_draft();
        let choose_style =
            &mut |column: usize, doubt| self.styles.choose_style(&self.columns[column].1, doubt, is_draft);
        let batch = Batch { lines: &lines, choose_style: Some(choose_style), ..Batch::new(arrays, lines.len()) };
        self.sink.take(batch).map_err(|fault| job.explain(fault, *file, None))
    }
}

pub(super) fn csv(input: &Input, sink: &mut dyn Sink) -> Result<()> {
    let (table, chunks, warnings) = csv::open(input)?;
    let styles = Styles { input, survey: csv::survey, point_is_usual: table.point_is_usual(), found: OnceLock::new() };
    let hint = "If its first row is data, set option \"header\" to false.";
    let if_none_wanted =
        table.is_named().then(|| input.malformed(1, "its header names none of the declared columns", hint));
    let header =
        Header { is_unnamed: !table.is_named(), if_none_wanted, warnings, unused: table.unused, ..Header::default() };
    let (names, mut notes) = (table.names(), table.notes.clone());
    let positions = Rows::new(sink, &styles).choose(&names, header)?;
    let write = |chunk: Chunk, sink: &mut dyn Sink, notes: &mut Notes| {
        let mut rows = Rows::new(sink, &styles);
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
        Rows::new(sink, &styles).choose(&names, Header::default())?;
    }
    // The rows before a limit have their warnings too.
    read.and(input.job.note(input.file, notes))
}

pub(super) fn ndjson(input: &Input, sink: &mut dyn Sink) -> Result<()> {
    let styles = Styles { input, survey: ndjson::survey, point_is_usual: true, found: OnceLock::new() };
    let mut rows = Rows::new(sink, &styles);
    let (mut keys, mut json) = (None::<Vec<String>>, Vec::new());
    let read = ndjson::for_each_row(input, |members, line| {
        let names = || members.iter().map(|(name, _)| &**name);
        if !keys.as_ref().is_some_and(|keys| names().eq(keys)) {
            ndjson::ensure_distinct(input, names(), line)?;
            rows.choose(keys.insert(names().map(str::to_owned).collect()), Header::default())?;
        }
        rows.add(line, |at, values| {
            let kind = match &members[at].1 {
                Json::Null => return values.push(Kind::Null, ""),
                Json::String(text) => return values.push(Kind::String, text),
                Json::Number(text) => return values.push(Kind::Number, text),
                Json::Array(_) => Kind::Array,
                _ => Kind::Other,
            };
            json.clear();
            members[at].1.print(&LogicalType::Variant, &mut json);
            values.push(kind, str::from_utf8(&json).expect("JSON is printed from text"))
        })
    });
    rows.flush().and(read.map(drop))
}
