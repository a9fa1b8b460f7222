//! Objects in S3, or in a store that speaks its protocol.

mod client;
mod failure;
mod keys;
mod list;
mod location;
mod object;
mod spans;

pub(crate) use client::Client;
pub(crate) use list::list;
pub(crate) use location::{Location, SCHEME};
pub(crate) use object::Object;
