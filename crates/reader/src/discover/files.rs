//! Which of a folder's files belong together, judged by their names and the headers of a few.

use std::collections::BTreeMap;

use schema_profile_core::control::Control;
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::fault::Outcome;
use schema_profile_core::source::{FileFormat, Host, MeasureOptions, SourceFile, compile_glob, escape_glob};

use crate::batch::Batch;
use crate::format::recognize::{self, by_ending, ending};
use crate::format::{Header, Sink};
use crate::measure::Job;
use crate::runtime::pool::guarded;
use crate::table::Listing;

const CHECKSUMS: [&str; 6] = [".crc", ".md5", ".sha1", ".sha256", ".sha512", ".sha"];
/// Beside those of a format, the endings under which text may be a table.
const TEXT_ENDINGS: [&str; 5] = ["", "txt", "dat", "out", "tbl"];
/// Up to this many files with names of one shape are all looked into. Of more, the first, the middle and the last.
const FEW_FILES: usize = 4;

#[derive(Clone)]
pub(super) struct Kind {
    pub format: FileFormat,
    /// In lower case, and sorted.
    pub columns: Vec<String>,
}

impl Kind {
    /// How many columns both have, and how many the narrower and the wider has.
    fn overlap(&self, other: &Self) -> Option<[usize; 3]> {
        recognize::common(self.format, other.format)?;
        let shared = self.columns.iter().filter(|name| other.columns.binary_search(name).is_ok()).count();
        let (own, other) = (self.columns.len(), other.columns.len());
        Some([shared, own.min(other), own.max(other)])
    }

    /// For files whose names already say that they belong together.
    pub fn may_drift_into(&self, other: &Self) -> bool {
        self.overlap(other).is_some_and(|[shared, fewer, more]| shared == fewer || 2 * shared > more)
    }

    /// For files that only their columns can connect. Unrelated tables share names such as `id`.
    fn resembles(&self, other: &Self) -> bool {
        self.overlap(other).is_some_and(|[shared, _, more]| 4 * shared >= 3 * more)
    }

    fn join(&mut self, other: &Self) {
        self.format = recognize::common(self.format, other.format).unwrap_or(self.format);
    }
}

pub(super) struct Group {
    pub files: Vec<SourceFile>,
    pub kind: Result<Kind>,
}

impl Group {
    fn names(&self) -> impl Iterator<Item = &str> + Clone {
        self.files.iter().map(|file| name_of(&file.path))
    }

    /// What all its names begin with, short of any number.
    pub fn stem(&self) -> &str {
        let first = self.names().next().unwrap_or_default();
        let same =
            |name: &str| first.chars().zip(name.chars()).take_while(|(a, b)| a == b).map(|(a, _)| a.len_utf8()).sum();
        let shared = &first[..self.names().map(same).min().unwrap_or(0)];
        shared.split(|c: char| c.is_ascii_digit() || c == '.').next().unwrap_or_default()
    }

    /// By the ending alone, which takes in the files of later days.
    pub fn glob(&self) -> String {
        let first = self.names().next().unwrap_or_default();
        let is_shared = |at: &usize| self.names().all(|name| name.ends_with(&first[*at..]));
        let own = format!(".{}", ending(first));
        let start = first.to_ascii_lowercase().rfind(&own).filter(|_| own.len() > 1);
        match start {
            Some(at) if is_shared(&at) => format!("*{}", escape_glob(&first[at..])),
            Some(at) => format!("*{}*", escape_glob(&first[at..at + own.len()])),
            None => "*".to_owned(),
        }
    }

    /// The widest glob that matches its own files and no other of a folder's `names`.
    pub fn exact_glob<'a>(&self, names: impl Iterator<Item = &'a String> + Clone) -> Option<String> {
        let (stem, glob) = (escape_glob(self.stem()), self.glob());
        [glob.clone(), format!("{stem}{glob}"), format!("{stem}[0-9]{glob}")].into_iter().find(|glob| {
            self.files.len() > 1
                && compile_glob(glob).is_ok_and(|glob| {
                    self.names().all(|name| glob.is_match(name))
                        && names.clone().filter(|name| glob.is_match(name)).count() == self.files.len()
                })
        })
    }
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

/// A name without its numbers, dates and ids.
fn shape(name: &str) -> String {
    let mut shape = String::new();
    for word in name.split(|c: char| !c.is_alphanumeric()) {
        let is_id = word.len() >= 4 && word.bytes().all(|byte| byte.is_ascii_hexdigit());
        shape.extend(word.chars().filter(|c| !is_id && !c.is_ascii_digit()));
    }
    shape
}

