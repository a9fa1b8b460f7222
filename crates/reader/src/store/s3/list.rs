//! The objects that an object's name, a prefix or a glob stands for.

use std::collections::HashSet;

use object_store::list::{PaginatedListOptions, PaginatedListStore};
use object_store::path::Path;
use object_store::{ObjectMeta, ObjectStoreExt};
use schema_profile_core::error::Result;
use schema_profile_core::source::{Pattern, SourceFile};

use super::failure::network_fault;
use super::{Client, Location, SCHEME};
use crate::store::{Access, Folder, Found, MAX_FILES, is_hidden, too_many_files};
use crate::table::Selection;
use crate::table::lake::{self, Table, TableFormat};

pub fn list(client: &Client, location: &Location, selection: &Selection, access: &Access) -> Result<Found> {
    let lister = Lister { client, location, selection, access, root: format!("{SCHEME}{}/", location.bucket) };
    let key = location.key;
    let is_folder = key.is_empty() || key.ends_with('/');
    let named = if is_folder { None } else { lister.head(key)? };
    let named = named.map(|object| describe(location, object, key.rfind('/').map_or(0, |slash| slash + 1)));
    let named = Found { files: Vec::from_iter(named), tables: Vec::new() };
    if named.files.iter().any(|file| file.size > 0) {
        return Ok(named);
    }
    // A name that exists is taken as it is, even with wildcards in it.
    let found = lister.walk(&if is_folder { key.to_owned() } else { format!("{key}/") }, "", None)?;
    if !found.files.is_empty() || !found.tables.is_empty() {
        return Ok(found);
    }
    let Some((folder, pattern)) = Pattern::split(location.url)? else { return Ok(named) };
    access.check_s3(folder, location.url)?;
    let rest = &location.url[folder.len()..];
    let stem = &rest[..rest.find(['*', '?', '[', '{', '\\']).unwrap_or(0)];
    lister.walk(&folder[lister.root.len()..], stem, Some(&pattern))
}

pub fn folder(client: &Client, location: &Location) -> Result<Folder> {
    let (mut folder, mut page_token) = (Folder::default(), None);
    loop {
        let options = PaginatedListOptions { page_token, delimiter: Some("/".into()), ..Default::default() };
        let page = client.wait(client.store.list_paginated(Some(location.key).filter(|key| !key.is_empty()), options));
        let page = page.map_err(|cause| client.explain("list", location.url, &cause))?;
        folder.folders.extend(page.result.common_prefixes.iter().filter_map(|path| Some(path.filename()?.to_owned())));
        let objects = page.result.objects.into_iter().filter(|it| it.location.as_ref().len() > location.key.len());
        folder.files.extend(objects.map(|object| describe(location, object, location.key.len())));
        if folder.files.len() + folder.folders.len() > MAX_FILES {
            return Err(too_many_files(location.url));
        }
        page_token = page.page_token.filter(|token| !token.is_empty());
        if page_token.is_none() {
            return Ok(folder);
        }
    }
}

pub fn file(client: &Client, location: &Location) -> Result<SourceFile> {
    let head = async { client.store.head(&Path::parse(location.key)?).await };
    let object = client.wait(head).map_err(|cause| client.explain("open", location.url, &cause))?;
    Ok(describe(location, object, location.key.rfind('/').map_or(0, |slash| slash + 1)))
}

fn describe(location: &Location, object: ObjectMeta, below: usize) -> SourceFile {
    let root = format!("{SCHEME}{}/", location.bucket);
    SourceFile {
        path: format!("{root}{}", object.location),
        below: root.len() + below,
        size: object.size,
        modified: i128::from(object.last_modified.timestamp_micros()) * 1000,
        etag: object.e_tag,
        ..SourceFile::default()
    }
}

struct Lister<'a> {
    client: &'a Client,
    location: &'a Location<'a>,
    selection: &'a Selection,
    access: &'a Access,
    root: String,
}

