//! The objects that an object's name, a prefix or a glob stands for.

use std::collections::HashSet;

use object_store::list::PaginatedListOptions;
use object_store::path::Path;
use object_store::{ObjectMeta, ObjectStoreExt};
use schema_profile_core::control::Control;
use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::source::{Pattern, SourceFile};

use super::failure::status;
use super::transport::ODD;
use super::{Client, Location, Vendor};
use crate::store::{Access, Folder, Found, MAX_FILES, is_hidden, too_many_files};
use crate::table::Selection;
use crate::table::lake::{self, MARKER_FOLDERS, Table, TableFormat};

pub fn list(
    client: &Client,
    location: &Location,
    selection: &Selection,
    access: &Access,
    control: &Control,
) -> Result<Found> {
    let lister = Lister { client, location, selection, access, control, root: format!("{}/", location.root) };
    let key = location.key;
    let is_folder = key.is_empty() || key.ends_with('/');
    // Keys that may only read a folder are refused an object of its name, so a refusal counts once nothing else is found.
    let (named, refusal) = match if is_folder { Ok(None) } else { head(client, key) } {
        Ok(named) => (named, None),
        Err(cause) if matches!(status(&cause), Some(400..=403)) => (None, Some(cause)),
        Err(cause) => return Err(client.explain("open", location.url, &cause)),
    };
    let named = named.map(|object| describe(location, object, key.rfind('/').map_or(0, |slash| slash + 1)));
    let named = Found { files: Vec::from_iter(named), ..Found::default() };
    if named.files.iter().any(|file| file.size > 0) {
        return Ok(named);
    }
    // A name that exists is taken as it is, even with wildcards in it.
    let found = lister.walk(&if is_folder { key.to_owned() } else { format!("{key}/") }, "", None)?;
    if !found.files.is_empty() || !found.tables.is_empty() || !found.warnings.is_empty() {
        return Ok(found);
    }
    let Some((folder, pattern)) = Pattern::split(location.url)? else {
        return refusal.map_or(Ok(named), |cause| Err(client.explain("open", location.url, &cause)));
    };
    access.check_url(folder, location.url)?;
    let rest = &location.url[folder.len()..];
    let stem = &rest[..rest.find(['*', '?', '[', '{', '\\']).unwrap_or(0)];
    // On Azure, object_store leaves out a blob that is named exactly like the prefix.
    let stem = match stem.char_indices().next_back() {
        Some((last, _)) if client.vendor == Vendor::Azure => &stem[..last],
        _ => stem,
    };
    lister.walk(&folder[lister.root.len()..], stem, Some(&pattern))
}

pub fn folder(client: &Client, location: &Location, control: &Control) -> Result<Folder> {
    let (mut folder, mut page_token) = (Folder::default(), None);
    loop {
        control.check()?;
        let options = PaginatedListOptions { page_token, delimiter: Some("/".into()), ..Default::default() };
        let page =
            client.wait(client.store().list_paginated(Some(location.key).filter(|key| !key.is_empty()), options));
        let page = page.map_err(|cause| client.explain("list", location.url, &cause))?;
        folder.folders.extend(page.result.common_prefixes.iter().filter_map(|path| Some(path.filename()?.to_owned())));
        let objects = page.result.objects.into_iter().filter(|it| it.location.as_ref().len() > location.key.len());
        folder.files.extend(objects.map(|object| describe(location, object, location.key.len())));
        if folder.files.len() + folder.folders.len() > MAX_FILES {
            return Err(too_many_files(location.url));
        }
        page_token = page.page_token.filter(|token| !token.is_empty());
        if page_token.is_none() {
            folder.files.retain(|file| !file.path.contains(ODD));
            folder.folders.retain(|name| !name.contains(ODD));
            return Ok(folder);
        }
    }
}

pub fn file(client: &Client, location: &Location) -> Result<SourceFile> {
    let head = async { client.store().head(&Path::parse(location.key)?).await };
    let object = client.wait(head).map_err(|cause| client.explain("open", location.url, &cause))?;
    Ok(describe(location, object, location.key.rfind('/').map_or(0, |slash| slash + 1)))
}

