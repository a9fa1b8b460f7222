//! Objects in S3, Azure Blob Storage or Google Cloud Storage. A vendor's module finds its keys and its endpoint, and
//! the rest is shared.

mod ahead;
mod azure;
mod client;
mod failure;
mod gcs;
mod list;
mod location;
mod object;
mod s3;
mod setup;
mod spans;
mod transport;

use std::sync::Arc;

use client::Client;
use location::Location;
pub(super) use location::{Vendor, comparable};
use object::Object;
use schema_profile_core::control::Control;
use schema_profile_core::error::Result;
use schema_profile_core::source::{Host, SourceFile};

use super::{Access, Folder, Found, ReadAt, Store};
use crate::table::Selection;

/// One bucket or container.
pub(super) struct Remote {
    client: Arc<Client>,
    access: Access,
}

impl Remote {
    pub fn connect(url: &str, access: Access, host: &Host) -> Result<Self> {
        let location = Location::parse(url)?;
        access.check_url(url, url)?;
        Ok(Self { client: Arc::new(Client::new(&location, host)?), access })
    }

    fn locate<'a>(&self, url: &'a str) -> Result<Location<'a>> {
        let location = Location::parse(url)?;
        self.access.check_url(url, url).map(|()| location)
    }
}

impl Store for Remote {
    fn list(&self, source: &str, selection: &Selection, control: &Control) -> Result<Found> {
        list::list(&self.client, &self.locate(source)?, selection, &self.access, control)
    }

    fn folder(&self, path: &str, control: &Control) -> Result<Folder> {
        list::folder(&self.client, &self.locate(path)?, control)
    }

    fn file(&self, path: &str, size: Option<u64>) -> Result<SourceFile> {
        let location = self.locate(path)?;
        let Some(size) = size else { return list::file(&self.client, &location) };
        let below = path.rfind('/').map_or(0, |slash| slash + 1);
        Ok(SourceFile { path: path.to_owned(), below, size, ..SourceFile::default() })
    }

    fn open(&self, file: &SourceFile) -> Result<Box<dyn ReadAt>> {
        self.access.check_url(&file.path, &file.path)?;
        Ok(Box::new(Object::new(self.client.clone(), file)))
    }

    fn expect_open(&self, file: &SourceFile) {
        if self.access.check_url(&file.path, &file.path).is_ok() {
            self.client.ahead.start(&self.client, file);
        }
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn cache_bytes(&self) -> usize {
        self.client.cache.most_bytes() + self.client.ahead.most_bytes()
    }
}
