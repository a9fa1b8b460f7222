//! Which files are due. A file is known by its path below the source and judged by its content: a size and a time that
//! have not changed only spare the look at it.

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use super::options::{Mode, SyncOptions};
use crate::diff::Version;
use crate::error::{Code, Error, Result};
use crate::model::{Profile, pair_columns};
use crate::source::{FileFormat, Spellings};
use crate::stats::{FileRecord, Measurement};

/// What the record has of a loaded file.
pub(super) struct KnownFile {
    pub bytes: u64,
    /// `None` if the file was so young that it could change and keep its stamp.
    pub stamp: Option<String>,
    pub digest: String,
    /// Its time when it was loaded, in nanoseconds since 1970.
    pub modified: i64,
    pub rows: u64,
}

pub(super) struct Plan<'a> {
    pub files: &'a [FileRecord],
    spellings: &'a Spellings,
    /// Positions in `files`, in the order in which to load them, each with its digest.
    pub due: Vec<(usize, String)>,
    /// The loaded files whose record goes, and in a mirror their rows too.
    pub outdated: Vec<String>,
    /// Those with the same content under a new stamp.
    pub touched: Vec<usize>,
    /// In an upsert: the loaded files that are later than a due one, each with its time.
    pub later: Vec<(usize, i64)>,
    skipped: Vec<usize>,
    gone: Vec<&'a str>,
    young: usize,
}

/// A column of a lake table whose values may have changed in files that have not.
pub(super) struct NewColumn {
    position: usize,
    /// Else it is new, and matters only where a default gives it values.
    is_reshaped: bool,
}

pub(super) fn new_columns(earlier: &Version, profile: &Profile) -> Vec<NewColumn> {
    let pairs = profile.columns.iter().zip(pair_columns(&earlier.columns, &profile.columns)).enumerate();
    let changed = pairs.filter_map(|(position, (column, before))| {
        let (logical, before) = (column.logical_type(), before.map(|at| earlier.columns[at].logical_type()));
        let is_reshaped = before.as_ref().is_some_and(|before| logical.is_nested() && *before != logical);
        (is_reshaped || before.is_none()).then_some(NewColumn { position, is_reshaped })
    });
    changed.collect()
}

pub(super) fn stamp(record: &FileRecord) -> Option<String> {
    let file = &record.file;
    record.is_settled.then(|| format!("{} {}", file.modified, file.etag.as_deref().unwrap_or_default()))
}

