//! The table in a CSV file: its columns, and the rows in each chunk of its text.

use std::ops::ControlFlow;
use std::sync::OnceLock;

use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::stats::CsvLayout;

use super::chunks::{Chunk, Chunks, count_lines};
use super::detect::{has_only_copy_escapes, is_control, look_at_top};
use super::dialect::{Dialect, Names};
use super::notes::{Notes, Suspicion};
use super::records::{Field, Record, Records};
use super::sample::{Sample, Top};
use super::{Input, totals};

const ESCAPE_HINT: &str = "If a backslash escapes quotes, as Spark writes them, set option \"escape\" to \"\\\\\".";
const QUOTE_HINT: &str =
    "Double each quote inside a quoted field, or set option \"quote\" to \"\" if the file has no quoting.";
const ROW_NAMES_HINT: &str = "If these are row names, as R writes them, set option \"header\" to true. Else quote fields that hold the delimiter.";
const WIDTH_HINT: &str = "Quote the fields that hold the delimiter, or set option \"delimiter\", \"quote\" or \"skip\". \
    Option \"max_rejects\" skips such rows.";

pub(crate) struct Table<'a> {
    input: &'a Input<'a>,
    dialect: Dialect,
    /// One for each field of a row, and empty where the column has none.
    names: Vec<String>,
    /// How many columns at the end have no name in a header. Spreadsheets write those that were once in use.
    pub unnamed: usize,
    /// How many of them also have no value in the first rows.
    pub unused: usize,
    /// About the lines before the rows. Those of the chunks are appended to them.
    pub notes: Notes,
    /// The warning about a last row of totals, once a chunk has ended in what may be one.
    pub(super) total: OnceLock<Option<Error>>,
    /// Without what only its rows show.
    pub layout: CsvLayout,
}

impl<'a> Table<'a> {
    /// Takes the titles and the header off `chunks`.
    pub fn open(input: &'a Input<'a>, dialect: &Dialect, chunks: &mut Chunks) -> Result<Self> {
        let (table, start) = look_at_top(input, chunks, |top| {
            let sample = Sample::new(top, &dialect.marks);
            Ok((Self::of(input, dialect, top, &sample)?, !sample.rows.is_empty()))
        })?;
        chunks.skip(start);
        Ok(table)
    }

    /// With the position at which its rows begin.
    fn of(input: &'a Input<'a>, dialect: &Dialect, top: Top, sample: &Sample) -> Result<(Self, usize)> {
        let (options, path, mut titles) = (input.options(), input.path(), sample.count_titles(input.options()));
        let mut table = Self {
            input,
            dialect: dialect.clone(),
            names: Vec::new(),
            unnamed: 0,
            unused: 0,
            notes: Notes::default(),
            total: OnceLock::new(),
            layout: CsvLayout::default(),
        };
        let (mut start, line) = (top.start, |at: usize| 1 + count_lines(&top.text.as_bytes()[..at]));
        match (&dialect.names, sample.rows.get(titles)) {
            (Names::Own, Some(header)) => {
                if let Some((at, reason)) = sample.faults.first().filter(|(at, _)| *at < header.range.start) {
                    return Err(input.malformed(line(*at), reason, QUOTE_HINT));
                }
                let mut records = Records::new(
                    Chunk { text: &top.text[header.range.clone()], line: line(header.range.start), offset: 0 },
                    &dialect.marks,
                );
                let names = records.next(|record, fields| match record.fault {
                    Some(reason) => Err(input.malformed(record.line, reason, QUOTE_HINT)),
                    None => Ok(fields.iter().map(|field| field.text.trim().to_owned()).collect()),
                });
                (table.names, start) = (names.transpose()?.unwrap_or_default(), header.range.end);
                if sample.has_row_names(options) {
                    table.names.insert(0, String::new());
                    let message =
                        format!("the header of file \"{path}\" is one field short, so its first column has no name");
                    if options.header.is_none() && !header.is_all_quoted() {
                        let warning = Error::new(Code::BadFile, message).with_hint(ROW_NAMES_HINT);
                        table.notes.warnings.insert(Suspicion::RowNames, warning);
                    }
                }
            }
            (_, Some(_)) if !sample.is_full_width(titles) && options.max_rejects == 0 => {
                let reason = "its first lines have fewer fields than the rest, and no header follows them";
                return Err(input.malformed(1, reason, "Set option \"delimiter\", or \"skip\" and \"header\"."));
            }
            (Names::Borrowed(names), _) => (table.names, titles) = (names.to_vec(), 0),
            // The first row may be one of those to skip.
            _ if options.max_rejects > 0 => (table.names, titles) = (vec![String::new(); sample.width], 0),
            _ => {
                (table.names, titles) =
                    (vec![String::new(); sample.rows.first().map_or(0, |first| first.fields.len())], 0)
            }
        }
        if titles > 0 {
            let lines = if titles == 1 { "a line".to_owned() } else { format!("{titles} lines") };
            let warning = Error::new(Code::BadFile, format!("skipped {lines} above the header of file \"{path}\""))
                .with_hint("Option \"skip\" says how many lines to skip, and silences this.");
            table.notes.warnings.insert(Suspicion::Titles, warning);
        }
        if table.is_named() {
            table.unnamed = table.names.iter().rev().take_while(|name| name.is_empty()).count();
            let used = sample.rows[titles..]
                .iter()
                .filter_map(|row| row.fields.iter().rposition(|field| !field.text.is_empty()));
            table.unused = table.unnamed.min(table.names.len().saturating_sub(used.max().map_or(0, |last| last + 1)));
        }
        let header = sample.rows.get(titles).filter(|_| dialect.names == Names::Own);
        table.describe(top.text, header.map_or(start, |header| header.range.start), start);
        Ok((table, start))
    }

