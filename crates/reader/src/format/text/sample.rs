//! The first rows of a CSV file under one set of marks: its titles, and what its first row looks like.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use schema_profile_core::model::MAX_COLUMNS;
use schema_profile_core::source::TextOptions;
use schema_profile_core::text::text_reason::is_null_word;
use schema_profile_core::text::values::{Style, parse};
use serde::{Deserialize, Serialize};

use super::records::Field;
use super::splitter::{Marks, Splitter, Stop, line_end};

pub(crate) const SAMPLE_ROWS: usize = 200;
const MAX_TITLE_ROWS: usize = 20;

/// The text at the start of a file.
#[derive(Clone, Copy)]
pub(super) struct Top<'a> {
    pub text: &'a str,
    pub is_all: bool,
    /// Where it goes on after option `skip` and Excel's `sep=` line.
    pub start: usize,
    /// The delimiter in that line.
    pub announced: Option<&'a str>,
}

impl<'a> Top<'a> {
    pub fn new(text: &'a str, is_all: bool, options: &TextOptions) -> Self {
        let line_end = |from: usize| line_end(text.as_bytes(), from).unwrap_or(text.len());
        let skipped = (0..options.skip.unwrap_or(0)).try_fold(0, |at, _| (at < text.len()).then(|| line_end(at)));
        let start = skipped.unwrap_or(text.len());
        let line = text[start..line_end(start)].trim_end_matches(['\r', '\n']).trim_matches('"');
        let announced = line.strip_prefix("sep=").filter(|delimiter| delimiter.len() == 1 && *delimiter != "\"");
        Self { text, is_all, start: announced.map_or(start, |_| line_end(start)), announced }
    }

    pub fn rest(&self) -> &'a str {
        &self.text[self.start..]
    }
}

pub(crate) struct Row<'a> {
    /// With their escapes as they are written.
    pub fields: Vec<Field<'a>>,
    pub range: Range<usize>,
    follows_gap: bool,
}

impl Row<'_> {
    fn filled(&self) -> usize {
        self.fields.iter().filter(|field| !field.text.trim().is_empty()).count()
    }

    pub fn is_all_quoted(&self) -> bool {
        self.fields.iter().all(|field| field.is_quoted)
    }
}

pub(crate) struct Sample<'a> {
    /// Those that are not empty.
    pub rows: Vec<Row<'a>>,
    /// Where each record with a bad quote begins, and what is wrong with it.
    pub faults: Vec<(usize, &'static str)>,
    /// The commonest number of fields, and how many rows have it.
    pub width: usize,
    pub alike: usize,
}

impl<'a> Sample<'a> {
    pub(super) fn new(top: Top<'a>, marks: &Marks) -> Self {
        Self::of_rows(top, marks, SAMPLE_ROWS)
    }

    pub(super) fn of_rows(Top { text, is_all, mut start, .. }: Top<'a>, marks: &Marks, most: usize) -> Self {
        let mut splitter = Splitter::new(text.as_bytes(), is_all, marks);
        let (mut rows, mut faults, mut follows_gap) = (Vec::<Row>::new(), Vec::new(), false);
        while rows.len() < most && faults.len() < SAMPLE_ROWS && start < text.len() {
            let mut fields = Vec::with_capacity(rows.last().map_or(0, |row| row.fields.len()));
            let split = splitter.record(start, |span| {
                if fields.len() <= MAX_COLUMNS {
                    fields.push(Field { text: &text[span.range], is_quoted: span.is_quoted });
                }
            });
            match split {
                Ok(end) => {
                    let row = Row { fields, range: start..end, follows_gap };
                    (start, follows_gap) = (end, row.filled() == 0);
                    rows.extend((!follows_gap).then_some(row));
                }
                Err(Stop::Malformed { reason, resume }) => faults.push((std::mem::replace(&mut start, resume), reason)),
                Err(Stop::Incomplete) => break,
            }
        }
        let mut counts = HashMap::new();
        rows.iter().for_each(|row| *counts.entry(row.fields.len()).or_insert(0) += 1);
        let (width, alike) = counts.into_iter().max_by_key(|&(width, count)| (count, width)).unwrap_or((0, 0));
        Self { rows, faults, width, alike }
    }

    /// A sheet's rows, all of one width, each with whether an empty row is above it.
    pub fn of_cells(rows: impl Iterator<Item = (Vec<&'a str>, bool)>) -> Self {
        let fields = |texts: Vec<&'a str>| texts.into_iter().map(|text| Field { text, is_quoted: false }).collect();
        let rows: Vec<_> =
            rows.map(|(texts, follows_gap)| Row { fields: fields(texts), range: 0..0, follows_gap }).collect();
        Self { width: rows.first().map_or(0, |first| first.fields.len()), alike: rows.len(), faults: Vec::new(), rows }
    }

    pub fn fields(&self) -> impl Iterator<Item = &Field<'a>> + Clone {
        self.rows.iter().flat_map(|row| &row.fields)
    }

