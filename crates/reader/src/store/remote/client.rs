//! One call's connection to a bucket, and the threads that serve it.

use std::ops::Range;
use std::sync::Arc;

use object_store::list::PaginatedListStore;
use object_store::path::Path;
use object_store::{GetOptions, ObjectStore};
use schema_profile_core::error::Result;
use schema_profile_core::source::{Host, SourceFile};

use super::ahead::Ahead;
use super::setup::Setup;
use super::spans::{Cache, Slot};
use super::{Location, Vendor, azure, gcs, s3};

pub trait Bucket: ObjectStore + PaginatedListStore {}

impl<T: ObjectStore + PaginatedListStore> Bucket for T {}

/// What a vendor's module makes.
pub struct Connection {
    pub store: Arc<dyn Bucket>,
    /// How requests are signed, in sentences for errors.
    pub signing: String,
    pub region: Option<String>,
}

pub struct Client {
    pub vendor: Vendor,
    pub connection: Connection,
    pub cache: Cache,
    pub ahead: Ahead,
    /// Dropping its runtime ends its tasks and joins its threads, so no task may own a `Client`.
    pub setup: Setup,
}

impl Client {
    pub fn new(location: &Location, host: &Host) -> Result<Self> {
        let (vendor, settings) = (location.vendor, &host.remote);
        let setup = Setup::new(vendor)?;
        let connection = match vendor {
            Vendor::S3 => s3::connect(location, settings, &setup),
            Vendor::Azure => azure::connect(location, settings, &setup),
            Vendor::Gcs => gcs::connect(location, settings, &setup),
        }?;
        let (cache, ahead) = (Cache::new(host.max_threads, host.memory_limit), Ahead::new(host.memory_limit));
        Ok(Self { vendor, connection, cache, ahead, setup })
    }

    pub fn store(&self) -> &dyn Bucket {
        &*self.connection.store
    }

    /// Fails if the object is no longer as it was listed.
    pub fn fetch(
        &self,
        file: &SourceFile,
        range: Range<u64>,
    ) -> impl Future<Output = object_store::Result<Vec<u8>>> + use<> {
        let (store, key) =
            (self.connection.store.clone(), Path::parse(file.path.splitn(4, '/').nth(3).unwrap_or_default()));
        let options = GetOptions { if_match: file.etag.clone(), range: Some(range.into()), ..Default::default() };
        async move { Ok(store.get_opts(&key?, options).await?.bytes().await?.into()) }
    }

    /// Without waiting for it.
    pub fn fetch_into(&self, slot: Slot, file: &SourceFile, range: Range<u64>) {
        let fetch = self.fetch(file, range);
        self.setup.runtime.spawn(async move {
            slot.get_or_init(|| fetch).await;
        });
    }

    pub fn wait<T>(&self, work: impl Future<Output = T>) -> T {
        self.setup.runtime.block_on(work)
    }
}
