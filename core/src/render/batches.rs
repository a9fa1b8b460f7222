//! Sorts a profile's files into batches that one statement can load, and names each by as few paths as possible.

use std::collections::BTreeMap;
use std::sync::Arc;

use crate::dialect::Paths;
use crate::measure::Layout;
use crate::source::{PartitionValue, partition_values};

/// A file that the profile's last save read.
#[derive(Clone, Debug)]
pub struct KnownFile {
    /// Below the source's folder.
    pub path: String,
    pub layout: Arc<Layout>,
}

/// Files of one layout, at one path.
pub(super) struct Batch<'a> {
    /// `None` where the files are not known, or need not be told apart.
    pub layout: Option<&'a Arc<Layout>>,
    /// The folders' values, where the batch has the same ones throughout.
    pub folders: Vec<PartitionValue<'a>>,
    pub path: String,
    /// The folders' values vary, and are to be read from each file's path.
    pub path_has_folders: bool,
}

/// A location, and the known files that it stands for.
pub(super) struct Place<'a> {
    location: &'a str,
    /// How much of each file's path the location already spells out.
    skipped: usize,
    pub files: Vec<&'a KnownFile>,
}

impl<'a> Place<'a> {
    /// The location takes the place of the source's folder, unless it ends in one of its subfolders or files.
    pub fn new(location: &'a str, files: &'a [KnownFile]) -> Self {
        let trimmed = location.trim_end_matches('/');
        let is_end = |part: &&str| trimmed.strip_suffix(*part).is_some_and(|rest| rest.ends_with('/'));
        let parts = files
            .iter()
            .flat_map(|file| file.path.match_indices('/').map(|(end, _)| &file.path[..end]).chain([&*file.path]));
        let Some(part) = parts.filter(is_end).max_by_key(|part| part.len()) else {
            return Self { location, skipped: 0, files: files.iter().collect() };
        };
        let is_below = |file: &&KnownFile| {
            file.path.strip_prefix(part).is_some_and(|rest| rest.is_empty() || rest.starts_with('/'))
        };
        Self { location, skipped: part.len() + 1, files: files.iter().filter(is_below).collect() }
    }

    /// Whether the location names files itself, not a folder.
    pub fn is_exact(&self) -> bool {
        let is_known = self.files.iter().any(|file| file.path.len() < self.skipped);
        is_known
            || self.location.contains('*')
            || [".parquet", ".parq", ".pq"].iter().any(|ending| self.location.ends_with(ending))
    }

    pub fn has_one_layout(&self) -> bool {
        self.files.windows(2).all(|pair| pair[0].layout == pair[1].layout)
    }

    fn below(&self, file: &'a KnownFile) -> &'a str {
        file.path.get(self.skipped..).unwrap_or_default()
    }

    /// One batch of everything at the location, if one path can name it all.
    pub fn whole(&self, paths: Paths) -> Option<Batch<'a>> {
        let path = if self.is_exact() { self.location.to_owned() } else { self.folder_path("", &self.files, paths)? };
        Some(Batch {
            layout: self.files.first().map(|file| &file.layout).filter(|_| self.has_one_layout()),
            folders: Vec::new(),
            path,
            path_has_folders: true,
        })
    }

    /// Batches by layout and, with `by_folders`, by the values of their partition folders too.
    pub fn split(&self, paths: Paths, by_folders: bool) -> Vec<Batch<'a>> {
        let mut batches = Vec::new();
        self.split_folder("", &self.files, paths, by_folders, &mut batches);
        batches
    }

    fn split_folder(
        &self,
        folder: &str,
        files: &[&'a KnownFile],
        paths: Paths,
        by_folders: bool,
        batches: &mut Vec<Batch<'a>>,
    ) {
        let folders = |file: &'a KnownFile| if by_folders { partition_values(&file.path) } else { Vec::new() };
        let batch = |file: &'a KnownFile, path| Batch {
            layout: Some(&file.layout),
            folders: folders(file),
            path,
            path_has_folders: false,
        };
        let is_uniform =
            files.windows(2).all(|pair| pair[0].layout == pair[1].layout && folders(pair[0]) == folders(pair[1]));
        let path = || {
            if folder.is_empty() && self.is_exact() {
                Some(self.location.to_owned())
            } else {
                self.folder_path(folder, files, paths)
            }
        };
        if let Some((first, path)) = files.first().filter(|_| is_uniform).and_then(|first| Some((first, path()?))) {
            return batches.push(batch(first, path));
        }
        let mut subfolders = BTreeMap::<&str, Vec<_>>::new();
        for &file in files {
            let below = self.below(file);
            match below[folder.len()..].find('/') {
                Some(slash) => subfolders.entry(&below[..folder.len() + slash + 1]).or_default().push(file),
                None => batches.push(batch(file, self.join(below))),
            }
        }
        for (subfolder, files) in subfolders {
            self.split_folder(subfolder, &files, paths, by_folders, batches);
        }
    }

    /// A glob stands for the folder before its first wildcard.
    fn join(&self, below: &str) -> String {
        let fixed = self
            .location
            .find('*')
            .map_or(self.location, |star| self.location[..star].rsplit_once('/').map_or("", |(folder, _)| folder));
        format!("{}/{below}", fixed.trim_end_matches('/'))
    }

    /// `None` where no pattern names these files without the markers beside them.
    fn folder_path(&self, folder: &str, files: &[&'a KnownFile], paths: Paths) -> Option<String> {
        let ending = || {
            common(
                files
                    .iter()
                    .map(|file| file.path.rsplit('/').next()?.rfind('.').and_then(|_| file.path.rsplit('.').next())),
                Some("parquet"),
            )?
        };
        let pattern = match paths {
            Paths::Folder if files.iter().any(|file| self.below(file)[folder.len()..].contains('/')) => return None,
            Paths::Prefix | Paths::Folder => String::new(),
            Paths::Star => format!("*.{}", ending()?),
            Paths::Glob(name) => {
                let level = |folder: &str| {
                    folder.split_once('=').map_or_else(|| format!("{name}/"), |(key, _)| format!("{key}=*/"))
                };
                let levels = |file: &&'a KnownFile| {
                    self.below(file)[folder.len()..]
                        .split_inclusive('/')
                        .filter(|part| part.ends_with('/'))
                        .map(level)
                        .collect::<String>()
                };
                format!("{}{name}.{}", common(files.iter().map(levels), String::new())?, ending()?)
            }
        };
        Some(self.join(&format!("{folder}{pattern}")))
    }
}

/// The value that all have, or `otherwise` if there are none.
fn common<T: PartialEq>(mut values: impl Iterator<Item = T>, otherwise: T) -> Option<T> {
    let Some(first) = values.next() else { return Some(otherwise) };
    values.all(|value| value == first).then_some(first)
}
