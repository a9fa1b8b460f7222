//! Finds a CSV file's delimiter, its header and what stands above it, from the start of the file.

use std::collections::HashMap;

use schema_profile_core::source::TextOptions;
use schema_profile_core::text::values::{Style, parse};

use super::records::{Field, Marks, split};
use super::text_reason::is_null_word;

const DELIMITERS: [u8; 4] = [b'\t', b';', b'|', b','];
const SAMPLE_ROWS: usize = 200;
/// Empty ones included.
const MAX_SAMPLE_LINES: usize = 200_000;
const MAX_TITLE_ROWS: usize = 20;

#[derive(Debug)]
pub(super) struct Shape {
    pub marks: Marks,
    /// The bytes, and the lines, before the first row of data.
    pub start: (usize, u64),
    pub titles: usize,
    /// `None` without a header.
    pub names: Option<Vec<String>>,
    /// The first row could be taken the other way too.
    pub is_header_doubtful: bool,
    pub width: usize,
    /// A blank follows every delimiter.
    pub is_padded: bool,
    /// Every field is quoted, so `""` is the only way to write NULL.
    pub quotes_all: bool,
}

struct Row<'a> {
    fields: Vec<Field<'a>>,
    start: usize,
    end: usize,
    follows_gap: bool,
}

impl Row<'_> {
    fn filled(&self) -> usize {
        self.fields.iter().filter(|field| !field.text.trim().is_empty()).count()
    }
}

/// The first rows that are not empty.
fn sample(text: &str, mut start: usize, is_last: bool, marks: Marks) -> Vec<Row<'_>> {
    let (mut rows, mut follows_gap) = (Vec::new(), false);
    let mut fields = Vec::new();
    let mut lines = 0..MAX_SAMPLE_LINES;
    while rows.len() < SAMPLE_ROWS && start < text.len() && lines.next().is_some() {
        let Ok(length) = split(&text[start..], is_last, marks, &mut fields) else { break };
        let row = Row { fields: fields.clone(), start, end: start + length, follows_gap };
        (start, follows_gap) = (row.end, row.filled() == 0);
        if !follows_gap {
            rows.push(row);
        }
    }
    rows
}

/// The commonest number of fields, and how many rows have it.
fn usual_width(rows: &[Row]) -> (usize, usize) {
    let mut counts = HashMap::new();
    rows.iter().for_each(|row| *counts.entry(row.fields.len()).or_insert(0) += 1);
    counts.into_iter().max_by_key(|&(width, count)| (count, width)).unwrap_or((0, 0))
}

/// `Err` holds a reason, and the options that settle it.
pub(super) fn detect(text: &str, is_last: bool, options: &TextOptions) -> Result<Shape, (&'static str, &'static str)> {
    let line_end = |from: usize| text[from..].find('\n').map_or(text.len(), |length| from + length + 1);
    let mut start = (0..options.skip.unwrap_or(0))
        .try_fold(0, |at, _| (at < text.len()).then(|| line_end(at)))
        .unwrap_or(text.len());
    // Excel's own way to name the delimiter.
    let announced = match text[start..line_end(start)].trim_end_matches(['\r', '\n']).trim_matches('"').as_bytes() {
        [b's', b'e', b'p', b'=', delimiter] => Some(*delimiter),
        _ => None,
    };
    start = announced.map_or(start, |_| line_end(start));
    let marks = |delimiter| Marks { delimiter, quote: options.quote };
    let marks = marks(
        options
            .delimiter
            .or(announced)
            .map_or_else(|| choose_delimiter(|delimiter| sample(text, start, is_last, marks(delimiter))), Ok)?,
    );

    let rows = sample(text, start, is_last, marks);
    let titles = if options.skip.is_none() && options.header != Some(false) { count_titles(&rows, options) } else { 0 };
    let (first, body) = rows[titles..].split_first().map_or((None, &[][..]), |(first, body)| (Some(first), body));
    let signs = first.filter(|_| options.header.is_none()).map(|first| HeaderSigns::of(first, body, options));
    let has_header = options.header.unwrap_or_else(|| signs.is_some_and(HeaderSigns::is_header));
    if titles > 0 && !has_header {
        return Err((
            "its first lines have fewer fields than the rest, and no header follows them",
            "Set option \"delimiter\", or \"skip\" and \"header\".",
        ));
    }
    let start = first.map_or(start, |first| if has_header { first.end } else { first.start });
    let later_fields = || {
        rows[titles..]
            .iter()
            .flat_map(|row| &row.fields[1..])
            .filter(|field| !field.is_quoted && !field.text.is_empty())
    };
    Ok(Shape {
        marks,
        start: (start, text[..start].matches('\n').count().max(text[..start].matches('\r').count()) as u64),
        titles,
        is_header_doubtful: signs.is_some_and(|signs| signs.is_doubtful(marks.delimiter)),
        names: first
            .filter(|_| has_header)
            .map(|first| first.fields.iter().map(|field| field.text.trim().to_owned()).collect()),
        width: first.map_or(0, |first| first.fields.len()),
        is_padded: later_fields().count() > 1 && later_fields().all(|field| field.text.starts_with(' ')),
        quotes_all: rows[titles..].iter().flat_map(|row| &row.fields).all(|field| field.is_quoted),
    })
}

