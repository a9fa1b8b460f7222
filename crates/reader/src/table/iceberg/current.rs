//! Which of a folder's metadata files is the current one. Only a catalog knows for certain.

use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::source::SourceFile;

use super::metadata::Metadata;
use crate::table::log::Log;

const HINT_FILE: &str = "version-hint.text";

fn stem(name: &str) -> Option<&str> {
    Some(name.trim_end_matches(".gz").strip_suffix(".metadata.json")?.trim_end_matches(".gz"))
}

pub(in crate::table) fn is_metadata_file(path: &str) -> bool {
    stem(path).is_some() && !path.contains('*')
}

/// The table's folder, with its slash, if the file lies where a table keeps its metadata.
pub(in crate::table) fn root_of(metadata_file: &str) -> Option<&str> {
    metadata_file.rsplit_once('/')?.0.strip_suffix("metadata").filter(|root| root.ends_with('/'))
}

pub(super) fn find(log: Log, root: &str) -> Result<SourceFile> {
    // Before the listing, so that a commit in between cannot put it ahead. A writer may be replacing it.
    let hint = log.file(&format!("{root}metadata/{HINT_FILE}"), None).and_then(|file| log.whole(&file));
    let hint = String::from_utf8_lossy(&hint.unwrap_or_default()).into_owned();
    let files = log.folder(&format!("{root}metadata/"))?.files;
    let numbered = |number: fn(&str) -> Option<&str>| {
        let version = |file: &SourceFile| number(stem(file.relative_path())?)?.parse::<u64>().ok();
        let mut found: Vec<_> = files.iter().filter_map(|file| Some((version(file)?, file))).collect();
        found.sort_by_key(|(version, file)| (*version, &file.path));
        found
    };
    let by_folder = newest_by_folder(root, &numbered(|stem| stem.strip_prefix('v')), hint.trim())?;
    let by_catalog = newest_by_catalog(log, root, &numbered(|stem| Some(stem.split_once('-')?.0)), hint.trim())?;
    let newest = match (by_folder, by_catalog) {
        // A table that moves into a catalog starts to count again.
        (Some(one), Some(other)) => {
            let time = |file| Metadata::read(log, file).map(|table| table.last_updated_ms);
            Some(if time(one)? > time(other)? { one } else { other })
        }
        (one, other) => one.or(other),
    };
    newest.cloned().ok_or_else(|| {
        Error::new(Code::MissingFile, format!("folder \"{root}\" has no Iceberg metadata"))
            .with_hint("Give the folder that holds \"metadata\", or the table's current *.metadata.json file.")
    })
}

type Numbered<'a> = [(u64, &'a SourceFile)];

/// Of those named `vN`. The hint may lag, but cannot be ahead.
fn newest_by_folder<'a>(root: &str, files: &Numbered<'a>, hint: &str) -> Result<Option<&'a SourceFile>> {
    match (files.last(), hint.parse::<u64>()) {
        (Some((newest, _)), Ok(hinted)) if hinted > *newest => {
            Err(Error::new(Code::MissingFile, format!("table \"{root}\" lacks file \"v{hinted}.metadata.json\""))
                .with_detail(format!("File \"{HINT_FILE}\" names that version."))
                .with_hint("Restore the file, or give an earlier *.metadata.json file as the source."))
        }
        (newest, _) => Ok(newest.map(|(_, file)| *file)),
    }
}

/// Of those named `N-UUID`. A commit that lost its race leaves one too, and so does a dropped table.
fn newest_by_catalog<'a>(log: Log, root: &str, files: &Numbered<'a>, hint: &str) -> Result<Option<&'a SourceFile>> {
    let Some((highest, newest)) = files.last() else { return Ok(None) };
    let rivals = &files[files.partition_point(|(version, _)| version < highest)..];
    let hinted = stem(hint).unwrap_or(hint);
    if let Some((_, file)) = rivals.iter().find(|(_, file)| stem(file.relative_path()) == Some(hinted)) {
        return Ok(Some(file));
    }
    let doubt = |one: &SourceFile, other: &SourceFile, detail: &str| {
        let (one, other) = (one.relative_path(), other.relative_path());
        Error::invalid(format!(
            "the current metadata of table \"{root}\" is in doubt between \"{one}\" and \"{other}\""
        ))
        .with_detail(detail)
        .with_hint("Give as the source the *.metadata.json file that the table's catalog names.")
    };
    if let [(_, one), (_, other), ..] = rivals {
        return Err(doubt(one, other, "Both have the highest version, so one is of a commit that failed."));
    }
    if let Some([(_, one), (_, other)]) = files.array_windows().find(|[one, other]| one.0 == other.0)
        && Metadata::read(log, one)?.table_uuid != Metadata::read(log, other)?.table_uuid
    {
        return Err(doubt(one, other, "They belong to different tables, which share the folder."));
    }
    Ok(Some(newest))
}