    /// `header` and `rows` are where those begin in `text`.
    fn describe(&mut self, text: &str, header: usize, rows: usize) {
        let (Dialect { marks, is_padded, quotes_all, .. }, options) = (&self.dialect, self.input.options());
        let lines = |end: usize| count_lines(&text.as_bytes()[..end]);
        let rest = &text[text[..rows].trim_end_matches(['\r', '\n']).len()..];
        let rest = &rest[rest.find(['\r', '\n']).unwrap_or(rest.len())..];
        self.layout = CsvLayout {
            delimiter: marks.delimiter.clone(),
            quote: marks.quote.map(char::from),
            escape: marks.escape.map(char::from),
            line_end: ["\r\n", "\r"].into_iter().find(|end| rest.starts_with(end)).unwrap_or("\n").to_owned(),
            width: self.names.len(),
            title_lines: lines(header),
            header_lines: (lines(rows) - lines(header)).max((header < rows).into()),
            is_padded: *is_padded,
            quotes_all: *quotes_all,
            nulls: options.nulls.clone(),
            keeps_empty_rows: options.keep_empty_rows,
            ..CsvLayout::default()
        };
    }

    /// By its own header, or by another file's.
    pub fn is_named(&self) -> bool {
        self.dialect.names != Names::Numbered
    }

    pub fn delimiter(&self) -> &str {
        &self.dialect.marks.delimiter
    }

    /// As the header has them.
    pub(super) fn into_written_names(self) -> Vec<String> {
        self.names
    }

    pub fn names(&self) -> Vec<String> {
        let name = |(index, name): (usize, &String)| {
            if name.is_empty() { format!("column{}", index + 1) } else { name.clone() }
        };
        self.names.iter().enumerate().map(name).collect()
    }

    /// For `Chunks::for_each`.
    pub fn last_end(&self, bytes: &[u8]) -> Option<usize> {
        self.dialect.marks.last_end(bytes)
    }

    /// Calls `visit` with each row of a chunk, which has a field for each name, and with its line.
    #[inline]
    pub fn for_each_row(&self, chunk: Chunk, visit: impl FnMut(&[Field], u64) -> Result<()>) -> Result<Notes> {
        let mut notes = Notes::default();
        self.for_each_row_noting(chunk, &mut notes, visit).map(|()| notes)
    }

