//! What the caller may read, and the limits that it works within.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Host {
    pub rights: Rights,
    pub s3: S3Settings,
    pub max_threads: usize,
    pub memory_limit: usize,
}

impl Host {
    /// Every local path may be read.
    pub fn unrestricted(max_threads: usize) -> Self {
        let rights = Rights { any_local_path: true, ..Rights::default() };
        Self { rights, s3: S3Settings::default(), max_threads, memory_limit: 1 << 30 }
    }
}

/// Which paths a role may read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rights {
    pub any_local_path: bool,
    pub any_s3_path: bool,
    /// The comma-separated list of `schema_profile.allowed_paths`.
    pub allowed_paths: String,
    /// The rights of the role that stored the source, which have to allow each path too, with the reason for a refusal.
    pub storer: Option<Box<(String, Rights)>>,
}

/// The server's settings. An empty one is not set.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct S3Settings {
    pub endpoint: String,
    pub region: String,
    pub instance_role: bool,
}
