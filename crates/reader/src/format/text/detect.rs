//! What the start of a CSV file shows: the delimiters, quoting and header that it allows.

use schema_profile_core::error::Result;
use schema_profile_core::source::TextOptions;
use schema_profile_core::stats::digest;
use schema_profile_core::text::numbers;
use serde::{Deserialize, Serialize};

use super::Input;
use super::chunks::Chunks;
use super::sample::{HeaderSigns, Sample, Top};
use super::splitter::Marks;

const DELIMITERS: [&str; 5] = ["\u{1}", "\t", ";", "|", ","];
/// What a delimiter of several characters has around its pipe, as in `||` and `~|~`.
const PIPE_PADDING: [char; 7] = ['|', '~', '^', '*', '#', '@', '!'];
/// Enough of a first row to recognize it by.
const MAX_CELLS: usize = 32;

/// A file's evidence. It depends on the options but on no other file, and holds no value from the file.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub(crate) struct Start {
    /// One for each delimiter that fits best. A file without rows has none.
    pub(super) fits: Vec<Fit>,
    /// The first fit is the conventional one, so that several are no error.
    pub(super) has_usual: bool,
}

/// The file under one delimiter.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(super) struct Fit {
    /// `None` where none splits the rows.
    pub delimiter: Option<String>,
    pub quoting: Quoting,
    pub width: usize,
    pub signs: HeaderSigns,
    /// The digests of the first row's cells, unless it is plainly data. They tell whether files have the same header.
    pub cells: Vec<u32>,
    /// The same for the row as a whole.
    pub row: u32,
    pub has_body: bool,
    /// A blank follows every delimiter. `None` where too few fields show it.
    pub is_padded: Option<bool>,
    pub quotes_all: bool,
}

/// The options leave at most two ways of quoting open, which `Quoting::marks` lists.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub(super) enum Quoting {
    Usual,
    Other,
    /// The start reads alike in both.
    Either,
    /// Both read it, and give different values.
    Unknown,
}

impl Quoting {
    /// The usual marks, and the others that the options allow.
    pub fn marks(delimiter: &str, options: &TextOptions) -> (Marks, Option<Marks>) {
        let marks = |quote, escape| Marks { delimiter: delimiter.to_owned(), quote, escape };
        match (options.quote, options.escape) {
            (Some(quote), Some(escape)) => (marks(quote, escape.filter(|_| escape != quote)), None),
            (Some(None), None) => (marks(None, None), None),
            (None, Some(None | Some(b'"'))) => (marks(Some(b'"'), None), None),
            (None, Some(escape)) if is_control(delimiter) => (marks(None, escape), Some(marks(Some(b'"'), escape))),
            (None, Some(escape)) => (marks(Some(b'"'), escape), Some(marks(None, escape))),
            (quote, None) => {
                let quote = quote.unwrap_or(Some(b'"'));
                (marks(quote, None), Some(marks(quote, Some(b'\\'))))
            }
        }
    }

    /// What the file shows, and the marks to sample it with.
    fn of(top: Top, delimiter: &str, options: &TextOptions) -> (Self, Marks) {
        let (usual, other) = Self::marks(delimiter, options);
        let is_written = |mark: Option<u8>| mark.is_some_and(|mark| top.rest().contains(char::from(mark)));
        let matters =
            |other: &Marks| is_written(other.escape) || (usual.quote != other.quote && is_written(Some(b'"')));
        let Some(other) = other.filter(matters) else { return (Self::Either, usual) };
        // Escapes are rare, so all of the top is searched for them.
        let [as_usual, as_other] = [&usual, &other].map(|marks| Sample::of_rows(top, marks, usize::MAX));
        let shown = match as_usual.misfits().cmp(&as_other.misfits()) {
            _ if usual.quote != other.quote => {
                let (quoted, bare) = if usual.is_copy_text() { (&as_other, &as_usual) } else { (&as_usual, &as_other) };
                let is_copy_text = is_copy_text(quoted, bare, other.escape.map_or('\\', char::from));
                is_copy_text
                    .map_or(Self::Either, |is| if is == usual.is_copy_text() { Self::Usual } else { Self::Other })
            }
            std::cmp::Ordering::Less => Self::Usual,
            std::cmp::Ordering::Greater => Self::Other,
            std::cmp::Ordering::Equal => Self::of_quoted_fields(&as_usual, usual.quote.map_or('"', char::from)),
        };
        (shown, if shown == Self::Other { other } else { usual })
    }

    /// A writer that escapes with a backslash doubles each backslash inside quotes, and no quote.
    fn of_quoted_fields(sample: &Sample, quote: char) -> Self {
        let mut quoted = sample.fields().filter(|field| field.is_quoted).map(|field| field.text);
        if quoted.clone().any(|text| text.split("\\\\").any(|part| part.contains(['\\', quote]))) {
            Self::Usual
        } else if quoted.any(|text| text.contains('\\')) {
            Self::Unknown
        } else {
            Self::Either
        }
    }
}

