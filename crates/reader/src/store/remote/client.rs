//! One call's connection to a bucket, and the threads that serve it.

use std::sync::Arc;

use object_store::ObjectStore;
use object_store::list::PaginatedListStore;
use schema_profile_core::error::Result;
use schema_profile_core::source::Host;

use super::setup::Setup;
use super::spans::Cache;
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
        Ok(Self { vendor, connection, cache: Cache::new(host.max_threads, host.memory_limit), setup })
    }

    pub fn store(&self) -> &dyn Bucket {
        &*self.connection.store
    }

    pub fn wait<T>(&self, work: impl Future<Output = T>) -> T {
        self.setup.runtime.block_on(work)
    }
}
