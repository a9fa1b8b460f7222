//! The load of exactly some files: as lists where the target takes those, and else one by one.

use std::borrow::Cow;
use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use super::batches::Batch;
use super::location::LoadLocation;
use super::{Job, KnownFile, LoadSource};
use crate::control::cancel_point;
use crate::dialect::{List, Paths};
use crate::error::{Code, Error, Result, excerpt};
use crate::source::partition_values;

impl Job<'_> {
    /// `files` are in path order. `others` are the paths at the location that must not be loaded.
    pub(super) fn exact_batches<'f>(
        &self,
        source: &LoadSource,
        files: &'f [KnownFile],
        others: &[&str],
    ) -> Result<Vec<Batch<'f>>> {
        let location = LoadLocation::of_list(source, files, self.loader);
        let is_table = matches!(self.profile.kind.as_str(), "DELTA" | "ICEBERG");
        let keys = self.keys_in_folders(&location);
        let list = self.list().filter(|_| !location.is_file());
        let reads_folders = list.is_some()
            && !is_table
            && self.loader.folder_value.is_some()
            && !self.form.select.is_empty()
            && files.iter().all(|file| keys.iter().all(|key| self.shows(file, key)));
        let by_folders = is_table || !(keys.is_empty() || reads_folders);
        let batch = |file: &'f KnownFile| Batch {
            layout: Some(&file.layout),
            folders: if by_folders { partition_values(&file.path) } else { Vec::new() },
            path: location.file(file),
            reads_folders,
        };
        let batches: Vec<_> = files.iter().map(batch).collect();
        if let Some(batch) = batches.iter().find(|batch| batch.path.is_ambiguous) {
            let message = format!("{} may take \"{}\" for a pattern", self.dialect.name, excerpt(&batch.path.text));
            let wildcards = String::from_iter(self.loader.wildcards.characters);
            return Err(Error::new(Code::Unsupported, message)
                .with_detail("It could load other files than those that are due.")
                .with_hint(format!("Rename it without any of {wildcards}.")));
        }
        match list {
            Some(list) => Ok(self.listed(&location, files, batches, &list)),
            None if matches!(self.loader.paths, Paths::Prefix) => self.by_prefix(files, batches, others),
            None => Ok(batches),
        }
    }

    /// The template as it is, unless the batch is a list.
    pub(super) fn adapted<'t>(&self, template: &'t str, batch: &Batch) -> Cow<'t, str> {
        let list = self.dialect.lists().list.filter(|_| !batch.path.listed.is_empty());
        list.map_or(template.into(), |list| (list.adapt)(template).into())
    }

    /// Only where the list finds its place in the statements: else they would load the whole folder.
    fn list(&self) -> Option<List> {
        let list = self.dialect.lists().list?;
        let fits = |templates: &&[&str]| {
            templates.is_empty() || templates.iter().any(|template| (list.adapt)(template).contains("{listed}"))
        };
        [self.form.copy, self.form.select].iter().all(fits).then_some(list)
    }

    /// Joins the batches of single files that are alike, up to the target's limits.
    fn listed<'f>(
        &self,
        location: &LoadLocation,
        files: &[KnownFile],
        singles: Vec<Batch<'f>>,
        list: &List,
    ) -> Vec<Batch<'f>> {
        let (mut batches, mut open) = (Vec::<Batch>::new(), HashMap::new());
        for (file, single) in files.iter().zip(singles) {
            cancel_point();
            let name = self.dialect.literal.apply(if list.is_relative { &file.path } else { &single.path.text });
            let folder = file.path.rsplit_once('/').filter(|_| !single.folders.is_empty()).map(|(folder, _)| folder);
            // The position of the batch that is being filled, and how many files it has.
            let (position, count) = open.entry((Arc::as_ptr(&file.layout), folder)).or_insert((0, 0));
            let has_room = |batch: &Batch| batch.path.listed.len() + name.len() < list.max_bytes;
            if (1..list.max_files).contains(count) && has_room(&batches[*position]) {
                batches[*position].path.listed.extend([", ", &name]);
                *count += 1;
            } else {
                (*position, *count) = (batches.len(), 1);
                batches.push(Batch { path: location.root(name), ..single });
            }
        }
        batches
    }

    /// A file's path also loads each file whose name goes on from it. That will do if those are due and alike.
    fn by_prefix<'f>(&self, files: &[KnownFile], singles: Vec<Batch<'f>>, others: &[&str]) -> Result<Vec<Batch<'f>>> {
        let mut paths: Vec<_> = files.iter().map(|file| &*file.path).chain(others.iter().copied()).collect();
        paths.sort_unstable();
        let due: HashMap<_, _> = files.iter().map(|file| (&*file.path, file)).collect();
        let (mut batches, mut covered) = (Vec::new(), HashSet::new());
        for (file, single) in files.iter().zip(singles) {
            cancel_point();
            if covered.contains(&*file.path) {
                continue;
            }
            let after = &paths[paths.partition_point(|path| *path <= &*file.path)..];
            for &longer in after.iter().take_while(|path| path.starts_with(&file.path)) {
                let is_sibling = !longer[file.path.len()..].contains('/');
                if !(is_sibling && due.get(longer).is_some_and(|other| other.layout == file.layout)) {
                    let message = format!("{} would load \"{longer}\" along with \"{}\"", self.dialect.name, file.path);
                    return Err(Error::new(Code::Unsupported, message)
                        .with_detail("It takes a path for the beginning of names.")
                        .with_hint(format!("Rename \"{}\", and call refresh_profile.", file.path)));
                }
                covered.insert(longer);
            }
            batches.push(single);
        }
        Ok(batches)
    }
}
