//! Which of the known files a location stands for, and how paths below it are spelled for the target.

use super::{KnownFile, LoadSource, is_same_name};
use crate::control::cancel_point;
use crate::dialect::{Loader, Paths};
use crate::error::Result;
use crate::model::Profile;
use crate::render::template::fill;
use crate::source::{PartitionValue, compile_glob, ensure_glob_fits, partition_values};

pub struct LoadLocation<'a> {
    /// As the caller gave it.
    pub text: &'a str,
    loader: &'a Loader,
    /// The location up to its first name with a `*`, without the last slash.
    fixed: &'a str,
    /// How much of each file's path `fixed` already spells out.
    skipped: usize,
    pub files: Vec<&'a KnownFile>,
    /// The location's pattern leaves out some files of its folders.
    is_partial: bool,
    /// The partitions that the location itself names.
    pub folders: Vec<PartitionValue<'a>>,
    /// The partition folders to expect below it, where no file is known.
    levels: Vec<&'a str>,
}

/// Files as the target names them.
pub struct TargetPath {
    pub text: String,
    /// How many names at its end are patterns.
    pub depth: usize,
    /// It has a wildcard that was meant as itself, and that the target cannot escape.
    pub is_ambiguous: bool,
    /// The literals that name each file, between commas. Empty unless the files are named by a list.
    pub listed: String,
}

impl<'a> LoadLocation<'a> {
    /// The location takes the place of the source's folder.
    pub fn of_all(text: &'a str, files: &'a [KnownFile], loader: &'a Loader) -> Self {
        let (fixed, files) = (fixed_part(text), files.iter().collect());
        Self { text, loader, fixed, skipped: 0, files, is_partial: false, folders: Vec::new(), levels: Vec::new() }
    }

    /// The location takes the place of the source's folder, or of the file that is the whole source.
    pub fn of_list(source: &LoadSource<'a>, files: &'a [KnownFile], loader: &'a Loader) -> Self {
        let mut found = Self::of_all(source.location, files, loader);
        if let [file] = files {
            let ends_in = |text: &str, end: &str| text.strip_suffix(end).is_some_and(|rest| rest.ends_with('/'));
            let is_whole = source.saved_from.is_some_and(|saved| ends_in(saved, &file.path));
            let has_ending = file.path.rfind('.').is_some_and(|dot| found.text.ends_with(&file.path[dot..]));
            if found.fixed == found.text && (ends_in(found.text, &file.path) || (is_whole && has_ending)) {
                found.skipped = file.path.len() + 1;
            }
        }
        found
    }

    /// Whether a location from `of_list` is the file itself.
    pub fn is_file(&self) -> bool {
        self.skipped > 0
    }

    /// The folder, with a list of its files.
    pub fn root(&self, listed: String) -> TargetPath {
        TargetPath { listed, ..self.spell(&self.join(""), "") }
    }

    /// The location takes the place of the source's folder, unless it ends in one of its subfolders or files.
    pub fn new(source: &LoadSource<'a>, profile: &'a Profile, loader: &'a Loader) -> Result<Self> {
        let (location, fixed) = (source.location, fixed_part(source.location));
        let mut found = Self::of_all(location, &[], loader);
        let partitions = || profile.columns.iter().filter(|c| c.detail.as_ref().is_some_and(|d| d.is_partition));
        let root = source.saved_from.map(fixed_part);
        if let Some(part) = known_part(fixed, root, source.files) {
            found.skipped = part.len() + 1;
            found.files = source.files.iter().filter(|file| is_within(&file.path, part)).collect();
            let path = &found.files[0].path;
            found.folders = partition_values(path.get(..found.skipped).unwrap_or(path));
        } else {
            let name = fixed.rsplit('/').next();
            let is_root = root.is_some_and(|root| root.rsplit('/').next() == name);
            let key = name.and_then(|name| name.split_once('=')).map(|(key, _)| key);
            let is_new_partition = key.is_some_and(|key| partitions().any(|column| is_same_name(&column.name, key)));
            let is_inside = root.is_some_and(|root| fixed != root && is_within(fixed, root));
            let is_file = fixed.len() == location.len() && has_file_ending(location);
            if !is_inside && (is_root || !(is_new_partition || is_file)) {
                found.files = source.files.iter().collect();
            }
        }
        found.apply_pattern()?;
        if found.files.is_empty() {
            found.folders = folders_of(fixed, has_file_ending(fixed));
            let is_named = |key: &&str| found.folders.iter().any(|folder| is_same_name(&folder.key, key));
            let keys = partitions().filter(|column| column.is_only_in_folders()).map(|column| &*column.name);
            found.levels = keys.filter(|key| !is_named(key)).collect();
        }
        Ok(found)
    }