    /// The same, with notes that are kept where `visit` fails.
    #[inline]
    pub fn for_each_row_noting(
        &self,
        chunk: Chunk,
        notes: &mut Notes,
        mut visit: impl FnMut(&[Field], u64) -> Result<()>,
    ) -> Result<()> {
        let (options, dialect, width) = (self.input.options(), &self.dialect, self.names.len());
        self.input.job.control.check()?;
        let is_touched_up = dialect.is_padded || dialect.quotes_all || !options.nulls.is_empty();
        let may_be_copy_text = options.escape.is_none()
            && dialect.marks.escape.is_none()
            && memchr::memchr(b'\\', chunk.text.as_bytes()).is_some();
        let mut records = Records::new(chunk, &dialect.marks);
        if self.input.job.options.limit.is_none() && totals::may_end(chunk.text, &dialect.marks.delimiter) {
            let total = self.total.get_or_init(|| totals::warning(self.input, dialect));
            notes.warnings.extend(total.clone().map(|warning| (Suspicion::Total, warning)));
        }
        let mut take = |record: Record, fields: &mut [Field]| {
            let is_usual =
                record.fault.is_none() && fields.len() == width && fields[0].text.as_bytes().first() > Some(&b' ');
            if !is_usual && !self.is_row(record, fields, notes)? {
                return Ok(());
            }
            if record.lines > 1 || may_be_copy_text {
                self.note_suspicions(record, fields, may_be_copy_text, notes);
            }
            if is_touched_up {
                fields.iter_mut().for_each(|field| self.touch_up(field));
            }
            notes.fills_unused |= fields[width - self.unused..width].iter().any(|field| !field.text.is_empty());
            notes.rejects.pass(self.input.job);
            visit(&fields[..width], record.line)
        };
        while records.next(&mut take).transpose()?.is_some() {}
        Ok(())
    }

    /// The same for all of a file, in order and on this thread's behalf, with the file's notes.
    pub fn for_each_row_in_order(
        &self,
        chunks: Chunks,
        mut visit: impl FnMut(&[Field], u64) -> Result<()>,
    ) -> Result<Notes> {
        let mut notes = self.notes.clone();
        let copy = |(): &mut (), chunk: Chunk| Ok((chunk.text.to_owned(), chunk.line, chunk.offset));
        chunks.for_each(
            |bytes| self.last_end(bytes),
            copy,
            |(text, line, offset)| {
                notes.append(
                    self.for_each_row(Chunk { text: &text, line, offset }, &mut visit)?,
                    self.input.options().max_rejects,
                )?;
                Ok(ControlFlow::Continue(()))
            },
        )?;
        Ok(notes)
    }

    /// False for a blank line, a row without a value that is not kept, and a row that is rejected.
    fn is_row(&self, record: Record, fields: &mut [Field], notes: &mut Notes) -> Result<bool> {
        let (options, width) = (self.input.options(), self.names.len());
        let is_blank = |field: &Field| (!field.is_quoted || fields.len() > 1) && field.text.trim_ascii().is_empty();
        let line = record.text.trim_end_matches(['\n', '\r']);
        let is_copy_text = self.dialect.marks.is_copy_text();
        // Files from DOS end in Control-Z, and COPY text may end in a line of its own.
        if line.trim_ascii() == "\u{1A}" || (is_copy_text && line == "\\.") {
            return Ok(false);
        }
        if record.fault.is_none() && fields.len() == 1 && width != 1 && line.trim_ascii().is_empty() {
            return Ok(false);
        }
        let fits = fields.len() >= width
            && fields[width..].iter().all(|field| field.is_null() || (is_copy_text && field.text.is_empty()));
        if record.fault.is_none() && !is_copy_text && fields.iter().all(is_blank) {
            let is_kept = options.keep_empty_rows && width > 0 && fields.len() >= width;
            notes.empty_rows += u64::from(!is_kept);
            return Ok(is_kept);
        }
        if record.fault.is_some() || !fits {
            notes.rejects.add(self.input, self.malformed(record, fields.len()), line)?;
        }
        Ok(record.fault.is_none() && fits)
    }