fn choose_delimiter<'a>(sample: impl Fn(u8) -> Vec<Row<'a>>) -> Result<u8, (&'static str, &'static str)> {
    let mut scores = DELIMITERS.map(|delimiter| {
        let rows = sample(delimiter);
        let (width, alike) = usual_width(&rows);
        // A header speaks for its delimiter even where the rows below it are malformed.
        let splits_first = rows.first().is_some_and(|row| row.fields.len() > 1);
        ((if width > 1 { alike } else { 0 }, splits_first), delimiter)
    });
    // The sort is stable, so the comma, which also occurs in text and numbers, loses a tie.
    scores.sort_by_key(|(score, _)| std::cmp::Reverse(*score));
    match scores {
        [((0, false), _), ..] => Ok(b','),
        [(best, _), (second, other), ..] if best == second && other != b',' => {
            Err(("two delimiters fit it equally well", "Set option \"delimiter\"."))
        }
        [(_, delimiter), ..] => Ok(delimiter),
    }
}

/// Lines above the table: each a single cell or a comment, or a sparse block that an empty row ends.
fn count_titles(rows: &[Row], options: &TextOptions) -> usize {
    let (width, _) = usual_width(rows);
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
    let titles =
        top.iter().enumerate().position(ends_block).or_else(|| top.iter().position(|row| !is_lone(row))).unwrap_or(0);
    // A full-width row with one value is data, unless a header follows it.
    let is_data = rows[..titles].iter().all(|row| row.fields.len() == width)
        && rows.get(titles).is_some_and(|next| !HeaderSigns::of(next, &rows[titles + 1..], options).is_header());
    if width > 1 && !is_data { titles } else { 0 }
}

/// How the first row compares with those below it.
#[derive(Clone, Copy, Default)]
struct HeaderSigns {
    stands_out: bool,
    blends_in: bool,
    /// Its only numbers are a run of years, as above the columns of a report.
    has_years: bool,
}

impl HeaderSigns {
    fn of(first: &Row, body: &[Row], options: &TextOptions) -> Self {
        let is_typed = |text: &str| {
            Style::BOTH.iter().any(|style| parse(text, *style).is_some())
                || text.bytes().all(|byte| byte.is_ascii_digit())
        };
        let is_value = |text: &str| !is_null_word(text) && !options.nulls.iter().any(|null| null == text);
        let (mut signs, mut years) = (Self::default(), Vec::new());
        for (index, name) in
            first.fields.iter().map(|field| field.text.trim()).enumerate().filter(|(_, name)| is_value(name))
        {
            let below = || {
                body.iter()
                    .filter_map(|row| row.fields.get(index))
                    .map(|field| field.text.trim())
                    .filter(|text| is_value(text))
            };
            if is_typed(name) {
                years.push(name.parse::<u16>().ok().filter(|year| (1900..2100).contains(year)));
            } else {
                signs.stands_out |= below().filter(|text| is_typed(text)).count() * 2 > below().count();
            }
            signs.blends_in |= is_typed(name) || below().any(|text| text == name);
        }
        signs.has_years =
            years.len() > 1 && years.windows(2).all(|pair| matches!(pair, [Some(a), Some(b)] if a.abs_diff(*b) == 1));
        signs
    }

    /// Text above text is a header by convention.
    fn is_header(self) -> bool {
        self.stands_out || !self.blends_in
    }

    fn is_doubtful(self, delimiter: u8) -> bool {
        match (self.stands_out, self.blends_in) {
            (true, blends_in) => blends_in,
            (false, true) => self.has_years,
            // Files with pipes often have no header.
            (false, false) => delimiter == b'|',
        }
    }
}
