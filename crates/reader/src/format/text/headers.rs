//! Which files of a CSV source begin with a header, and where the others get their names.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::source::Decided;

use super::detect::digests;
use super::dialect::{File, Names, decided, origin};
use crate::measure::Job;

const TRUE_OR_FALSE: &str = "Set option \"header\" to true or false.";
const WHICH_FILES: &str =
    "Set option \"header\" to \"first\" if only the first file has one, to true if each has, or to false if none has.";

pub(super) struct Headers {
    /// One for each file.
    pub names: Vec<Names>,
    pub decided: Option<Decided<bool>>,
    /// The names that files without a header were given.
    pub lent: Option<Decided<Vec<String>>>,
}

/// The header that stands for the source: a file's, or the one that the profile has stored.
struct Model<'a> {
    file: Option<&'a File<'a>>,
    path: &'a str,
    width: usize,
    row: u32,
    cells: Vec<u32>,
}

impl<'a> Model<'a> {
    fn of(file: &'a File) -> Self {
        Self {
            file: Some(file),
            path: file.path,
            width: file.fit.width,
            row: file.fit.row,
            cells: file.fit.cells.clone(),
        }
    }

    fn stored(names: &'a Decided<Vec<String>>) -> Self {
        let (cells, row) = digests(names.value.iter().map(String::as_str));
        Self { file: None, path: names.file.as_deref().unwrap_or_default(), width: names.value.len(), row, cells }
    }
}

/// The first rows of all files, side by side.
struct FirstRows<'a> {
    files: &'a [File<'a>],
    /// The rows that several files begin with, and that can be a header.
    repeated: HashSet<u32>,
}

impl<'a> FirstRows<'a> {
    fn new(files: &'a [File]) -> Self {
        let mut counts = HashMap::new();
        files.iter().for_each(|file| *counts.entry(file.fit.row).or_insert(0) += 1);
        let headers = files.iter().filter(|file| file.fit.signs.is_header()).map(|file| file.fit.row);
        Self { files, repeated: headers.filter(|row| counts[row] > 1).collect() }
    }

    fn is_proven(&self, file: &File) -> bool {
        file.fit.signs.is_plainly_header() || self.repeated.contains(&file.fit.row)
    }

    /// Text above text is a header by convention, but not beside a file of the same width that plainly has none.
    fn conventional(&self) -> Option<&'a File<'a>> {
        let first = self.files.first().filter(|first| first.fit.signs.is_header())?;
        let is_bare = |file: &File| file.fit.signs.is_plainly_data() && file.fit.width == first.fit.width;
        (first.fit.signs.stands_out || !first.fit.has_body || !self.files.iter().any(is_bare)).then_some(first)
    }
}

impl Headers {
    pub fn choose<'a>(
        job: &Job<'a>,
        files: &'a [File<'a>],
        read_names: impl Fn(&File) -> Result<Vec<String>>,
        warnings: &mut Vec<Error>,
    ) -> Result<Self> {
        let (options, rows) = (&job.options.text, FirstRows::new(files));
        let (stored, proven) = (options.earlier.names.as_ref(), files.iter().find(|file| rows.is_proven(file)));
        let is_in_use = |model: &Model| proven.is_none() || files.iter().any(|file| file.fit.row == model.row);
        let in_use = stored.map(Model::stored).filter(is_in_use);
        let had_none = options.earlier.header.as_ref().is_some_and(|header| !header.value);
        let (model, has_header) = match (options.header, options.has_one_header) {
            (Some(header), _) => (None, vec![header; files.len()]),
            (None, true) => {
                let is_renamed = files.first().is_some_and(|first| rows.is_proven(first));
                let model = stored.map(Model::stored).filter(|_| !is_renamed).or(files.first().map(Model::of));
                let is_model = |file: &File| {
                    model.as_ref().is_some_and(|model| match model.file {
                        Some(first) if first.index == file.index => true,
                        _ => !file.fit.cells.is_empty() && model.row == file.fit.row,
                    })
                };
                let has_header = files.iter().map(is_model).collect();
                (model, has_header)
            }
            (None, false) => {
                let found = || proven.or(rows.conventional()).filter(|_| !had_none).map(Model::of);
                let model = in_use.or_else(found);
                let has_header = weigh(job, &rows, model.as_ref(), warnings);
                (model, has_header)
            }
        };

        let borrows = |file: &File| model.as_ref().is_some_and(|model| model.width == file.fit.width);
        let is_needed = files.iter().zip(&has_header).any(|(file, has_header)| !has_header && borrows(file));
        let lent = match model.as_ref().filter(|_| is_needed) {
            Some(Model { file: Some(file), .. }) => Some(decided(read_names(file)?, file.path)),
            model => model.and(stored.cloned()),
        };
        let borrowed = lent.as_ref().map(|names| Names::Borrowed(Arc::from(&names.value[..])));
        let names = files.iter().zip(&has_header).map(|(file, has_header)| match has_header {
            true => Names::Own,
            false => borrowed.clone().filter(|_| borrows(file)).unwrap_or(Names::Numbered),
        });
        let shown = files.iter().zip(&has_header).next().map(|(file, has_header)| decided(*has_header, file.path));
        let decided = match (options.header, &model) {
            (Some(value), _) => Some(Decided { value, file: None }),
            (None, Some(model)) => Some(decided(true, model.path)),
            (None, None) => shown,
        };
        Ok(Self { names: names.collect(), decided, lent })
    }
}

