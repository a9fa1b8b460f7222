//! What an INPUT argument names, and the name that its profile gets.

use std::path::{Path, PathBuf};

use schema_profile_core::error::{Error, Result};
use schema_profile_core::exchange::{AgentArgs, Document};
use schema_profile_core::source::escape_glob;
use schema_profile_core::workflow::Format;

use crate::profile_file;

const WILDCARDS: [char; 4] = ['*', '?', '[', '{'];
/// The endings that say how a file is written, and are no part of its name.
const ENDINGS: [&str; 24] = [
    "parquet", "parq", "pq", "csv", "tsv", "psv", "txt", "json", "ndjson", "jsonl", "tab", "avro", "orc", "xlsx",
    "xlsm", "gz", "gzip", "zst", "zstd", "snappy", "bz2", "deflate", "lz4", "zlib",
];
const NAMELESS: &str = "data";

pub struct Input {
    pub name: String,
    pub content: Content,
}

pub enum Content {
    Source(String),
    Profile(Box<Document>),
}

impl Input {
    pub fn open(argument: &str, format: &str) -> Result<Self> {
        if argument.ends_with(profile_file::ENDING) {
            let path = Path::new(argument);
            return Self::of_profile_file(path, &profile_file::read(path)?);
        }
        if !matches!(Format::find(format)?.1, Format::Files(_)) {
            return Ok(Self { name: NAMELESS.to_owned(), content: Content::Source(argument.to_owned()) });
        }
        let source = absolute(argument)?;
        Ok(Self { name: name_of(&source), content: Content::Source(source) })
    }

    pub fn of_profile_file(path: &Path, text: &str) -> Result<Self> {
        let document = profile_file::parse(path, text)?;
        let given = document.heading.profile_name.clone().filter(|name| !name.is_empty());
        let name = given.unwrap_or_else(|| name_of(path.to_string_lossy().trim_end_matches(profile_file::ENDING)));
        Ok(Self { name, content: Content::Profile(Box::new(document)) })
    }

    /// The source itself, or the one that the profile was saved from.
    pub fn source(&self) -> Option<String> {
        match &self.content {
            Content::Source(source) => Some(source.clone()),
            Content::Profile(document) => AgentArgs::parse(document.heading.agent_args.as_ref()?).source,
        }
    }
}

pub fn absolute(argument: &str) -> Result<String> {
    if argument.starts_with('/') || argument.contains("://") {
        return Ok(argument.to_owned());
    }
    let mut folder = std::env::current_dir().map_err(|cause| Error::io("open", ".", &cause))?;
    // The working folder's path has no links, so stepping out of it is exact.
    let mut parts = argument.split('/').peekable();
    while let Some(step) = parts.next_if(|part| matches!(*part, "" | "." | "..")) {
        if step == ".." {
            folder.pop();
        }
    }
    let rest = parts.collect::<Vec<_>>().join("/");
    if rest.contains(WILDCARDS) && !folder.join(&rest).exists() {
        folder = PathBuf::from(escape_glob(text(&folder)?));
    }
    text(&folder.join(rest)).map(str::to_owned)
}

fn text(path: &Path) -> Result<&str> {
    path.to_str().ok_or_else(|| {
        Error::invalid(format!("path \"{}\" is not valid UTF-8", path.display())).with_hint("Rename the folder.")
    })
}

/// The last part of the path that is neither a pattern nor a partition.
fn name_of(source: &str) -> String {
    let is_name = |part: &&str| !part.trim_matches('.').is_empty() && !part.contains(WILDCARDS) && !part.contains('=');
    let mut name = source.rsplit('/').find(is_name).unwrap_or(NAMELESS);
    while let Some((stem, ending)) = name.rsplit_once('.')
        && !stem.is_empty()
        && ENDINGS.contains(&&*ending.to_lowercase())
    {
        name = stem;
    }
    // In a profile's name, a dot would end a schema.
    name.replace('.', "_")
}
