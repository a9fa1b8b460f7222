//! One decision for a CSV source, from the starts of its files: delimiter, quote, escape and header.

use std::collections::BTreeMap;
use std::sync::Arc;

use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::source::{Decided, Reading};
use schema_profile_core::stats::MAX_WARNINGS;

use super::Input;
use super::chunks::Chunks;
use super::detect::{Fit, Quoting, Start};
use super::headers::Headers;
use super::splitter::Marks;
use super::table::Table;
use crate::measure::Job;

/// How one file is read. What was found under one dialect holds for as long as the file's dialect is equal to it.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) struct Dialect {
    pub marks: Marks,
    pub names: Names,
    /// A blank follows every delimiter.
    pub is_padded: bool,
    /// Every field is quoted, so `""` is the only way to write NULL.
    pub quotes_all: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub(crate) enum Names {
    /// The first row is a header.
    Own,
    /// `column1`, `column2` and so on.
    Numbered,
    /// Those in another file's header.
    Borrowed(Arc<[String]>),
}

pub(crate) struct Decision {
    /// One for each start, in their order.
    pub dialects: Vec<Dialect>,
    /// Without encoding and columns.
    pub reading: Reading,
    pub warnings: Vec<Error>,
}

/// A file that has rows, under the delimiter that was chosen for it.
#[derive(Clone, Copy)]
pub(super) struct File<'a> {
    /// Among the starts.
    pub index: usize,
    pub path: &'a str,
    pub fit: &'a Fit,
}

impl Start {
    /// Whether other files can change how its first rows are read.
    pub fn is_open(&self, job: &Job) -> bool {
        let [fit] = &self.fits[..] else { return true };
        fit.quoting == Quoting::Unknown || (job.options.text.header.is_none() && !fit.signs.is_plainly_header())
    }
}

impl Decision {
    /// `starts` come with their positions in the listing, and in its order. It opens a file only for the names
    /// in its header, where other files lack one and the profile has not stored them.
    pub fn new(job: &Job, starts: &[(usize, &Start)]) -> Result<Self> {
        let (options, mut warnings) = (&job.options.text, Vec::new());
        let (delimiter, files) = choose_delimiter(job, starts, &mut warnings)?;
        let usual = options.delimiter.as_deref().or(delimiter.as_ref().map(|delimiter| &*delimiter.value));
        let usual = usual.unwrap_or(",");
        let quoting = choose_quoting(job, usual, &files, &mut warnings);
        let marks = |delimiter: &str, own: Quoting| {
            let (usual, other) = Quoting::marks(delimiter, options);
            let is_other = own == Quoting::Other || (own != Quoting::Usual && quoting.value);
            other.filter(|_| is_other).unwrap_or(usual)
        };
        let blank = Dialect {
            marks: marks(usual, Quoting::Either),
            names: Names::Numbered,
            is_padded: false,
            quotes_all: false,
        };
        let own = |File { fit, .. }: &File| Dialect {
            marks: marks(fit.delimiter.as_deref().unwrap_or(usual), fit.quoting),
            names: Names::Own,
            is_padded: fit.is_padded == Some(true),
            quotes_all: fit.quotes_all,
        };
        let read_names = |file: &File| {
            let input = Input::new(job, starts[file.index].0, 1);
            Ok(Table::open(&input, &own(file), &mut Chunks::open(&input)?)?.into_written_names())
        };
        let headers = Headers::choose(job, &files, read_names, &mut warnings)?;

        // A header shows how its writer pads and quotes. A few rows without one may look so by chance.
        let is_padded = files.iter().filter_map(|file| file.fit.is_padded).min() == Some(true);
        let quotes_all = files.iter().all(|file| file.fit.quotes_all);
        let mut dialects = vec![blank.clone(); starts.len()];
        for (file, names) in files.iter().zip(headers.names) {
            dialects[file.index] =
                if names == Names::Own { own(file) } else { Dialect { names, is_padded, quotes_all, ..own(file) } };
        }
        let mark = |mark: Option<u8>| Decided {
            value: mark.map(char::from).into_iter().collect(),
            file: quoting.file.clone(),
        };
        let reading = Reading {
            delimiter,
            quote: Some(mark(blank.marks.quote)),
            escape: (blank.marks.escape.is_some() || quoting.file.is_some()).then(|| mark(blank.marks.escape)),
            header: headers.decided,
            names: headers.lent,
            ..Reading::default()
        };
        warnings.truncate(MAX_WARNINGS);
        Ok(Self { dialects, reading, warnings })
    }
}

pub(super) fn decided<T>(value: T, path: &str) -> Decided<T> {
    Decided { value, file: Some(path.to_owned()) }
}

/// What settled a part of the reading, for messages.
pub(super) fn origin<T>(part: &Decided<T>) -> String {
    part.file.as_ref().map_or_else(|| "the profile's source".to_owned(), |path| format!("file \"{path}\""))
}

