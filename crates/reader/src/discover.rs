//! Finds the data sets below a folder.

mod files;
mod names;

use std::collections::HashSet;
use std::path::{Path, PathBuf};

use files::{Group, Kind, Prober};
use schema_profile_core::control::Control;
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::source::{DataSet, FileFormat, FileRequest, MeasureOptions, SourceFile, escape_glob};

use crate::store::{Folder, MAX_FILES, Store, is_hidden};
use crate::table::lake::{self, Table, TableFormat};
use crate::table::{Listing, Selection};

const MAX_DEPTH: usize = 100;

/// A data set before it has its name.
struct Found {
    source: String,
    /// The path that it is named after.
    place: String,
    kind: Result<Kind>,
    files: u64,
    bytes: u64,
}

impl Found {
    fn of(source: String, place: &str, kind: Result<Kind>, files: &[SourceFile]) -> Self {
        let bytes = files.iter().map(|file| file.size).sum();
        Self { source, place: place.to_owned(), kind, files: files.len() as u64, bytes }
    }

    fn unreadable(path: &str, error: Error) -> Self {
        Self::of(path.to_owned(), path, Err(error), &[])
    }
}

/// In the order of their sources. What cannot be read below the root is a data set with a note.
pub fn discover(request: &FileRequest, control: &Control) -> Result<Vec<DataSet>> {
    let (root, listing) = (format!("{}/", request.source.trim_end_matches('/')), Listing::empty(request)?);
    let options = MeasureOptions { limit: Some(1), ..MeasureOptions::default() };
    let prober = Prober { listing: &listing, options: &options, host: &request.host, control };
    let store = listing.store();
    let entries = store.folder(&root, control)?;
    let real_root = root.starts_with('/').then(|| Path::new(&root).canonicalize().ok()).flatten();
    let mut walk = Walk { request, store, prober, real_root, followed: HashSet::new(), count: 0 };
    let found = if entries.files.is_empty() && entries.folders.is_empty() && entries.faults.is_empty() {
        match store.file(request.source.trim_end_matches('/'), None) {
            Ok(file) => walk.files("", vec![file], &[])?,
            Err(error) if matches!(error.code, Code::MissingFile | Code::Privilege) => return Err(error),
            Err(_) => Vec::new(),
        }
    } else {
        walk.entries(&root, entries, 0)?
    };
    Ok(names::assign(&root, found))
}

struct Walk<'a> {
    request: &'a FileRequest,
    store: &'a dyn Store,
    prober: Prober<'a>,
    /// Of a local root, with links resolved, like those `followed` out of it.
    real_root: Option<PathBuf>,
    followed: HashSet<PathBuf>,
    count: usize,
}

