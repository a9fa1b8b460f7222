//! Sorts a location's files into as few batches as possible, each of which one statement can load.

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use super::location::{LoadLocation, TargetPath};
use super::{Job, KnownFile, LoadOptions, is_same_name, sole_layout};
use crate::dialect::Paths;
use crate::error::{Code, Error, excerpt};
use crate::source::{PartitionValue, partition_values};
use crate::stats::Layout;

/// Files of one layout, at one path.
pub(super) struct Batch<'a> {
    /// `None` where the files are not known, or need not be told apart.
    pub layout: Option<&'a Arc<Layout>>,
    /// The folders' values that are the same throughout.
    pub folders: Vec<PartitionValue<'a>>,
    pub path: TargetPath,
    /// Other folders' values are to be read from each file's path.
    pub reads_folders: bool,
}

impl Job<'_> {
    /// One batch where that will do, since it also takes the files that have arrived since the save.
    pub(super) fn batches<'p>(
        &self,
        location: &LoadLocation<'p>,
        load: &LoadOptions,
        warnings: &mut Vec<Error>,
    ) -> Vec<Batch<'p>> {
        let keys = self.keys_in_folders(location);
        let varying: Vec<_> =
            keys.iter().filter(|key| !location.folders.iter().any(|f| is_same_name(&f.key, key))).collect();
        let reads_folders = self.loader.folder_value.is_some() && !self.form.select.is_empty();
        let layout = sole_layout(location.files.iter().copied());
        let takes_all = match layout {
            _ if location.files.is_empty() => true,
            Some(_) => {
                varying.iter().all(|key| reads_folders && location.files.iter().all(|file| self.shows(file, key)))
            }
            None => keys.is_empty() && self.copies_mixed_files() && self.keeps_names(),
        };

        let mut batches = Vec::new();
        if let Some(path) = location.whole().filter(|_| takes_all) {
            batches.push(Batch { layout, folders: location.folders.clone(), path, reads_folders });
            warnings.extend(varying.iter().filter(|_| !reads_folders).map(|key| self.no_folder_values(key)));
        } else {
            split(location, "", &location.files, !keys.is_empty(), &mut batches);
            warnings.extend((!load.saved_files_only).then(|| only_saved_files(location)));
        }
        warnings.extend(self.misread_path(location, &batches));
        batches
    }

    /// The table's columns that some file has only in the names of its folders.
    pub(super) fn keys_in_folders(&self, location: &LoadLocation) -> Vec<&str> {
        let mut seen = HashSet::new();
        let layouts: Vec<_> =
            location.files.iter().map(|file| &file.layout).filter(|l| seen.insert(Arc::as_ptr(l))).collect();
        let lacks = |layout: &Layout, key| !layout.columns.iter().any(|column| is_same_name(&column.name, key));
        let needed = self.targets.iter().filter(|target| {
            self.profile.columns[target.index].is_only_in_folders()
                || (self.is_partition(target) && layouts.iter().any(|layout| lacks(layout, &target.source_name)))
        });
        needed.map(|target| &*target.source_name).collect()
    }

    /// Whether the target would take the same value from a file's path as the profile did.
    pub(super) fn shows(&self, file: &KnownFile, key: &str) -> bool {
        let path = format!("/{}", file.path);
        let found = path.rsplit_once(&format!("/{key}=")).and_then(|(_, rest)| rest.split_once('/'));
        found.is_some_and(|(text, _)| !text.contains('%') || (self.loader.decodes_folders && is_well_escaped(text)))
    }

    fn no_folder_values(&self, key: &str) -> Error {
        let message =
            format!("column \"{}\" stays NULL: {} cannot read it from a path", excerpt(key), self.dialect.name);
        Error::new(Code::Unsupported, message)
            .with_hint("Give one partition's folder as the location, or call refresh_profile first.")
    }

    pub(super) fn misread_path(&self, location: &LoadLocation, batches: &[Batch]) -> Option<Error> {
        let (name, wildcards) = (self.dialect.name, self.loader.wildcards.characters);
        let paths: HashSet<_> = batches.iter().map(|batch| &batch.path.text).collect();
        let begins_next = |pair: &&[&KnownFile]| {
            pair[1].path.starts_with(&pair[0].path) && paths.contains(&location.file(pair[0]).text)
        };
        let (message, hint) = if wildcards.is_empty() && location.text.contains('*') {
            (
                format!("{name} takes no pattern in \"{}\"", excerpt(location.text)),
                "Give a folder or a file.".to_owned(),
            )
        } else if let Some(batch) = batches.iter().find(|batch| batch.path.is_ambiguous) {
            let message = format!("{name} may take \"{}\" for a pattern", excerpt(&batch.path.text));
            (message, format!("Rename it without any of {}.", String::from_iter(wildcards)))
        } else {
            let is_prefix = matches!(self.loader.paths, Paths::Prefix);
            let pair = location.files.windows(2).filter(|_| is_prefix).find(begins_next)?;
            let message = format!("{name} loads \"{}\" along with \"{}\" too", pair[1].path, pair[0].path);
            (message, "Rename the files, so that no name is the beginning of another.".to_owned())
        };
        Some(Error::new(Code::DoesNotFit, message).with_hint(hint))
    }
}

fn is_well_escaped(text: &str) -> bool {
    let has_digits = |rest: &str| rest.get(..2).is_some_and(|digits| digits.bytes().all(|b| b.is_ascii_hexdigit()));
    text.split('%').skip(1).all(has_digits) && percent_encoding::percent_decode_str(text).decode_utf8().is_ok()
}

pub(super) fn only_saved_files(location: &LoadLocation) -> Error {
    let message =
        format!("the load may miss files that have arrived at \"{}\" since the last save", excerpt(location.text));
    Error::new(Code::NotReady, message)
        .with_detail(format!(
            "No one statement can load the {} files that were saved, so the statements name them or their folders.",
            location.files.len()
        ))
        .with_hint("Call refresh_profile just before, and pass option \"saved_files_only\" to accept this.")
}

/// Batches by layout and, with `by_folders`, by partition folder too.
fn split<'a>(
    location: &LoadLocation,
    folder: &str,
    files: &[&'a KnownFile],
    by_folders: bool,
    batches: &mut Vec<Batch<'a>>,
) {
    let batch = |file: &'a KnownFile, path| Batch {
        layout: Some(&file.layout),
        folders: if by_folders { partition_values(&file.path) } else { Vec::new() },
        path,
        reads_folders: false,
    };
    // Not even an only partition is named by its parent: a later sibling would be loaded with its value.
    let has_partitions =
        by_folders && files.iter().any(|f| !partition_values(&location.below(f)[folder.len()..]).is_empty());
    let is_uniform = !has_partitions && sole_layout(files.iter().copied()).is_some();
    if let Some(path) = is_uniform.then(|| location.folder(folder, files)).flatten() {
        return batches.push(batch(files[0], path));
    }
    let mut subfolders = BTreeMap::<&str, Vec<_>>::new();
    for &file in files {
        let below = location.below(file);
        match below[folder.len()..].find('/') {
            Some(slash) => subfolders.entry(&below[..=folder.len() + slash]).or_default().push(file),
            None => batches.push(batch(file, location.file(file))),
        }
    }
    for (subfolder, files) in subfolders {
        split(location, subfolder, &files, by_folders, batches);
    }
}
