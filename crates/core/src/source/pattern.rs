//! Globs: `*`, `?`, `[a-z]` and `{a,b}` within a name, and `**` across folders.

use std::path::Path;

use globset::{GlobBuilder, GlobSet, GlobSetBuilder};

use crate::error::{Error, Result, excerpt};

const MAX_PATTERN_BYTES: usize = 4096;
const MAX_ALTERNATIONS: usize = 64;

/// The part of a source from its first wildcard name on.
pub struct Pattern {
    whole: GlobSet,
    /// One glob a level, up to the first `**`, to stay out of folders that cannot match.
    levels: Vec<GlobSet>,
}

impl Pattern {
    /// Splits a source into its fixed folder, which ends in a slash, and a pattern.
    pub fn split(source: &str) -> Result<Option<(&str, Self)>> {
        let Some(wildcard) = source.find(['*', '?', '[', '{']) else { return Ok(None) };
        let (folder, rest) = source.split_at(source[..wildcard].rfind('/').map_or(0, |slash| slash + 1));
        ensure_glob_fits(rest)?;
        let rest = rest.trim_end_matches('/');
        let whole = compile_glob(rest).map_err(|cause| invalid(source, cause.kind()))?;
        let levels =
            rest.split('/').take_while(|name| !name.contains("**")).map_while(|name| compile_glob(name).ok()).collect();
        Ok(Some((folder, Self { whole, levels })))
    }

    /// Whether a name this many folders down can be part of a match.
    pub fn admits(&self, level: usize, name: &Path) -> bool {
        self.levels.get(level).is_none_or(|glob| glob.is_match(name))
    }

    /// A folder that matches brings all its files.
    pub fn matches(&self, relative: &Path) -> bool {
        relative.ancestors().any(|part| !part.as_os_str().is_empty() && self.whole.is_match(part))
    }
}

fn invalid(glob: &str, reason: impl std::fmt::Display) -> Error {
    Error::invalid(format!("invalid glob \"{}\": {reason}", excerpt(glob)))
        .with_hint("To match one of * ? [ { itself, put it in square brackets.")
}

/// Compiling one recurses at each brace.
pub fn ensure_glob_fits(glob: &str) -> Result<()> {
    if glob.len() > MAX_PATTERN_BYTES || glob.matches('{').count() > MAX_ALTERNATIONS {
        return Err(invalid(glob, "it is too long"));
    }
    Ok(())
}

pub fn compile_glob(glob: &str) -> std::result::Result<GlobSet, globset::Error> {
    GlobSetBuilder::new().add(GlobBuilder::new(glob).literal_separator(true).empty_alternates(true).build()?).build()
}

/// The glob that matches only this text.
pub fn escape_glob(text: &str) -> String {
    text.chars().map(|c| if "*?[{}\\".contains(c) { format!("[{c}]") } else { c.to_string() }).collect()
}
