//! Objects in S3, or in a store that speaks its protocol.

mod client;
mod failure;
mod keys;
mod list;
mod location;
mod object;
mod spans;

pub(super) use client::Client;
pub(super) use list::list;
pub(super) use location::{Location, SCHEME};
pub(super) use object::Object;

/// The server's settings. An empty one is not set.
#[derive(Clone, Debug, Default)]
pub struct S3Settings {
    pub endpoint: String,
    pub region: String,
    pub instance_role: bool,
}
