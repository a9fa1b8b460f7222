//! The objects that an object's name, a prefix or a glob stands for.

use std::collections::HashSet;

use object_store::list::{PaginatedListOptions, PaginatedListStore};
use object_store::path::Path;
use object_store::{ObjectMeta, ObjectStoreExt};

use super::failure::network_fault;
use super::{Client, Location, SCHEME};
use crate::error::Result;
use crate::source::pattern::Pattern;
use crate::source::{Access, MAX_FILES, Selection, SourceFile, is_hidden, too_many_files};

pub fn list(client: &Client, location: &Location, selection: &Selection, access: &Access) -> Result<Vec<SourceFile>> {
    let lister = Lister { client, location, selection, root: format!("{SCHEME}{}/", location.bucket) };
    let key = location.key;
    let is_folder = key.is_empty() || key.ends_with('/');
    let named = if is_folder { None } else { lister.head(key)? };
    let named = named.map(|object| lister.describe(object, key.rfind('/').map_or(0, |slash| slash + 1)));
    if named.as_ref().is_some_and(|file| file.size > 0) {
        return Ok(Vec::from_iter(named));
    }
    // A name that exists is taken as it is, even with wildcards in it.
    let files = lister.walk(&if is_folder { key.to_owned() } else { format!("{key}/") }, "", None)?;
    if !files.is_empty() {
        return Ok(files);
    }
    let Some((folder, pattern)) = Pattern::split(location.url)? else { return Ok(Vec::from_iter(named)) };
    access.check_s3(folder, location.url)?;
    let rest = &location.url[folder.len()..];
    let stem = &rest[..rest.find(['*', '?', '[', '{', '\\']).unwrap_or(0)];
    lister.walk(&folder[lister.root.len()..], stem, Some(&pattern))
}

struct Lister<'a> {
    client: &'a Client,
    location: &'a Location<'a>,
    selection: &'a Selection<'a>,
    root: String,
}

impl Lister<'_> {
    /// A refused HEAD does not say why, so the listing that follows is left to explain it.
    fn head(&self, key: &str) -> Result<Option<ObjectMeta>> {
        let Ok(path) = Path::parse(key) else { return Ok(None) };
        match self.client.wait(self.client.store.head(&path))? {
            Ok(object) => Ok(Some(object)),
            Err(cause) if network_fault(&cause).is_none() && !cause.to_string().contains("status code: 5") => Ok(None),
            Err(cause) => Err(self.client.explain("open", self.location.url, &cause)),
        }
    }

    /// The files below `folder` whose path there starts with `stem`.
    fn walk(&self, folder: &str, stem: &str, pattern: Option<&Pattern>) -> Result<Vec<SourceFile>> {
        let prefix = Some(format!("{folder}{stem}")).filter(|prefix| !prefix.is_empty());
        let (mut files, mut folders, mut visited) = (Vec::new(), HashSet::new(), 0);
        let mut page_token = None;
        loop {
            let options = PaginatedListOptions { page_token, ..Default::default() };
            let page = self.client.wait(self.client.store.list_paginated(prefix.as_deref(), options))?;
            let page = page.map_err(|cause| self.client.explain("list", self.location.url, &cause))?;
            visited += page.result.objects.len().max(1);
            if visited > MAX_FILES {
                return Err(too_many_files(self.location.url));
            }
            for object in page.result.objects {
                let Some(relative) = object.location.as_ref().strip_prefix(folder) else { continue };
                folders.extend(relative.match_indices('/').map(|(slash, _)| relative[..slash].to_owned()));
                if !relative.split('/').any(|name| is_hidden(name.as_bytes()))
                    && pattern.is_none_or(|pattern| pattern.matches(relative.as_ref()))
                {
                    files.push(self.describe(object, folder.len()));
                }
            }
            page_token = page.page_token.filter(|token| !token.is_empty());
            if page_token.is_none() {
                return self.without_markers(files, &folders);
            }
        }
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

    fn describe(&self, object: ObjectMeta, below: usize) -> SourceFile {
        SourceFile {
            path: format!("{}{}", self.root, object.location),
            below: self.root.len() + below,
            size: object.size,
            modified: i128::from(object.last_modified.timestamp_micros()) * 1000,
            etag: object.e_tag,
            exact_path: None,
        }
    }
}