#[derive(Clone, Copy)]
pub(super) struct Prober<'a> {
    pub listing: &'a Listing,
    pub options: &'a MeasureOptions,
    pub host: &'a Host,
    pub control: &'a Control,
}

impl Prober<'_> {
    /// Takes out markers and checksums. True if reading the folder would not skip them all.
    pub fn keep_data(self, files: &mut Vec<SourceFile>) -> bool {
        files.retain(|file| match file.size {
            0 => by_ending(&file.path).is_some_and(recognize::is_binary),
            _ => !(file.path.ends_with("manifest") && self.listing.is_unload_manifest(file).unwrap_or(false)),
        });
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        files.extract_if(.., |file| CHECKSUMS.iter().any(|ending| file.path.ends_with(ending))).count() > 0
    }

    pub fn by_ending(self, files: Vec<SourceFile>) -> Result<Vec<Group>> {
        let group = |files: Vec<SourceFile>| {
            let (first, last) = (self.kind(&files[0])?, self.kind(&files[files.len() - 1])?);
            let kind = first.and_then(|mut first| last.map(|last| first.join(&last)).map(|()| first));
            Ok(Group { kind, files })
        };
        split(files, ending).map(group).collect()
    }

    pub fn by_layout(self, files: Vec<SourceFile>) -> Result<Vec<Group>> {
        let mut groups = Vec::new();
        for files in split(files, shape) {
            let count = files.len();
            let samples = if count <= FEW_FILES { Vec::from_iter(0..count) } else { vec![0, count / 2, count - 1] };
            let kinds: Result<Vec<_>> =
                samples.iter().map(|at| self.kind(&files[*at])).collect::<Result<Vec<_>>>()?.into_iter().collect();
            match kinds {
                Ok(kinds) if !kinds.iter().all(|kind| kind.may_drift_into(&kinds[0])) => {
                    for file in files {
                        add(&mut groups, Group { kind: self.kind(&file)?, files: vec![file] });
                    }
                }
                kinds => {
                    let joined = |kinds: Vec<Kind>| {
                        let mut first = kinds[0].clone();
                        kinds.iter().for_each(|kind| first.join(kind));
                        first
                    };
                    add(&mut groups, Group { kind: kinds.map(joined), files });
                }
            }
        }
        Ok(groups)
    }

    /// The outer error ends the call, and the inner one is the file's.
    fn kind(self, file: &SourceFile) -> Result<Result<Kind>> {
        let listing = self.listing.beside(vec![file.clone()], FileFormat::Auto);
        let job = |format| Job::of(format, &listing, self.options, self.host, self.control);
        let sniffing = job(FileFormat::Auto);
        let kind = guarded(&sniffing, 0, || {
            let (format, mut names) = (recognize::file(&sniffing, 0)?, Names(None));
            let is_guess = format == FileFormat::Csv && by_ending(&file.path).is_none();
            let no_table = || Error::new(Code::BadFile, format!("file \"{}\" is not a table", file.path));
            if is_guess && !TEXT_ENDINGS.contains(&&*ending(&file.path)) {
                return Err(no_table());
            }
            let read = job(format).read(0, &mut names);
            let mut columns = names.0.ok_or_else(|| read.err().unwrap_or_else(no_table))?;
            columns.sort_unstable();
            if columns.len() > usize::from(is_guess) { Ok(Kind { format, columns }) } else { Err(no_table()) }
        });
        self.control.check().map(|()| kind)
    }
}

fn split(files: Vec<SourceFile>, key: fn(&str) -> String) -> impl Iterator<Item = Vec<SourceFile>> {
    let mut groups = BTreeMap::<_, Vec<_>>::new();
    files.into_iter().for_each(|file| groups.entry(key(name_of(&file.path))).or_default().push(file));
    groups.into_values()
}

fn add(groups: &mut Vec<Group>, mut new: Group) {
    for group in groups.iter_mut() {
        if let (Ok(kind), Ok(other)) = (&mut group.kind, &new.kind)
            && kind.resembles(other)
        {
            kind.join(other);
            return group.files.append(&mut new.files);
        }
    }
    groups.push(new);
}

/// Takes a file's column names, and stops its reader there.
struct Names(Option<Vec<String>>);

impl Sink for Names {
    fn choose(&mut self, header: Header) -> Outcome<Vec<Option<usize>>> {
        self.0 = Some(header.layout.columns.iter().map(|column| column.name.to_lowercase()).collect());
        Err(Error::new(Code::Cancelled, "the header is read").into())
    }

    fn take(&mut self, _: Batch) -> Outcome<()> {
        Ok(())
    }
}