impl<'a> Plan<'a> {
    /// `digest` reads the files at some positions, and gives a digest of each one's bytes.
    pub fn new(
        measurement: &'a Measurement,
        spellings: &'a Spellings,
        known: &'a HashMap<String, KnownFile>,
        new_columns: &[NewColumn],
        mode: Mode,
        options: &SyncOptions,
        digest: impl FnOnce(&[usize]) -> Result<Vec<String>>,
    ) -> Result<Self> {
        let (files, is_table) = (&measurement.files, measurement.format.is_some_and(FileFormat::is_lake_table));
        let is_bare = files.is_empty() && measurement.young.is_empty() && !measurement.has_blank_files;
        if mode == Mode::Mirror && !is_table && is_bare {
            return Err(Error::new(Code::MissingFile, "the source has no files")
                .with_detail("So does a disk that is not mounted, and a mirror of it would be an empty table.")
                .with_hint("If they are all meant to be gone, delete the table's rows yourself."));
        }
        let earlier = |file: usize| known.get(spellings.of(files[file].file.relative_path()));
        // A file without a byte was still to be written.
        let is_final = |was: &KnownFile| mode == Mode::Append && was.bytes > 0;
        let (due, outdated, touched, later, skipped, gone) = Default::default();
        let mut plan =
            Self { files, spellings, due, outdated, touched, later, skipped, gone, young: measurement.young.len() };
        let (mut doubtful, mut changed) = (Vec::new(), Vec::new());
        for (file, record) in files.iter().enumerate() {
            match earlier(file) {
                _ if is_table => doubtful.push(file),
                Some(was) if was.bytes != record.file.size && is_final(was) => changed.push(file),
                Some(was)
                    if was.bytes == record.file.size
                        && was.stamp.is_some()
                        && was.stamp == stamp(record)
                        && !options.rescan => {}
                _ => doubtful.push(file),
            }
        }
        // A table never changes a file, but its log changes what the file gives.
        let digests = match doubtful.is_empty() || is_table {
            true => doubtful.iter().map(|file| files[*file].file.log_entry.unwrap_or(0).to_string()).collect(),
            false => digest(&doubtful)?,
        };
        let gives_other_values = |file: usize| {
            let counts = LazyCell::new(|| Vec::from_iter(files[file].stats.columns.iter().map(|(values, _)| values)));
            let has_values =
                |column: &NewColumn| counts.as_slice().get(column.position).is_some_and(|values| *values > 0);
            is_table && new_columns.iter().any(|column| column.is_reshaped || has_values(column))
        };
        for (file, digest) in doubtful.into_iter().zip(digests) {
            match earlier(file) {
                None => plan.due.push((file, digest)),
                Some(was)
                    if was.digest == digest && was.bytes == files[file].file.size && !gives_other_values(file) =>
                {
                    plan.touched.extend((!is_table && was.stamp != stamp(&files[file])).then_some(file));
                }
                Some(was) if is_final(was) => changed.push(file),
                Some(_) => {
                    plan.outdated.push(plan.name(file).to_owned());
                    plan.due.push((file, digest));
                }
            }
        }
        changed.sort_unstable();
        if !changed.is_empty() && !options.skips_changed_files {
            return Err(plan.about_changed(Code::NotReady, "has changed since it was loaded", &changed).with_hint(
                "Set option \"changed_files\" to \"skip\" to keep the rows that were loaded, or \"reload\" to load every file anew. Mode \"mirror\" follows such changes.",
            ));
        }
        plan.skipped = changed;

        let listed = files.iter().map(|record| record.file.relative_path());
        let listed: HashSet<_> =
            listed.chain(measurement.young.iter().map(String::as_str)).map(|path| spellings.of(path)).collect();
        plan.gone = known.keys().map(String::as_str).filter(|name| !listed.contains(name)).collect();
        plan.gone.sort_unstable();
        match mode {
            Mode::Append => {}
            Mode::Mirror => plan.outdated.extend(plan.gone.drain(..).map(str::to_owned)),
            Mode::Upsert => plan.order_by_time(known),
        }
        Ok(plan)
    }

    /// A file that arrives late must not win over the later ones that were loaded before it.
    fn order_by_time(&mut self, known: &HashMap<String, KnownFile>) {
        let (files, spellings) = (self.files, self.spellings);
        self.due.sort_by_key(|(file, _)| (files[*file].modified_ns(), spellings.of(files[*file].file.relative_path())));
        let Some(first) = self.due.first().map(|(file, _)| self.rank(*file, files[*file].modified_ns())) else {
            return;
        };
        let due: HashSet<_> = self.due_files().into_iter().collect();
        let loaded = (0..files.len()).filter(|file| !due.contains(file));
        let loaded = loaded.filter_map(|file| Some((file, known.get(self.name(file))?.modified)));
        self.later = loaded.filter(|(file, modified)| self.rank(*file, *modified) > first).collect();
    }

    /// The later file has the greater.
    pub fn rank(&self, file: usize, modified: i64) -> (i64, &'a str) {
        (modified, self.name(file))
    }

    pub fn name(&self, file: usize) -> &'a str {
        self.spellings.of(self.files[file].file.relative_path())
    }

    pub fn due_files(&self) -> Vec<usize> {
        self.due.iter().map(|(file, _)| *file).collect()
    }

    pub fn messages(&self, table: &str) -> Vec<Error> {
        let files = |count| if count == 1 { "1 file".to_owned() } else { format!("{count} files") };
        let skipped = (!self.skipped.is_empty()).then(|| {
            self.about_changed(Code::Notice, "has changed since it was loaded, and is skipped", &self.skipped)
        });
        let gone = self.gone.first().map(|first| {
            let message =
                format!("the source no longer has {} whose rows stay in table {table}", files(self.gone.len()));
            Error::new(Code::Notice, message).with_detail(format!("The first is \"{first}\"."))
        });
        let young = (self.young > 0).then(|| {
            Error::new(
                Code::Notice,
                format!("left {} younger than option \"min_age\" for the next run", files(self.young)),
            )
        });
        [skipped, gone, young].into_iter().flatten().collect()
    }

    fn about_changed(&self, code: Code, predicate: &str, changed: &[usize]) -> Error {
        let error = Error::new(code, format!("file \"{}\" {predicate}", self.files[changed[0]].file.path));
        if changed.len() > 1 { error.with_detail(format!("So have {} more.", changed.len() - 1)) } else { error }
    }
}
