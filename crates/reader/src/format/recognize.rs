//! Format `auto`: a file's format by its first bytes, and by its ending where those leave it open.

use std::collections::HashMap;

use schema_profile_core::control::Control;
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::source::FileFormat::{self, *};
use schema_profile_core::source::FileRequest;
use serde::de::IgnoredAny;

use super::text;
use crate::measure::Job;
use crate::runtime::pool::guarded;
use crate::table::Listing;

const COMPRESSIONS: [&str; 8] = ["gz", "gzip", "zst", "zstd", "bz2", "deflate", "lz4", "snappy"];
/// How many files are looked into among those whose ending does not tell their format.
const SAMPLES: usize = 16;

/// In lower case, and without that of a compression.
pub(crate) fn ending(path: &str) -> String {
    let name = path.rsplit('/').next().unwrap_or(path).to_lowercase();
    let ending = name.split('.').skip(1).filter(|part| !COMPRESSIONS.contains(part)).last();
    // A timestamp or a number after a dot is no ending.
    let is_ending = |part: &&str| part.len() <= 8 && part.bytes().all(|byte| byte.is_ascii_alphabetic());
    ending.filter(is_ending).unwrap_or_default().to_owned()
}

pub(crate) fn by_ending(path: &str) -> Option<FileFormat> {
    Some(match &*ending(path) {
        "parquet" | "parq" | "pq" => Parquet,
        "avro" => Avro,
        "orc" => Orc,
        "xlsx" | "xlsm" => Xlsx,
        "csv" | "tsv" | "psv" | "tab" => Csv,
        "ndjson" | "jsonl" => Ndjson,
        "json" => Json,
        _ => return None,
    })
}

pub(crate) fn is_binary(format: FileFormat) -> bool {
    matches!(format, Parquet | Avro | Orc | Xlsx)
}

/// The one format of a listing's files, from a few of each ending. Reading finds any other that strays.
pub(crate) fn source(listing: &Listing, request: &FileRequest, control: &Control) -> Result<FileFormat> {
    let mut groups = HashMap::<_, Vec<_>>::new();
    listing
        .files
        .iter()
        .enumerate()
        .for_each(|(index, file)| groups.entry(ending(&file.path)).or_default().push(index));
    let mut samples = Vec::new();
    for files in groups.into_values() {
        let count = if matches!(by_ending(&listing.files[files[0]].path), None | Some(Json)) { SAMPLES } else { 1 };
        samples.extend(files.iter().step_by(files.len().div_ceil(count)));
    }
    samples.sort_unstable();
    let (job, mut found) = (Job::new(request, listing, control), None);
    for index in samples {
        let format = guarded(&job, index, || file(&job, index))?;
        found = Some(match found {
            None => (format, index),
            Some((first, at)) => {
                (common(first, format).ok_or_else(|| mixed(listing, [(first, at), (format, index)]))?, at)
            }
        });
    }
    control.turn_to(None);
    Ok(found.map_or(Parquet, |(format, _)| format))
}

/// The format that reads the files of both.
pub(crate) fn common(one: FileFormat, other: FileFormat) -> Option<FileFormat> {
    match (one, other) {
        (Json, Ndjson) | (Ndjson, Json) => Some(Json),
        _ => (one == other).then_some(one),
    }
}

pub(crate) fn file(job: &Job, index: usize) -> Result<FileFormat> {
    let listed = &job.listing.files[index];
    let named = by_ending(&listed.path);
    // Looking costs a request there, and a file that belies such an ending gets a clear error.
    if let Some(format) = named.filter(|named| is_binary(*named) && job.listing.is_remote()) {
        return Ok(format);
    }
    let (opened, mut start) = (job.listing.open(listed)?, vec![0; listed.size.min(8) as usize]);
    opened.read_at(0, &mut start)?;
    // Text can begin with the same letters, but does not end with them too.
    let has_at_end = |mark: &[u8], after: u64| {
        let (mut end, offset) = (mark.to_vec(), listed.size.saturating_sub(mark.len() as u64 + after));
        opened.read_at(offset, &mut end).is_ok() && end == mark
    };
    Ok(match (&start[..], named) {
        ([b'P', b'A', b'R', b'1', 0x15, ..], _) => Parquet,
        ([b'P', b'A', b'R', b'1' | b'E', ..], _) if has_at_end(&start[..4], 0) => Parquet,
        ([b'O', b'R', b'C', ..], _) if has_at_end(b"ORC", 1) => Orc,
        ([b'O', b'b', b'j', 1, ..], _) => Avro,
        ([b'P', b'K', 3, 4, ..] | [0xD0, 0xCF, 0x11, 0xE0, ..], _) => Xlsx,
        (_, Some(format)) if is_binary(format) || format == Csv => format,
        _ => of_text(&text::start(job, index)?, named).ok_or_else(|| {
            Error::new(Code::BadFile, format!("could not recognize the format of file \"{}\"", listed.path)).with_hint(
                "Name the format, select the data files with a glob such as *.parquet, or give this one a name that starts with \"_\".",
            )
        })?,
    })
}

fn of_text(start: &str, named: Option<FileFormat>) -> Option<FileFormat> {
    let start = start.trim_start_matches(|mark: char| mark.is_whitespace() || mark == '\u{1E}');
    let mut marks = start.chars().filter(|mark| !mark.is_whitespace());
    match (marks.next(), marks.next()) {
        (Some('['), Some('{' | ']')) => Some(Json),
        (Some('{'), Some('"' | '}')) => Some(of_objects(start, named)),
        _ if named.is_some() => named,
        // Exports have a NUL here and there, and binary data has many.
        _ => (start.matches(|c| matches!(c, '\0' | '\x02'..='\x08')).count() * 50 <= start.len() + 100).then_some(Csv),
    }
}

/// `json` reads whatever `ndjson` does, but only `ndjson` can skip a line that is cut short.
fn of_objects(start: &str, named: Option<FileFormat>) -> FileFormat {
    let (mut objects, mut end) = (serde_json::Deserializer::from_str(start).into_iter::<IgnoredAny>(), 0);
    let has_break = |text: &str| text.contains(['\n', '\r']);
    while let Some(Ok(_)) = objects.next() {
        let text = &start[end..objects.byte_offset()];
        let (gap, object) = text.split_at(text.len() - text.trim_start().len());
        if has_break(object) || (end > 0 && !has_break(gap)) {
            return Json;
        }
        end = objects.byte_offset();
    }
    // The first object is invalid, or longer than the start.
    let is_line = |line: &str| line.starts_with('{') && line.trim_end().ends_with('}');
    let has_lines = end > 0 || start.split_inclusive(['\n', '\r']).take(3).any(|line| has_break(line) && is_line(line));
    if has_lines || named == Some(Ndjson) { Ndjson } else { Json }
}

fn mixed(listing: &Listing, samples: [(FileFormat, usize); 2]) -> Error {
    let [one, other] = samples.map(|(format, at)| format!("\"{}\" is {}", listing.files[at].path, format.name()));
    Error::new(Code::BadFile, format!("the files are in different formats: {one}, and {other}"))
        .with_hint("Select one kind with a glob such as *.parquet. discover_sources lists the data sets in a folder.")
}
