//! Which files of a Delta log make up a version: a checkpoint, and every commit after it.

use std::collections::BTreeMap;

use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::source::SourceFile;

use crate::table::log::Log;

pub(super) struct Segment {
    pub version: i64,
    /// Its parts. None where the commits begin with the first.
    pub checkpoint: Vec<SourceFile>,
    pub commits: Vec<SourceFile>,
}

pub(super) fn find(log: Log, root: &str, wanted: Option<i64>) -> Result<Segment> {
    let folder = format!("{root}_delta_log/");
    let (mut commits, mut checkpoints, mut newest) = (BTreeMap::new(), BTreeMap::<_, Vec<_>>::new(), None);
    for file in log.folder(&folder)?.files {
        let parts: Vec<_> = file.relative_path().split('.').collect();
        let Some(version) = parts[0].parse::<i64>().ok().filter(|version| parts[0].len() == 20 && *version >= 0) else {
            continue;
        };
        // By its version, its number of parts, and what tells it from another of that version.
        let checkpoint = match parts[1..] {
            ["json"] | ["crc"] => None,
            ["checkpoint", "parquet"] => Some((version, 1, String::new())),
            ["checkpoint", id, "json" | "parquet"] => Some((version, 1, id.to_owned())),
            ["checkpoint", _, count, "parquet"] => count.parse().ok().map(|parts| (version, parts, count.to_owned())),
            _ => continue,
        };
        // A checksum or a checkpoint shows that its commit was made, even if that is lost.
        newest = newest.max(Some(version));
        match checkpoint {
            Some(checkpoint) => checkpoints.entry(checkpoint).or_default().extend((file.size > 0).then_some(file)),
            None if parts[1] == "json" => drop(commits.insert(version, file)),
            None => {}
        }
    }
    let Some(newest) = newest else {
        return Err(Error::new(Code::MissingFile, format!("folder \"{root}\" has no Delta log"))
            .with_hint("Give the folder that holds \"_delta_log\" and its commits."));
    };
    let version = wanted.unwrap_or(newest);
    if !(0..=newest).contains(&version) {
        return Err(Error::invalid(format!("table \"{root}\" has no version {version}"))
            .with_hint(format!("Its newest version is {newest}.")));
    }
    let usable = checkpoints.into_iter().rfind(|((at, parts, _), files)| *at <= version && files.len() == *parts);
    let (first, checkpoint) = usable.map_or((0, Vec::new()), |((at, ..), files)| (at.saturating_add(1), files));
    // A listing can miss a commit that lands while it is made, and still see the next.
    let commit = |at| commits.remove(&at).map_or_else(|| log.file(&format!("{folder}{at:020}.json"), None), Ok);
    Ok(Segment { version, checkpoint, commits: (first..=version).map(commit).collect::<Result<_>>()? })
}
