//! The partition values of files that are loaded apart from their profile's source, such as one day's folder.

use std::path::{Path, PathBuf};

use super::{SourceFile, partition_values};
use crate::model::Profile;

#[derive(Clone, Debug)]
pub struct ProfilePartitions {
    /// The profile's source, up to its first wildcard.
    root: Option<PathBuf>,
    /// Each partition column, and whether only folders give its values.
    keys: Vec<(String, bool)>,
}

/// What a file's path says of its partitions.
pub struct PartitionPath {
    /// The file's name, below the folders that count.
    pub path: String,
    /// The partition columns that the path leaves open.
    pub unknown: Vec<String>,
}

impl ProfilePartitions {
    pub fn of(profile: &Profile, source: Option<String>) -> Self {
        let is_fixed = |part: &&Path| part.exists() || !part.to_string_lossy().contains(['*', '?', '[', '{']);
        let root = source.and_then(|source| Some(Path::new(&source).ancestors().find(is_fixed)?.to_owned()));
        let partitions = profile.columns.iter().filter(|column| column.detail.as_ref().is_some_and(|d| d.is_partition));
        Self { root, keys: partitions.map(|column| (column.name.clone(), column.is_only_in_folders())).collect() }
    }

    pub fn locate(&self, file: &SourceFile) -> PartitionPath {
        let path = Path::new(&file.path);
        let real = path.is_absolute().then(|| path.canonicalize().ok()).flatten();
        if let Some(below) = self.below_root(path).or_else(|| self.below_root(real.as_deref()?)) {
            let below = below.to_string_lossy();
            let path = if below.len() > file.relative_path().len() { &below } else { file.relative_path() };
            return PartitionPath { path: path.to_owned(), unknown: Vec::new() };
        }
        // Elsewhere, a folder above the source counts only if it is named for one of the profile's partitions.
        let is_key = |key: &str, path: &str| {
            partition_values(path).iter().any(|value| value.key.to_lowercase() == key.to_lowercase())
        };
        let real = real.unwrap_or_default();
        let above = format!("{}/{}", real.parent().unwrap_or(&real).to_string_lossy(), &file.path[..file.below]);
        let folders = above.split_inclusive('/').filter(|folder| self.keys.iter().any(|(key, _)| is_key(key, folder)));
        let path: String = folders.chain([file.relative_path()]).collect();
        let unknown = self.keys.iter().filter(|(key, only_in_folders)| *only_in_folders && !is_key(key, &path));
        PartitionPath { unknown: unknown.map(|(key, _)| key.clone()).collect(), path }
    }

    /// Either side may be spelled with links.
    fn below_root<'a>(&self, path: &'a Path) -> Option<&'a Path> {
        let root = self.root.as_deref()?;
        let real_root = root.is_absolute().then(|| root.canonicalize().ok()).flatten();
        let is_root = |part: &&Path| *part == root || (real_root.is_some() && part.canonicalize().ok() == real_root);
        path.strip_prefix(path.ancestors().find(is_root)?).ok()
    }
}