impl Walk<'_> {
    fn folder(&mut self, path: &str, depth: usize) -> Result<Vec<Found>> {
        let entries = self.ensure_new(path, depth).and_then(|()| self.store.folder(path, self.prober.control));
        self.prober.control.check()?;
        entries
            .map_or_else(|error| Ok(vec![Found::unreadable(path, error)]), |entries| self.entries(path, entries, depth))
    }

    /// A link to what is found anyway would double it, or never end.
    fn ensure_new(&mut self, path: &str, depth: usize) -> Result<()> {
        if depth > MAX_DEPTH {
            return Err(Error::new(Code::Limit, format!("folder \"{path}\" lies more than {MAX_DEPTH} levels down")));
        }
        let link = Path::new(path.trim_end_matches('/'));
        let Some(root) = self.real_root.as_ref().filter(|_| link.is_symlink()) else { return Ok(()) };
        let real = link.canonicalize().map_err(|cause| Error::io("open", path, &cause))?;
        if real.starts_with(root) || root.starts_with(&real) || !self.followed.insert(real) {
            return Err(Error::new(
                Code::Io,
                format!("link \"{}\" leads to a folder that is listed anyway", link.display()),
            ));
        }
        Ok(())
    }

    fn entries(
        &mut self,
        path: &str,
        Folder { mut files, mut folders, faults }: Folder,
        depth: usize,
    ) -> Result<Vec<Found>> {
        self.count += 1;
        if self.count > MAX_FILES {
            return Err(Error::new(
                Code::Limit,
                format!("\"{}\" has more than {MAX_FILES} folders", self.request.source),
            )
            .with_hint("Give a folder further down."));
        }
        if let Some(table) = self.table(path, &folders) {
            return Ok(vec![table]);
        }
        folders.retain(|name| !is_hidden(name.as_bytes(), true));
        folders.sort_unstable();
        files.retain(|file| !is_hidden(file.relative_path().as_bytes(), false));
        let faults: Vec<_> = faults.into_iter().filter(|(name, _)| !is_hidden(name.as_bytes(), true)).collect();
        let others: Vec<_> = folders.iter().chain(faults.iter().map(|(name, _)| name)).cloned().collect();
        let mut found: Vec<_> =
            faults.into_iter().map(|(name, error)| Found::unreadable(&format!("{path}{name}"), error)).collect();
        let is_all_partitions = files.iter().all(|file| file.size == 0) && others.iter().all(|name| name.contains('='));
        if folders.iter().any(|name| name.contains('='))
            && let Some(partitioned) = self.partitioned(path, is_all_partitions)?
        {
            folders.retain(|name| !name.contains('='));
            found.extend(partitioned);
        }
        found.extend(self.files(path, files, &others)?);
        let is_bare = found.is_empty();
        for name in &folders {
            found.extend(self.folder(&format!("{path}{name}/"), depth + 1)?);
        }
        Ok(if is_bare { join_dated(path, &folders, found) } else { found })
    }

    fn table(&self, path: &str, folders: &[String]) -> Option<Found> {
        let names = |folder| {
            let entries = self.store.folder(&format!("{path}{folder}/"), self.prober.control).unwrap_or_default();
            entries.files.into_iter().map(|file| file.relative_path().to_owned())
        };
        let formats = folders.iter().filter_map(|folder| TableFormat::recognize(folder, || names(folder)));
        let tables: Vec<_> = formats.map(|format| Table { root: path.to_owned(), format, is_whole: true }).collect();
        let Some((format, _)) = lake::readable(&tables, path) else {
            return lake::judge(&tables, &mut Vec::new(), false).err().map(|error| Found::unreadable(path, error));
        };
        let request = FileRequest::new(path, format, self.request.host.clone());
        Some(match Listing::new(&request, self.prober.control) {
            Ok(listing) => Found::of(path.to_owned(), path, Ok(Kind { format, columns: Vec::new() }), &listing.files),
            Err(error) => Found::unreadable(path, error),
        })
    }

    /// One data set for each format below the folders named `key=value`. `None` if lake tables lie there.
    fn partitioned(&self, path: &str, is_alone: bool) -> Result<Option<Vec<Found>>> {
        let below = format!("{}*=*/**/", escape_glob(path));
        let source = if is_alone { path.to_owned() } else { format!("{below}*") };
        let mut files = match self.store.list(&source, &Selection::all(FileFormat::Auto), self.prober.control) {
            Ok(listed) if listed.tables.is_empty() => listed.files,
            Ok(_) => return Ok(None),
            Err(error) => return self.prober.control.check().map(|()| Some(vec![Found::unreadable(path, error)])),
        };
        let has_strays = self.prober.keep_data(&mut files);
        let groups = self.prober.by_ending(files)?;
        let is_whole = !has_strays && groups.len() == 1;
        let found = |group: Group| {
            let source = if is_whole { source.clone() } else { format!("{below}{}", group.glob()) };
            Found::of(source, path, group.kind, &group.files)
        };
        Ok(Some(groups.into_iter().map(found).collect()))
    }

    /// The data sets among a folder's own files. `others` are the names of all else that a glob there could match.
    fn files(&self, path: &str, mut files: Vec<SourceFile>, others: &[String]) -> Result<Vec<Found>> {
        let names: Vec<_> =
            files.iter().filter(|file| file.size > 0).map(|file| file.relative_path().to_owned()).collect();
        let has_strays = self.prober.keep_data(&mut files);
        let groups = self.prober.by_layout(files)?;
        let readable = groups.iter().filter(|group| group.kind.is_ok()).count();
        let is_whole = !path.is_empty() && !has_strays && others.is_empty() && groups.len() == 1;
        let mut found = Vec::new();
        for group in groups {
            let is_main = readable == 1 && group.kind.is_ok() && !path.is_empty() && others.is_empty();
            if is_whole {
                found.push(Found::of(path.to_owned(), path, group.kind, &group.files));
            } else if let Some(glob) = group.exact_glob(names.iter().chain(others)).filter(|_| group.files.len() > 1) {
                let place = format!("{path}{}", if is_main { "" } else { group.stem() });
                found.push(Found::of(format!("{}{glob}", escape_glob(path)), &place, group.kind, &group.files));
            } else {
                let single =
                    |file: &[SourceFile]| Found::of(file[0].path.clone(), &file[0].path, group.kind.clone(), file);
                found.extend(group.files.chunks(1).map(single));
            }
        }
        Ok(found)
    }
}

/// Folders such as `2024/03/` or `2024-03-25/` are one data set where each is all of one, and they are alike.
fn join_dated(path: &str, folders: &[String], found: Vec<Found>) -> Vec<Found> {
    let is_part = |(name, part): (&String, &Found)| {
        let kinds = part.kind.as_ref().ok().zip(found[0].kind.as_ref().ok());
        name.bytes().all(|byte| byte.is_ascii_digit() || b"-_".contains(&byte))
            && part.source == format!("{path}{name}/")
            && kinds.is_some_and(|(own, first)| {
                !own.format.is_lake_table() && own.format == first.format && own.may_drift_into(first)
            })
    };
    if found.is_empty() || found.len() != folders.len() || !folders.iter().zip(&found).all(is_part) {
        return found;
    }
    let (files, bytes) = (found.iter().map(|part| part.files).sum(), found.iter().map(|part| part.bytes).sum());
    vec![Found { source: path.to_owned(), place: path.to_owned(), kind: found[0].kind.clone(), files, bytes }]
}