/// A tab, or Hive's Control-A. They are never in a value by chance.
pub(super) fn is_control(delimiter: &str) -> bool {
    delimiter.starts_with(char::is_control)
}

/// Whether COPY could have written each `escape` in `text`.
pub(super) fn has_only_copy_escapes(text: &str, escape: char) -> bool {
    let mut letters = text.chars();
    while letters.any(|letter| letter == escape) {
        if letters.next().is_none_or(|next| next.is_alphabetic() && !"Nbfnrtvx".contains(next)) {
            return false;
        }
    }
    true
}

/// From one file's samples with quotes and without. `None` if they do not tell.
fn is_copy_text(quoted: &Sample, bare: &Sample, escape: char) -> Option<bool> {
    let (pair, null) = (format!("{escape}{escape}"), format!("{escape}N"));
    let escapes_quote = |text: &str| text.split(&pair).any(|part| part.contains(&format!("{escape}\"")));
    if quoted.misfits() != bare.misfits() {
        Some(bare.misfits() < quoted.misfits())
    } else if quoted.fields().any(|field| field.is_quoted && field.text.contains('"') && escapes_quote(field.text))
        || !bare.fields().all(|field| has_only_copy_escapes(field.text, escape))
    {
        Some(false)
    } else {
        bare.fields().any(|field| field.text == null).then_some(true)
    }
}

/// Calls `look` with more and more of the file's start, until that holds a row.
pub(super) fn look_at_top<T>(input: &Input, chunks: &mut Chunks, look: impl Fn(Top) -> Result<(T, bool)>) -> Result<T> {
    // An earlier look must not count towards the limit on a record.
    chunks.skip(0);
    loop {
        let (text, is_all) = chunks.peek()?;
        let (found, has_row) = look(Top::new(text, is_all, input.options()))?;
        if has_row || is_all {
            return Ok(found);
        }
    }
}

/// The digests of a first row's cells, and of the row.
pub(super) fn digests<'a>(names: impl Iterator<Item = &'a str>) -> (Vec<u32>, u32) {
    let names: Vec<_> = names.map(|name| name.trim().to_lowercase()).filter(|name| !name.is_empty()).collect();
    (names.iter().take(MAX_CELLS).map(|name| digest(name) as u32).collect(), digest(&names) as u32)
}

impl Start {
    /// It leaves `chunks` at the file's start.
    pub fn read(input: &Input, chunks: &mut Chunks) -> Result<Self> {
        look_at_top(input, chunks, |top| {
            let start = Self::of(top, input.options());
            ensure_csv(input, top, start.fits.first().and_then(|fit| fit.delimiter.as_deref()))?;
            let has_row = !start.fits.is_empty();
            Ok((start, has_row))
        })
    }

    fn of(top: Top, options: &TextOptions) -> Self {
        let only = |trial: Trial| Self { fits: trial.fit(options).into_iter().collect(), has_usual: true };
        if let Some(delimiter) = options.delimiter.as_deref().or(top.announced) {
            return only(Trial::new(top, delimiter, options));
        }
        let is_free =
            |delimiter: &&str| ![options.quote, options.escape].contains(&Some(Some(delimiter.as_bytes()[0])));
        let written = DELIMITERS.into_iter().filter(is_free).filter(|delimiter| top.rest().contains(delimiter));
        let mut trials: Vec<_> = written.map(|delimiter| Trial::new(top, delimiter, options)).collect();
        let best = trials.iter().map(Trial::score).max().filter(|best| *best > (0, false));
        trials.retain(|trial| Some(trial.score()) == best);
        let is_outdone = |trial: &Trial| {
            trials.iter().any(|other| other.explains(trial, options) && !trial.explains(other, options))
        };
        let outdone: Vec<_> = trials.iter().map(is_outdone).collect();
        let mut trials: Vec<_> =
            trials.into_iter().zip(outdone).filter(|(_, is)| !is).map(|(trial, _)| trial).collect();

        // R writes blanks between quoted names, which no other delimiter can split.
        if trials.iter().all(|trial| trial.sample.misfits() > 0) && top.rest().starts_with('"') {
            let blank = Trial::new(top, " ", options);
            let has_names = blank.sample.rows.first().is_some_and(|first| first.is_all_quoted());
            if has_names && blank.sample.width > 1 && blank.sample.faults.is_empty() && blank.sample.misfits() <= 1 {
                return only(blank);
            }
        }
        if trials.is_empty() {
            let fit = Trial::new(top, ",", options).fit(options).map(|fit| Fit { delimiter: None, ..fit });
            return Self { fits: fit.into_iter().collect(), has_usual: true };
        }
        let has_usual = trials.len() == 1;
        if let Some(long) = trials.iter().find_map(|trial| trial.lengthened(top, options)).filter(|_| has_usual) {
            // Without a header, `1||a` may as well have an empty column.
            if long.marks.delimiter.contains(|letter| letter != '|') || long.signs(options).is_header() {
                return only(long);
            }
            trials.push(long);
        }
        Self { fits: trials.iter().filter_map(|trial| trial.fit(options)).collect(), has_usual }
    }
}

