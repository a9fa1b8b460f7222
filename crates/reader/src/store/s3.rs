//! Objects in S3, or in a store that speaks its protocol.

mod client;
mod failure;
mod keys;
mod list;
mod location;
mod object;
mod spans;

use std::sync::Arc;

use client::Client;
use location::Location;
pub(super) use location::SCHEME;
use object::Object;
use schema_profile_core::control::Control;
use schema_profile_core::error::Result;
use schema_profile_core::source::{Host, SourceFile};

use super::{Access, Folder, Found, ReadAt, Store};
use crate::table::Selection;

pub(super) struct S3 {
    client: Arc<Client>,
    access: Access,
}

impl S3 {
    pub fn connect(url: &str, access: Access, host: &Host) -> Result<Self> {
        let location = Location::parse(url)?;
        access.check_s3(url, url)?;
        let client = Client::new(location.bucket, &host.s3, host.max_threads, host.memory_limit)?;
        Ok(Self { client: Arc::new(client), access })
    }

    fn locate<'a>(&self, url: &'a str) -> Result<Location<'a>> {
        let location = Location::parse(url)?;
        self.access.check_s3(url, url).map(|()| location)
    }
}

impl Store for S3 {
    fn list(&self, source: &str, selection: &Selection, _: &Control) -> Result<Found> {
        list::list(&self.client, &self.locate(source)?, selection, &self.access)
    }

    fn folder(&self, path: &str, _: &Control) -> Result<Folder> {
        list::folder(&self.client, &self.locate(path)?)
    }

    fn file(&self, path: &str, size: Option<u64>) -> Result<SourceFile> {
        let location = self.locate(path)?;
        let Some(size) = size else { return list::file(&self.client, &location) };
        let below = path.rfind('/').map_or(0, |slash| slash + 1);
        Ok(SourceFile { path: path.to_owned(), below, size, ..SourceFile::default() })
    }

    fn open(&self, file: &SourceFile) -> Result<Box<dyn ReadAt>> {
        Ok(Box::new(Object::new(self.client.clone(), file)))
    }

    fn is_remote(&self) -> bool {
        true
    }

    fn cache_bytes(&self) -> usize {
        self.client.cache_bytes()
    }
}