fn head(client: &Client, key: &str) -> object_store::Result<Option<ObjectMeta>> {
    match client.wait(async { client.store().head(&Path::parse(key)?).await }) {
        Err(object_store::Error::NotFound { .. }) => Ok(None),
        found => found.map(Some),
    }
}

fn describe(location: &Location, object: ObjectMeta, below: usize) -> SourceFile {
    let root = format!("{}/", location.root);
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
    control: &'a Control,
    root: String,
}

impl Lister<'_> {
    /// The files below `folder` whose path there starts with `stem`.
    fn walk(&self, folder: &str, stem: &str, pattern: Option<&Pattern>) -> Result<Found> {
        let prefix = Some(format!("{folder}{stem}")).filter(|prefix| !prefix.is_empty());
        let (mut files, mut folders, mut visited) = (Vec::new(), HashSet::new(), 0);
        let (mut page_token, mut tables, mut odd) = (None, Vec::new(), Vec::new());
        let mut may_be_table = pattern.is_none() && !self.selection.raw_files;
        loop {
            self.control.check()?;
            let options = PaginatedListOptions { page_token, ..Default::default() };
            let page = self.client.wait(self.client.store().list_paginated(prefix.as_deref(), options));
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
                    match relative.contains(ODD) {
                        true if object.size == 0 => {}
                        true => odd.push(format!("{}{}", self.root, object.location)),
                        false => files.push(describe(self.location, object, folder.len())),
                    }
                }
            }
            page_token = page.page_token.filter(|token| !token.is_empty());
            if page_token.is_none() {
                break;
            }
            // A table's log names its files, so the rest of a long listing would be of no use.
            if std::mem::take(&mut may_be_table) {
                let tables = self.tables_at(folder);
                if !tables.is_empty() {
                    return Ok(Found { tables, ..Found::default() });
                }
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
        Ok(Found { files: self.without_markers(files, &folders)?, tables, warnings: Vec::from_iter(left_out(&odd)) })
    }

    fn tables_at(&self, folder: &str) -> Vec<Table> {
        let formats = MARKER_FOLDERS.iter().filter_map(|marker| {
            let names = Some(self.names_in(&format!("{folder}{marker}/"))).filter(|names| !names.is_empty())?;
            TableFormat::recognize(marker, || names)
        });
        formats.map(|format| Table { root: format!("{}{folder}", self.root), format, is_whole: true }).collect()
    }

    /// The first names in a folder; none where the role or the keys may not list it.
    fn names_in(&self, folder: &str) -> Vec<String> {
        if self.access.check_url(&format!("{}{folder}", self.root), "").is_err() {
            return Vec::new();
        }
        let options = PaginatedListOptions { delimiter: Some("/".into()), ..Default::default() };
        let prefix = Some(folder).filter(|folder| !folder.is_empty());
        let Ok(page) = self.client.wait(self.client.store().list_paginated(prefix, options)) else {
            return Vec::new();
        };
        let paths = page.result.common_prefixes.iter().chain(page.result.objects.iter().map(|object| &object.location));
        paths.filter_map(|path| Some(path.filename()?.to_owned())).collect()
    }

    /// A folder's marker may be named like a data file. The listing drops its closing slash, if it has one.
    fn without_markers(&self, files: Vec<SourceFile>, folders: &HashSet<String>) -> Result<Vec<SourceFile>> {
        let mut kept = Vec::with_capacity(files.len());
        for file in files {
            let is_absent = || {
                let object = head(self.client, &file.path[self.root.len()..]);
                object.map(|object| object.is_none()).map_err(|cause| self.client.explain("open", &file.path, &cause))
            };
            let is_marker = file.size == 0
                && (folders.contains(file.relative_path()) || (self.selection.names_data(&file.path) && is_absent()?));
            kept.extend((!is_marker).then_some(file));
        }
        Ok(kept)
    }
}

fn left_out(urls: &[String]) -> Option<Error> {
    let first = excerpt(&urls.first()?.replace(ODD, "")).to_string();
    let others = if urls.len() > 1 { format!(", and {} more like it", urls.len() - 1) } else { String::new() };
    let warning = Error::new(Code::Unsupported, format!("left out object \"{first}\"{others}")).with_detail(
        "A key cannot be read if it holds \"//\", a control character, or a part that is \".\" or \"..\".",
    );
    Some(warning.with_hint("Rename the object for its rows to count."))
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
