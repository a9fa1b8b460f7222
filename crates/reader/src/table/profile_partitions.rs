//! The partition values of files that are loaded apart from their profile's source, such as one day's folder.

use std::path::Path;

use schema_profile_core::source::{ProfilePartitions, SourceFile, partition_values};

/// What a file's path says of its partitions.
pub struct PartitionPath {
    /// The file's name, below the folders that count.
    pub path: String,
    /// The partition columns that the path leaves open.
    pub unknown: Vec<String>,
}

pub fn locate(partitions: &ProfilePartitions, file: &SourceFile) -> PartitionPath {
    let is_fixed = |part: &&Path| part.exists() || !part.to_string_lossy().contains(['*', '?', '[', '{']);
    let root = partitions.source.as_deref().and_then(|source| Path::new(source).ancestors().find(is_fixed));
    let path = Path::new(&file.path);
    let real = path.is_absolute().then(|| path.canonicalize().ok()).flatten();
    if let Some(below) = root.and_then(|root| below(root, path).or_else(|| below(root, real.as_deref()?))) {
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
    let folders =
        above.split_inclusive('/').filter(|folder| partitions.keys.iter().any(|(key, _)| is_key(key, folder)));
    let path: String = folders.chain([file.relative_path()]).collect();
    let unknown = partitions.keys.iter().filter(|(key, only_in_folders)| *only_in_folders && !is_key(key, &path));
    PartitionPath { unknown: unknown.map(|(key, _)| key.clone()).collect(), path }
}

/// Either side may be spelled with links.
fn below<'a>(root: &Path, path: &'a Path) -> Option<&'a Path> {
    let real_root = root.is_absolute().then(|| root.canonicalize().ok()).flatten();
    let is_root = |part: &&Path| *part == root || (real_root.is_some() && part.canonicalize().ok() == real_root);
    path.strip_prefix(path.ancestors().find(is_root)?).ok()
}
