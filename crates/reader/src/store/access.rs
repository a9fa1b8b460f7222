//! Which paths a caller may read. A refusal says the same whether or not the path exists.

use std::path::{Component, Path, PathBuf};

use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::source::Rights;

use super::remote::{Vendor, comparable};

#[derive(Clone, Debug, Default)]
pub struct Access {
    any_local_path: bool,
    /// With links resolved.
    folders: Vec<PathBuf>,
    any_remote_path: bool,
    /// Each ends in a slash.
    prefixes: Vec<(Vendor, String)>,
    /// As in `Rights`.
    storer: Option<Box<(String, Access)>>,
}

impl Access {
    pub fn new(rights: &Rights) -> Self {
        let Rights { any_local_path, allowed_paths, any_remote_path, storer } = rights;
        let entries = allowed_paths.split(',').map(|entry| Path::new(entry.trim()));
        let folders = entries.filter(|entry| entry.is_absolute()).filter_map(resolve).collect();
        let prefixes = allowed_paths.split(',').filter_map(|entry| comparable(entry.trim())).collect();
        let storer = storer.as_deref().map(|(reason, rights)| Box::new((reason.clone(), Self::new(rights))));
        Self { any_local_path: *any_local_path, folders, any_remote_path: *any_remote_path, prefixes, storer }
    }

    fn check_storer(&self, check: impl FnOnce(&Self) -> Result<()>) -> Result<()> {
        let Some((reason, access)) = self.storer.as_deref() else { return Ok(()) };
        let hint = "If you trust the source, pass option \"allow_source\", or store it yourself with save_profile.";
        check(access).map_err(|refusal| refusal.with_detail(reason).with_hint(hint))
    }

    /// `url` has no part that is `..`.
    pub(crate) fn check_url(&self, url: &str, shown: &str) -> Result<()> {
        let is_listed = |(vendor, folder): (Vendor, String)| {
            self.prefixes.iter().any(|(listed, prefix)| *listed == vendor && folder.starts_with(prefix))
        };
        if self.any_remote_path || comparable(url).is_some_and(is_listed) {
            return self.check_storer(|storer| storer.check_url(url, shown));
        }
        Err(Error::new(Code::Privilege, format!("permission denied to read \"{shown}\""))
            .with_hint("Ask for the bucket or prefix to be listed in schema_profile.allowed_paths."))
    }

    pub(crate) fn is_restricted(&self) -> bool {
        !self.any_local_path || self.storer.as_ref().is_some_and(|storer| storer.1.is_restricted())
    }

    /// Checks where `path` leads. `shown` is what the caller already knows it as.
    pub(crate) fn check(&self, path: &Path, shown: &str) -> Result<()> {
        let is_allowed =
            |path: &Path| resolve(path).is_some_and(|real| self.folders.iter().any(|folder| real.starts_with(folder)));
        // Stepping back out of a folder would tell whether it exists.
        let mut steps_back =
            path.ancestors().filter(|part| part.components().next_back() == Some(Component::ParentDir));
        if self.any_local_path || (steps_back.all(|part| part.parent().is_some_and(is_allowed)) && is_allowed(path)) {
            return self.check_storer(|storer| storer.check(path, shown));
        }
        Err(Error::new(Code::Privilege, format!("permission denied to read \"{shown}\""))
            .with_hint("Ask for membership in pg_read_server_files, or for the folder to be listed in schema_profile.allowed_paths."))
    }
}

/// Resolves links as far as the path exists. `None` for a link that leads nowhere.
fn resolve(path: &Path) -> Option<PathBuf> {
    let existing = path.ancestors().find(|part| part.symlink_metadata().is_ok())?;
    Some(existing.canonicalize().ok()?.join(path.strip_prefix(existing).ok()?))
}