    fn pattern(&self) -> Option<&'a str> {
        self.text.contains('*').then(|| self.text[self.fixed.len()..].trim_matches('/'))
    }

    /// A pattern that is not a glob of ours may still be one of the target's.
    fn apply_pattern(&mut self) -> Result<()> {
        let Some(pattern) = self.pattern() else { return Ok(()) };
        ensure_glob_fits(pattern)?;
        let Ok(matcher) = compile_glob(pattern) else { return Ok(()) };
        let matches = |file: &&KnownFile| parts(self.below(file)).any(|part| matcher.is_match(part));
        let matching: Vec<_> = self.files.iter().copied().filter(matches).collect();
        (self.is_partial, self.files) = (matching.len() < self.files.len(), matching);
        Ok(())
    }

    pub fn below<'f>(&self, file: &'f KnownFile) -> &'f str {
        cancel_point();
        file.path.get(self.skipped..).unwrap_or_default()
    }

    /// Everything at the location, if one path can name it all.
    pub fn whole(&self) -> Option<TargetPath> {
        if let Some(pattern) = self.pattern() {
            let depth = pattern.split('/').count();
            return Some(TargetPath { text: self.text.to_owned(), depth, is_ambiguous: false, listed: String::new() });
        }
        if self.names_one_file() { Some(self.spell(self.fixed, "")) } else { self.folder("", &self.files) }
    }

    pub fn names_one_file(&self) -> bool {
        match self.files.first() {
            Some(file) => self.below(file).is_empty(),
            None => self.pattern().is_none() && has_file_ending(self.text),
        }
    }

    pub fn file(&self, file: &KnownFile) -> TargetPath {
        match self.below(file) {
            "" => self.spell(self.fixed, ""),
            below => self.spell(&self.join(below), ""),
        }
    }

    /// `folder` is empty or ends in a slash. `None` where no pattern names these files without others beside them.
    pub fn folder(&self, folder: &str, files: &[&KnownFile]) -> Option<TargetPath> {
        let ending = || {
            let endings = files.iter().map(|file| Some(file.path.rsplit('/').next()?.rsplit_once('.')?.1));
            common(endings, Some("parquet"))?.map(|ending| self.escape(ending))
        };
        let pattern = match self.loader.paths {
            _ if self.is_partial => return None,
            Paths::Folder if files.iter().any(|file| self.below(file)[folder.len()..].contains('/')) => return None,
            Paths::Prefix | Paths::Tree | Paths::Folder => String::new(),
            Paths::Star => format!("*.{}", ending()?),
            Paths::Glob(name) => {
                let of_key = |key: &str| format!("{}=*/", self.escape(key));
                let level =
                    |part: &str| part.split_once('=').map_or_else(|| format!("{name}/"), |(key, _)| of_key(key));
                let levels = |file: &&KnownFile| -> String {
                    let parts = self.below(file)[folder.len()..].split_inclusive('/');
                    parts.filter(|part| part.ends_with('/')).map(level).collect()
                };
                let expected = self.levels.iter().copied().map(of_key).collect();
                format!("{}{name}.{}", common(files.iter().map(levels), expected)?, ending()?)
            }
        };
        Some(self.spell(&self.join(folder), &pattern))
    }

    fn join(&self, below: &str) -> String {
        let is_relative = self.fixed.is_empty() && !self.text.starts_with('/');
        if is_relative { below.to_owned() } else { format!("{}/{below}", self.fixed) }
    }

    fn spell(&self, literal: &str, pattern: &str) -> TargetPath {
        let wildcards = &self.loader.wildcards;
        TargetPath {
            text: self.escape(literal) + pattern,
            depth: pattern.split_terminator('/').count(),
            is_ambiguous: wildcards.escape.is_none() && literal.contains(wildcards.characters),
            listed: String::new(),
        }
    }

    fn escape(&self, literal: &str) -> String {
        let wildcards = &self.loader.wildcards;
        let escape = |c: char| match wildcards.escape.filter(|_| wildcards.characters.contains(&c)) {
            Some(template) => fill(template, &[("character", &c.to_string())]),
            None => c.to_string(),
        };
        literal.chars().map(escape).collect()
    }
}

fn fixed_part(location: &str) -> &str {
    let folder = |star: usize| location[..star].rsplit_once('/').map_or("", |(folder, _)| folder);
    location.find('*').map_or(location, folder).trim_end_matches('/')
}

/// The longest subfolder or file of the source that a location ends in.
fn known_part<'f>(fixed: &str, root: Option<&str>, files: &'f [KnownFile]) -> Option<&'f str> {
    let before = |path: &str, part: &str| path.strip_suffix(part)?.strip_suffix('/').map(str::len);
    let is_end = |part: &str, is_file: bool| {
        // If the source's folder has the name of a subfolder, the location must have that name twice.
        let is_root_name = !is_file && root.is_some_and(|root| before(root, part).is_some());
        before(fixed, part).is_some_and(|end| !is_root_name || before(&fixed[..end], part).is_some())
    };
    let ends = files.iter().flat_map(|file| parts(&file.path).filter(|part| is_end(part, *part == file.path)));
    ends.max_by_key(|part| part.len())
}

/// `a`, `a/b` and `a/b/c`.
fn parts(path: &str) -> impl Iterator<Item = &str> {
    path.match_indices('/').map(|(end, _)| &path[..end]).chain([path])
}

fn is_within(path: &str, folder: &str) -> bool {
    path.strip_prefix(folder).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
}

fn has_file_ending(location: &str) -> bool {
    [".parquet", ".parq", ".pq", ".csv", ".tsv", ".txt", ".json", ".ndjson", ".jsonl", ".gz", ".zst", ".bz2"]
        .iter()
        .any(|ending| location.ends_with(ending))
}

fn folders_of(path: &str, is_file: bool) -> Vec<PartitionValue<'static>> {
    let path = if is_file { path.to_owned() } else { format!("{path}/") };
    let own = |value: PartitionValue| PartitionValue {
        key: value.key.into_owned().into(),
        text: value.text.map(|text| text.into_owned().into()),
    };
    partition_values(&path).into_iter().map(own).collect()
}

/// The value that all have, or `otherwise` if there are none.
fn common<T: PartialEq>(mut values: impl Iterator<Item = T>, otherwise: T) -> Option<T> {
    let Some(first) = values.next() else { return Some(otherwise) };
    values.all(|value| value == first).then_some(first)
}
