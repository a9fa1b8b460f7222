//! What the caller may read, and the limits that it works within.

use serde::{Deserialize, Serialize};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Host {
    pub rights: Rights,
    pub remote: RemoteSettings,
    pub max_threads: usize,
    pub memory_limit: usize,
}

impl Host {
    /// Every local path may be read.
    pub fn unrestricted(max_threads: usize) -> Self {
        let rights = Rights { any_local_path: true, ..Rights::default() };
        Self { rights, remote: RemoteSettings::default(), max_threads, memory_limit: 1 << 30 }
    }
}

/// Which paths a role may read.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Rights {
    pub any_local_path: bool,
    pub any_remote_path: bool,
    /// The comma-separated list of `schema_profile.allowed_paths`.
    pub allowed_paths: String,
    /// The rights of the role that stored the source, which have to allow each path too, with the reason for a refusal.
    pub storer: Option<Box<(String, Rights)>>,
}

/// The server's settings. An empty one is not set.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct RemoteSettings {
    pub s3_endpoint: String,
    pub s3_region: String,
    /// Whether a metadata service may be asked for the machine's own keys.
    pub s3_instance_role: bool,
    pub azure_instance_role: bool,
    pub gcs_instance_role: bool,
}