    #[cold]
    fn malformed(&self, record: Record, fields: usize) -> Error {
        let marks = &self.dialect.marks;
        let may_escape = marks.escape.is_none()
            && marks.quote.is_some_and(|quote| record.text.contains(&format!("\\{}", char::from(quote))));
        let count = || {
            let noun = if fields == 1 { "field" } else { "fields" };
            let span = if record.lines > 1 { format!(" in {} lines", record.lines) } else { String::new() };
            format!("it has {fields} {noun}{span}, and the first row has {}", self.names.len())
        };
        let hint = match record.fault {
            _ if may_escape => ESCAPE_HINT,
            Some(_) if marks.is_copy_text() => "Write the file in UTF-8, or set option \"escape\" to \"\".",
            Some(_) if marks.escape.is_none() && is_control(&marks.delimiter) => {
                "Set option \"quote\" to \"\" if the file has no quoting, and also \"escape\" to \"\\\\\" if it is COPY text."
            }
            Some(_) => QUOTE_HINT,
            None => WIDTH_HINT,
        };
        self.input.malformed(record.line, &record.fault.map_or_else(count, str::to_owned), hint)
    }

    /// Rows that parse, but that another option would read otherwise.
    fn note_suspicions(&self, record: Record, fields: &[Field], may_be_copy_text: bool, notes: &mut Notes) {
        let (options, delimiter, path) = (self.input.options(), &*self.dialect.marks.delimiter, self.input.path());
        let is_escaped = |Field { text, is_quoted }: &Field| match *text {
            _ if *is_quoted || options.nulls.iter().any(|null| null == text) => false,
            "\\N" => true,
            _ => is_control(delimiter) && text.contains('\\') && has_only_copy_escapes(text, '\\'),
        };
        if may_be_copy_text && !notes.warnings.contains_key(&Suspicion::CopyText) && fields.iter().any(is_escaped) {
            let message = format!(
                "read the backslashes at line {} of file \"{path}\" as they are, but they may be escapes",
                record.line
            );
            let hint = "For PostgreSQL's COPY text set option \"escape\" to \"\\\\\" and \"quote\" to \"\". To keep them, \
                set \"escape\" to \"\". Option \"null\" names the text for NULL.";
            notes.warnings.insert(Suspicion::CopyText, Error::new(Code::BadFile, message).with_hint(hint));
        }

        // Commas and semicolons are common in text, so there two lines that look like rows say little,
        // unless damage is expected.
        let fewest_lines = if matches!(delimiter, "," | ";") && options.max_rejects == 0 { 3 } else { 2 };
        let is_whole_row = |line: &str| line.split(delimiter).count() == fields.len();
        if options.quote.is_none()
            && record.lines >= fewest_lines
            && fields.len() > 1
            && self.dialect.marks.quote.is_some()
            && !notes.warnings.contains_key(&Suspicion::StrayQuote)
            && record.text.split(['\n', '\r']).filter(|line| !line.is_empty()).all(is_whole_row)
        {
            let (first, last) = (record.line, record.line + record.lines - 1);
            let message =
                format!("quotes join lines {first} to {last} of file \"{path}\" into one row, but each may be a row");
            let hint = "Set option \"quote\" to \"\" if the file has no quoting, or to \"\\\"\" if it has.";
            notes.warnings.insert(Suspicion::StrayQuote, Error::new(Code::BadFile, message).with_hint(hint));
        }
    }

    #[inline]
    fn touch_up(&self, field: &mut Field) {
        let (dialect, nulls) = (&self.dialect, &self.input.options().nulls);
        if dialect.is_padded && !field.is_quoted {
            field.text = field.text.trim_matches(' ');
        }
        let is_bare = dialect.quotes_all || !field.is_quoted || (field.text.is_empty() && dialect.marks.is_copy_text());
        if (dialect.quotes_all && field.text.is_empty()) || (is_bare && nulls.iter().any(|null| null == field.text)) {
            *field = Field::NULL;
        }
    }
}
