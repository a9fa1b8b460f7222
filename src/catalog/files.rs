//! The files that a profile's last save read, their layouts, and what was found in them.

use std::collections::{HashMap, HashSet};
use std::sync::Arc;

use schema_profile_core::error::Result;
use schema_profile_core::render::KnownFile;
use schema_profile_core::stats::{CachedFile, CachedFiles, FileRecord, Layout, SharedDetails, Summary, digest};

use super::{SqlCatalog, encoding};
use crate::pg::datum::{self, Text};
use crate::pg::spi::{self, Row};

/// An array is built whole, and cannot pass 1 GB.
const FILES_PER_INSERT: usize = 200;

fn stats(record: &FileRecord) -> Option<String> {
    record.is_settled.then(|| encoding::to_json(&record.stats))
}

impl SqlCatalog<'_> {
    /// Writes only the rows that differ. `first_runs` has a number for each file.
    pub(super) fn write_files(&self, id: i64, files: &[FileRecord], first_runs: &[i64]) {
        let mut layouts = HashMap::new();
        let content = |row: &Row| digest(&(row.get::<i64>(1), row.get::<i64>(2), row.text(3)));
        let mut outdated: HashMap<i64, i64> =
            self.stream("read_file_stats", id, |row| Some((row.get(0)?, content(&row)))).collect();
        let mut fresh = Vec::new();
        for (record, first_run) in files.iter().zip(first_runs) {
            pgrx::check_for_interrupts!();
            let (layout, _) = *layouts.entry(Arc::as_ptr(&record.layout)).or_insert_with(|| {
                let json = encoding::to_json(&*record.layout);
                (digest(&json), json)
            });
            let content = || digest(&(Some(layout), Some(record.rows as i64), stats(record)));
            if outdated.get(&record.cache_key).is_some_and(|stored| *stored == content()) {
                outdated.remove(&record.cache_key);
            } else {
                fresh.push((record, layout, *first_run));
            }
        }
        if !outdated.is_empty() {
            if self.has_format_2() {
                spi::briefly(|| self.keep_past_files(id, &outdated, &fresh));
            }
            self.run("delete_files", &[id.into(), outdated.into_keys().collect::<Vec<_>>().into()]);
        }
        fresh.chunks(FILES_PER_INSERT).for_each(|rows| spi::briefly(|| self.insert_files(id, rows)));
        let (numbers, definitions): (Vec<_>, Vec<_>) =
            layouts.into_values().map(|(number, json)| (number, Text(json))).unzip();
        self.run("write_layouts", &[id.into(), numbers.into(), definitions.into()]);
    }

    /// `mark_synced` needs the files of an earlier run. Those that were only measured again have not ended.
    fn keep_past_files(&self, id: i64, outdated: &HashMap<i64, i64>, fresh: &[(&FileRecord, i64, i64)]) {
        let lasting: HashSet<_> = fresh
            .iter()
            .map(|(record, _, run)| (datum::escaped_if_needed(record.file.relative_path()), *run))
            .collect();
        let rows = self.run("read_first_runs", &[id.into(), Vec::from_iter(outdated.keys().copied()).into()]);
        let ended = |row: Row| {
            row.get::<i64>(0).filter(|_| row.text(1).zip(row.get(2)).is_some_and(|it| !lasting.contains(&it)))
        };
        self.run("keep_past_files", &[id.into(), Vec::from_iter(rows.iter().filter_map(ended)).into()]);
    }

    fn insert_files(&self, id: i64, rows: &[(&FileRecord, i64, i64)]) {
        let numbers = |number: fn(&FileRecord) -> i64| rows.iter().map(|row| number(row.0)).collect::<Vec<_>>();
        let texts = |text: fn(&FileRecord) -> Option<&str>| -> Vec<_> {
            rows.iter().map(|row| text(row.0).map(|text| Text(datum::escaped_if_needed(text)))).collect()
        };
        let mut arguments = vec![
            id.into(),
            numbers(|record| record.cache_key).into(),
            texts(|record| Some(record.file.relative_path())).into(),
            numbers(|record| record.file.size as i64).into(),
            numbers(FileRecord::modified_ns).into(),
            texts(|record| record.file.etag.as_deref()).into(),
            rows.iter().map(|row| row.1).collect::<Vec<_>>().into(),
            numbers(|record| record.rows as i64).into(),
            rows.iter().map(|row| stats(row.0).map(Text)).collect::<Vec<_>>().into(),
        ];
        if self.has_format_2() {
            arguments.push(rows.iter().map(|row| row.2).collect::<Vec<_>>().into());
            self.run("insert_files", &arguments);
        } else {
            self.run("insert_files_of_format_1", &arguments);
        }
    }

    pub(super) fn write_summary(&self, id: i64, summary: Option<&Summary>) {
        self.run("write_summary", &[id.into(), summary.map(encoding::to_json).as_deref().into()]);
    }

    pub(super) fn read_summary(&self, id: i64) -> Option<Summary> {
        serde_json::from_str(&self.run("read_summary", &[id.into()]).first()?.text(0)?).ok()
    }

    pub(super) fn find_remeasured<'a>(&self, id: i64, files: &'a [FileRecord]) -> (Vec<&'a FileRecord>, bool) {
        let state = |row: &Row| digest(&(row.text(0), row.get::<i64>(1), row.get::<i64>(2), row.text(3)));
        let cache_keys: HashMap<i64, i64> =
            self.stream("read_cache_keys", id, |row| Some((state(&row), row.get(4)?))).collect();
        let is_remeasured = |record: &&FileRecord| {
            let (file, stored) = (&record.file, datum::escaped_if_needed);
            let state = (
                Some(stored(file.relative_path())),
                Some(file.size as i64),
                Some(record.modified_ns()),
                file.etag.as_deref().map(stored),
            );
            cache_keys.get(&digest(&state)).is_some_and(|cache_key| *cache_key != record.cache_key)
        };
        let remeasured: Vec<_> = files.iter().filter(is_remeasured).collect();
        let is_whole = remeasured.len() == cache_keys.len();
        (remeasured, is_whole)
    }

    /// A row that cannot be understood is left out, so its file is read again.
    pub(super) fn read_cached_files(&self, id: i64) -> CachedFiles {
        let layout = |row: Row| Some((row.get(0)?, Arc::new(serde_json::from_str(&row.text(1)?).ok()?)));
        let layouts: HashMap<i64, Arc<Layout>> = self.stream("read_layouts", id, layout).collect();
        let mut details = SharedDetails::default();
        let file = |row: Row| {
            let (layout, rows) = (layouts.get(&row.get(1)?)?.clone(), row.get::<i64>(2)? as u64);
            Some((
                row.get(0)?,
                CachedFile { layout, rows, stats: details.share(serde_json::from_str(&row.text(3)?).ok()?) },
            ))
        };
        self.stream("read_file_stats", id, file).collect()
    }

    /// None once ELTMaestro has rewritten the profile: it has files of its own.
    pub(super) fn read_known_files(&self, id: i64) -> Result<Vec<KnownFile>> {
        if !self.can_read_side_tables() {
            return Ok(Vec::new());
        }
        let (mut paths, mut layouts) = (Vec::new(), HashMap::new());
        for row in self.run("read_files", &[id.into()]).iter() {
            let number = row.get::<i64>(2);
            match row.text(1) {
                Some(json) => _ = layouts.insert(number, Arc::new(encoding::from_json::<Layout>(Some(json), id)?)),
                None => paths.push((row.text(0).unwrap_or_default(), number)),
            }
        }
        let known = |(path, number)| Some(KnownFile { path, layout: Arc::clone(layouts.get(&number)?) });
        let mut files: Vec<_> = paths.into_iter().filter_map(known).collect();
        files.sort_unstable_by(|a, b| a.path.cmp(&b.path));
        Ok(files)
    }
}