fn is_json(text: &str) -> bool {
    let marks: String = text.chars().filter(|mark| !mark.is_whitespace()).take(3).collect();
    marks.starts_with("{\"") || marks == "[{\""
}

fn ensure_csv(input: &Input, top: Top, delimiter: Option<&str>) -> Result<()> {
    if input.options().delimiter.is_none() && is_json(top.text) {
        return Err(input.malformed(
            1,
            "it holds JSON, not CSV",
            "Use the format \"auto\", which tells \"json\" from \"ndjson\".",
        ));
    }
    // SQL Server's bcp writes a NUL for each empty text.
    let values = top.text.split(['\n', '\r']).flat_map(|line| line.split(delimiter.unwrap_or(",")));
    let letters = values.filter(|value| *value != "\0").flat_map(str::chars).take(1000);
    if letters.filter(|letter| letter.is_control() && !letter.is_whitespace()).count() > 30 {
        let hint = "Select the data files with a glob, or set option \"encoding\".";
        return Err(input.malformed(1, "it is not text", hint));
    }
    Ok(())
}

/// The start of a file, split at one delimiter.
struct Trial<'a> {
    marks: Marks,
    quoting: Quoting,
    sample: Sample<'a>,
}

impl<'a> Trial<'a> {
    fn new(top: Top<'a>, delimiter: &str, options: &TextOptions) -> Self {
        let (quoting, marks) = Quoting::of(top, delimiter, options);
        Self { sample: Sample::new(top, &marks), marks, quoting }
    }

    /// A header speaks for its delimiter even where the rows below it are malformed.
    fn score(&self) -> (usize, bool) {
        let Sample { rows, width, alike, .. } = &self.sample;
        (if *width > 1 { *alike } else { 0 }, rows.first().is_some_and(|row| row.fields.len() > 1))
    }

    fn signs(&self, options: &TextOptions) -> HeaderSigns {
        let rows = self.sample.rows.split_first();
        rows.map(|(first, body)| HeaderSigns::of(first, body, options)).unwrap_or_default()
    }

    /// Whether the rival's delimiter is only part of the values here: in quotes, or a comma in a number or in prose.
    fn explains(&self, rival: &Self, options: &TextOptions) -> bool {
        let (own, mark) = (&*self.marks.delimiter, &*rival.marks.delimiter);
        let is_part = |text: &str| {
            !text.contains(mark)
                || (mark == ","
                    && (numbers::parse(text.trim().trim_start_matches('-'), true).is_some()
                        || numbers::parse(text.trim().trim_start_matches('-'), false).is_some()
                        || text.split(',').skip(1).all(|after| after.starts_with(' '))))
        };
        (is_control(own) && !is_control(mark) && !rival.signs(options).is_plainly_header())
            || self.sample.fields().all(|field| field.is_quoted || is_part(field.text))
    }

    /// The delimiter of several characters that each pipe is part of, if there is one.
    fn lengthened(&self, top: Top<'a>, options: &TextOptions) -> Option<Self> {
        let runs = top.rest().split(|letter| !PIPE_PADDING.contains(&letter));
        let run = runs.filter(|run| run.contains('|')).take(100).min_by_key(|run| run.len())?;
        let long =
            (self.marks.delimiter == "|" && (2..=4).contains(&run.len())).then(|| Self::new(top, run, options))?;
        let Sample { rows, width, alike, .. } = &long.sample;
        let names_all = rows.first()?.fields.iter().all(|field| !field.is_null());
        (names_all && *width > 1 && *alike >= self.sample.alike).then_some(long)
    }

    fn fit(&self, options: &TextOptions) -> Option<Fit> {
        let titles = self.sample.count_titles(options);
        let rows = &self.sample.rows[titles..];
        let (first, body) = rows.split_first()?;
        let has_row_names = self.sample.has_row_names(options);
        let mut signs = HeaderSigns::of(first, body, options);
        if has_row_names || (signs.is_header() && !self.sample.is_full_width(titles)) {
            signs = HeaderSigns { stands_out: true, ..HeaderSigns::default() };
        }
        let names = first.fields.iter().map(|field| field.text).filter(|_| !signs.is_plainly_data());
        let (cells, row) = digests(names);
        let later = rows.iter().flat_map(|row| &row.fields[1..]).filter(|field| !field.is_quoted && !field.is_null());
        let is_padded = later.clone().all(|field| field.text.starts_with(' '));
        Some(Fit {
            delimiter: Some(self.marks.delimiter.clone()),
            quoting: self.quoting,
            width: first.fields.len() + usize::from(has_row_names),
            signs,
            cells,
            row,
            has_body: !body.is_empty(),
            is_padded: (!is_padded || later.count() > 1).then_some(is_padded),
            quotes_all: rows.iter().all(|row| row.is_all_quoted()),
        })
    }
}