impl Lister<'_> {
    /// A refused HEAD does not say why, so the listing that follows is left to explain it.
    fn head(&self, key: &str) -> Result<Option<ObjectMeta>> {
        let Ok(path) = Path::parse(key) else { return Ok(None) };
        match self.client.wait(self.client.store.head(&path)) {
            Ok(object) => Ok(Some(object)),
            Err(cause) if network_fault(&cause).is_none() && !cause.to_string().contains("status code: 5") => Ok(None),
            Err(cause) => Err(self.client.explain("open", self.location.url, &cause)),
        }
    }

    /// The files below `folder` whose path there starts with `stem`.
    fn walk(&self, folder: &str, stem: &str, pattern: Option<&Pattern>) -> Result<Found> {
        let prefix = Some(format!("{folder}{stem}")).filter(|prefix| !prefix.is_empty());
        let (mut files, mut folders, mut visited) = (Vec::new(), HashSet::new(), 0);
        let (mut page_token, mut tables) = (None, Vec::new());
        loop {
            let options = PaginatedListOptions { page_token, ..Default::default() };
            let page = self.client.wait(self.client.store.list_paginated(prefix.as_deref(), options));
            let page = page.map_err(|cause| self.client.explain("list", self.location.url, &cause))?;
            visited += page.result.objects.len().max(1);
            if visited > MAX_FILES {
                return Err(too_many_files(self.location.url));
            }
            for object in page.result.objects {
                let Some(relative) = object.location.as_ref().strip_prefix(folder) else { continue };
                folders.extend(relative.match_indices('/').map(|(slash, _)| relative[..slash].to_owned()));
                let is_match = |path: &str| pattern.is_none_or(|pattern| pattern.matches(path.as_ref()));
                if let Some((root, format)) = table_above(relative) {
                    let table =
                        Table { root: format!("{}{folder}{root}", self.root), format, is_whole: is_match(root) };
                    tables.extend((tables.last() != Some(&table)).then_some(table));
                }
                let mut names = relative.rsplit('/').enumerate();
                if !names.any(|(height, name)| is_hidden(name.as_bytes(), height > 0)) && is_match(relative) {
                    files.push(describe(self.location, object, folder.len()));
                }
            }
            page_token = page.page_token.filter(|token| !token.is_empty());
            if page_token.is_none() {
                break;
            }
        }
        // A listing that starts with a stem has not seen the folder's own metadata.
        let unseen = (!stem.is_empty()).then_some(folder);
        let url = format!("{}{folder}", self.root);
        let above = lake::possible_roots(&url).filter_map(|root| root.strip_prefix(&self.root));
        for root in unseen.into_iter().chain(above).filter(|_| !files.is_empty() && !self.selection.raw_files) {
            let format = self
                .names_in(root)
                .iter()
                .find_map(|name| TableFormat::recognize(name, || self.names_in(&format!("{root}{name}/"))));
            tables.extend(format.map(|format| Table { root: format!("{}{root}", self.root), format, is_whole: false }));
        }
        Ok(Found { files: self.without_markers(files, &folders)?, tables })
    }

    /// The first names in a folder; none where the role or the keys may not list it.
    fn names_in(&self, folder: &str) -> Vec<String> {
        if self.access.check_s3(&format!("{}{folder}", self.root), "").is_err() {
            return Vec::new();
        }
        let options = PaginatedListOptions { delimiter: Some("/".into()), ..Default::default() };
        let prefix = Some(folder).filter(|folder| !folder.is_empty());
        let Ok(page) = self.client.wait(self.client.store.list_paginated(prefix, options)) else {
            return Vec::new();
        };
        let paths = page.result.common_prefixes.iter().chain(page.result.objects.iter().map(|object| &object.location));
        paths.filter_map(|path| Some(path.filename()?.to_owned())).collect()
    }

    /// A folder's marker may be named like a data file. The listing drops its closing slash, if it has one.
    fn without_markers(&self, files: Vec<SourceFile>, folders: &HashSet<String>) -> Result<Vec<SourceFile>> {
        let mut kept = Vec::with_capacity(files.len());
        for file in files {
            let is_marker = file.size == 0
                && (folders.contains(file.relative_path())
                    || (self.selection.names_data(&file.path) && self.head(&file.path[self.root.len()..])?.is_none()));
            kept.extend((!is_marker).then_some(file));
        }
        Ok(kept)
    }
}

/// The root and format of the lake table that a key gives away. The root is empty or ends in a slash.
fn table_above(key: &str) -> Option<(&str, TableFormat)> {
    let mut rest = key;
    while let Some((folder, below)) = rest.split_once('/') {
        if let Some(format) = TableFormat::recognize(folder, || [below]) {
            return Some((&key[..key.len() - rest.len()], format));
        }
        rest = below;
        if is_hidden(folder.as_bytes(), true) {
            break;
        }
    }
    None
}