/// Whether each file has a header, where no option says so. Each kind of doubt gets one warning.
fn weigh(job: &Job, rows: &FirstRows, model: Option<&Model>, warnings: &mut Vec<Error>) -> Vec<bool> {
    let (files, earlier) = (rows.files, job.options.text.earlier.header.as_ref());
    let proven = files.iter().filter(|file| rows.is_proven(file)).map(|file| &file.fit.cells);
    let known: HashSet<_> = proven.chain(model.map(|model| &model.cells)).flatten().collect();
    let bare: HashSet<_> = files.iter().filter(|file| !file.fit.signs.is_header()).map(|file| file.fit.width).collect();
    let had_none = earlier.is_some_and(|header| !header.value);
    let is_known = |file: &File| file.fit.cells.iter().any(|cell| known.contains(cell));
    let has_header = |file: &File| match (model, file.fit.signs) {
        _ if rows.is_proven(file) => true,
        (Some(model), _) if model.row == file.fit.row && !file.fit.cells.is_empty() => true,
        (_, signs) if !signs.is_header() => !signs.has_typed && is_known(file),
        (Some(model), _) => is_known(file) || model.width != file.fit.width || rows.repeated.contains(&model.row),
        (None, _) => !had_none && !bare.contains(&file.fit.width),
    };
    let has_header: Vec<_> = files.iter().map(has_header).collect();
    let taken = || files.iter().zip(has_header.iter().copied());

    let source = match (model, earlier) {
        (Some(model), _) => Some(decided(true, model.path)),
        (None, Some(earlier)) => Some(earlier.clone()),
        (None, None) => None,
    };
    let differing = source.as_ref().and_then(|source| Some((source, taken().find(|(_, has)| *has != source.value)?.0)));
    if let Some((source, file)) = differing {
        let (own, others) = if source.value { ("no", "one") } else { ("a", "none") };
        let message = format!("file \"{}\" seems to have {own} header, and {} has {others}", file.path, origin(source));
        let detail = format!("Its first row is read as {}.", if source.value { "data" } else { "a header" });
        let hint = if model.is_some() { WHICH_FILES } else { TRUE_OR_FALSE };
        warnings.push(Error::new(Code::BadFile, message).with_detail(detail).with_hint(hint));
    }

    let is_settled = files.first().is_some_and(|first| first.fit.signs.is_plainly_data());
    let is_doubtful = |(file, has_header): &(&File, bool)| {
        let (signs, delimiter) = (file.fit.signs, file.fit.delimiter.as_deref().unwrap_or_default());
        let is_alone = || signs.is_doubtful(delimiter);
        match model {
            _ if rows.is_proven(file) => false,
            // A name in common with a header that is itself a guess may be a value in common.
            Some(model) if model.row != file.fit.row => {
                let is_guess = model.file.is_some_and(|model| !rows.is_proven(model));
                *has_header
                    && ((model.width == file.fit.width && (is_guess || !is_known(file)))
                        || (is_alone() && !is_known(file)))
            }
            None if !has_header => signs.has_years || (signs.is_header() && !is_settled && !had_none),
            _ => is_alone(),
        }
    };
    if let Some((file, has_header)) = taken().find(is_doubtful) {
        let (taken, other) = if has_header { ("a header", "data") } else { ("data", "a header") };
        let mut message = format!("took the first row of file \"{}\" for {taken}, but it may be {other}", file.path);
        let beside = model.filter(|model| model.path != file.path);
        message.extend(beside.map(|model| format!(" under the header of file \"{}\"", model.path)));
        let hint = if files.len() > 1 { WHICH_FILES } else { TRUE_OR_FALSE };
        warnings.push(Error::new(Code::BadFile, message).with_hint(hint));
    }
    has_header
}