    /// The records that would be errors or titles.
    pub fn misfits(&self) -> usize {
        self.faults.len() + self.rows.len() - self.alike
    }

    /// R's `write.table` begins each row with its name, and leaves that column out of the header.
    pub fn has_row_names(&self, options: &TextOptions) -> bool {
        let [first, body @ ..] = &self.rows[..] else { return false };
        let (width, mut names) = (first.fields.len() + 1, HashSet::new());
        let is_named = |row: &Row<'a>| row.fields.len() == width && names.insert(row.fields[0].text);
        let is_quoted = || first.is_all_quoted() && body.iter().all(|row| row.fields[0].is_quoted);
        options.header != Some(false)
            && !body.is_empty()
            && body.iter().all(is_named)
            // Else each row just ends in a delimiter.
            && body.iter().any(|row| !row.fields[width - 1].is_null())
            && (is_quoted() || (width > 2 && body.len() > 1))
            && !HeaderSigns::of(first, &[], options).has_typed
            && !HeaderSigns::of(&body[0], &body[1..], options).is_plainly_header()
    }

    /// Lines above the table: each a single cell or a comment, or a sparse block that an empty row ends.
    pub fn count_titles(&self, options: &TextOptions) -> usize {
        if options.skip.is_some() || options.header == Some(false) || self.has_row_names(options) {
            return 0;
        }
        let (rows, width) = (&self.rows, self.width);
        let is_lone = |row: &Row| {
            let first = row.fields[0].text.trim();
            !first.is_empty() && (row.filled() == 1 || (first.starts_with('#') && row.fields.len() != width))
        };
        let top = &rows[..rows.len().min(MAX_TITLE_ROWS + 1)];
        let ends_block = |(index, row): (usize, &Row)| {
            index > 0
                && row.follows_gap
                && row.fields.len() == width
                && rows[..index].iter().all(|above| above.filled() < row.filled())
        };
        let titles = top.iter().enumerate().position(ends_block).or_else(|| top.iter().position(|row| !is_lone(row)));
        // A full-width row with one value is data, unless a header follows it.
        let is_data = |titles: usize| {
            self.is_full_width(titles) && !HeaderSigns::of(&rows[titles], &rows[titles + 1..], options).is_header()
        };
        titles.filter(|titles| *titles > 0 && width > 1 && !is_data(*titles)).unwrap_or(0)
    }

    pub fn is_full_width(&self, rows: usize) -> bool {
        self.rows[..rows].iter().all(|row| row.fields.len() == self.width)
    }
}

/// How the first row compares with those below it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct HeaderSigns {
    /// It has text above numbers or dates.
    pub stands_out: bool,
    pub has_typed: bool,
    /// One of its cells occurs again further down.
    pub recurs: bool,
    /// Its only numbers are a run of years, as above the columns of a report.
    pub has_years: bool,
}

impl HeaderSigns {
    pub fn of(first: &Row, body: &[Row], options: &TextOptions) -> Self {
        let is_typed = |text: &str| {
            text.bytes().all(|byte| byte.is_ascii_digit())
                || Style::BOTH.iter().any(|style| parse(text, *style).is_some())
        };
        let is_value = |text: &str| !is_null_word(text) && !options.nulls.iter().any(|null| null == text);
        let (mut signs, mut years) = (Self::default(), Vec::new());
        for (index, name) in
            first.fields.iter().map(|field| field.text.trim()).enumerate().filter(|(_, name)| is_value(name))
        {
            let below = || body.iter().filter_map(|row| row.fields.get(index)).map(|field| field.text.trim());
            let values = || below().filter(|text| is_value(text));
            if is_typed(name) {
                years.push(name.parse::<u16>().ok().filter(|year| (1900..2100).contains(year)));
            } else {
                signs.stands_out =
                    signs.stands_out || values().filter(|text| is_typed(text)).count() * 2 > values().count();
                signs.recurs = signs.recurs || below().any(|text| text == name);
            }
        }
        signs.has_typed = !years.is_empty();
        signs.has_years =
            years.len() > 1 && years.windows(2).all(|pair| matches!(pair, [Some(a), Some(b)] if a.abs_diff(*b) == 1));
        signs
    }

    fn blends_in(self) -> bool {
        self.has_typed || self.recurs
    }

    /// Text above text is a header by convention.
    pub fn is_header(self) -> bool {
        self.stands_out || !self.blends_in()
    }

    pub fn is_plainly_header(self) -> bool {
        self.stands_out && !self.blends_in()
    }

    pub fn is_plainly_data(self) -> bool {
        self.has_typed && !self.stands_out && !self.has_years
    }

    pub fn is_doubtful(self, delimiter: &str) -> bool {
        match (self.stands_out, self.blends_in()) {
            (true, blends_in) => blends_in,
            (false, true) => self.has_years,
            // Databases write these files, often with no header.
            (false, false) => delimiter.contains(['|', '\u{1}']),
        }
    }
}