fn choose_delimiter<'a>(
    job: &Job<'a>,
    starts: &[(usize, &'a Start)],
    warnings: &mut Vec<Error>,
) -> Result<(Option<Decided<String>>, Vec<File<'a>>)> {
    let (options, path) = (&job.options.text, |file: usize| &*job.listing.files[file].path);
    let shown = starts.iter().filter_map(|(file, start)| match &start.fits[..] {
        [only] => Some((only.delimiter.as_deref()?, path(*file))),
        _ => None,
    });
    // Each with the first file that shows it.
    let proven: BTreeMap<_, _> = shown.clone().rev().collect();
    let earlier = options.earlier.delimiter.as_ref();
    let mut source = match (&options.delimiter, earlier) {
        (Some(given), _) => Some(Decided { value: given.clone(), file: None }),
        (_, Some(earlier)) if proven.is_empty() || proven.contains_key(&*earlier.value) => Some(earlier.clone()),
        _ => shown.clone().next().map(|(delimiter, path)| decided(delimiter.to_owned(), path)),
    };
    if let Some(expected) = earlier.or(source.as_ref()).filter(|_| options.delimiter.is_none()) {
        for (delimiter, path) in proven.iter().filter(|(delimiter, _)| **delimiter != expected.value) {
            let message = format!(
                "file \"{path}\" has delimiter {}, and {} has {}",
                json(delimiter),
                origin(expected),
                json(&expected.value)
            );
            let hint = "Each is read its own way. Set option \"delimiter\" to hold all files to one.";
            warnings.push(Error::new(Code::BadFile, message).with_hint(hint));
        }
    }

    let (mut files, mut conventional) = (Vec::new(), None);
    for (index, (file, start)) in starts.iter().enumerate().filter(|(_, (_, start))| !start.fits.is_empty()) {
        let fitting = |is_wanted: &dyn Fn(&str) -> bool| {
            let mut fits = start.fits.iter().filter(|fit| fit.delimiter.as_deref().is_some_and(is_wanted));
            fits.next().filter(|_| fits.next().is_none())
        };
        let settled = fitting(&|own| proven.contains_key(own))
            .or_else(|| fitting(&|own| earlier.is_some_and(|earlier| earlier.value == own)));
        let fit = settled.unwrap_or(&start.fits[0]);
        if let (None, [first, second, ..]) = (settled, &start.fits[..]) {
            let [first, second] = [first, second].map(|fit| json(fit.delimiter.as_deref().unwrap_or_default()));
            let hint = format!("Set option \"delimiter\" to {first} or {second}.");
            if !start.has_usual {
                return Err(Input::new(job, *file, 1).malformed(1, "two delimiters fit it equally well", &hint));
            }
            let message = format!("split file \"{}\" at {first}, but its delimiter may be {second}", path(*file));
            warnings.push(Error::new(Code::BadFile, message).with_hint(hint));
            conventional = conventional.or(fit.delimiter.clone());
        }
        files.push(File { index, path: path(*file), fit });
    }
    // A convention is not kept, or it would settle the same doubt in silence the next time.
    source = source.filter(|_| conventional.is_none() || !proven.is_empty());
    Ok((source, files))
}

/// Whether the source has the other of the two ways of quoting that the options allow.
fn choose_quoting(job: &Job, delimiter: &str, files: &[File], warnings: &mut Vec<Error>) -> Decided<bool> {
    let (options, first) = (&job.options.text, |shown| files.iter().find(|file| file.fit.quoting == shown));
    let (usual, Some(other)) = Quoting::marks(delimiter, options) else { return Decided { value: false, file: None } };
    let (option, stored, others) = match usual.quote == other.quote {
        true => ("escape", &options.earlier.escape, other.escape),
        false => ("quote", &options.earlier.quote, other.quote),
    };
    let earlier =
        stored.as_ref().and_then(|stored| Some(decided(stored.value.bytes().next() == others, stored.file.as_ref()?)));
    let shown = [(true, Quoting::Other), (false, Quoting::Usual)]
        .map(|(value, shown)| Some(decided(value, first(shown)?.path)));
    let hint = match option {
        "escape" => "Set option \"escape\" to \"\\\\\" if a backslash escapes quotes, or to \"\" if they are doubled.",
        _ => "Set option \"quote\" to \"\" for COPY text, or to \"\\\"\" if fields are quoted.",
    };
    let mut known = earlier.iter().chain(shown.iter().flatten());
    let Some(expected) = known.next() else {
        let doubt = |file: &File| {
            format!("read the doubled backslashes in file \"{}\" as they are, but they may be escapes", file.path)
        };
        warnings.extend(first(Quoting::Unknown).map(|file| Error::new(Code::BadFile, doubt(file)).with_hint(hint)));
        return Decided { value: false, file: None };
    };
    let Some(differing) = known.find(|other| other.value != expected.value) else { return expected.clone() };
    let message = format!("{} has another {option} than {}", origin(differing), origin(expected));
    warnings.push(Error::new(Code::BadFile, message).with_detail("Each is read its own way.").with_hint(hint));
    if shown.iter().all(Option::is_some) { expected.clone() } else { differing.clone() }
}

/// As an option's value is written.
fn json(text: &str) -> serde_json::Value {
    text.into()
}
