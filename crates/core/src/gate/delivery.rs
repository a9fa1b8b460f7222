//! The figures of some files, taken together.

use std::collections::{BTreeMap, HashMap};
use std::sync::Arc;

use crate::control::cancel_point;
use crate::model::Column;
use crate::source::MeasureOptions;
use crate::stats::FileRecord;

#[derive(Default)]
pub struct Delivery<'a> {
    pub files: Vec<&'a FileRecord>,
    pub rows: u64,
    /// By `key`.
    pub columns: BTreeMap<String, Tally<'a>>,
}

/// Of one column, in the files that have it.
#[derive(Default)]
pub struct Tally<'a> {
    pub rows: u64,
    pub nulls: u64,
    /// The first file with the greatest share of nulls, and that share.
    pub emptiest: Option<(&'a FileRecord, f64)>,
    /// The first file that nearly fills the widest integer type, and that type's bits.
    pub fullest: Option<(&'a FileRecord, u8)>,
}

/// What a name is known by from run to run.
pub fn key(name: &str, options: &MeasureOptions) -> String {
    if options.case_sensitive { name.to_owned() } else { name.to_lowercase() }
}

pub fn share(part: u64, whole: u64) -> f64 {
    part as f64 / whole.max(1) as f64
}

/// With enough digits to tell a small share from none.
pub fn percent(share: f64) -> String {
    format!("{}%", (share * 1e4).round() / 1e2)
}

impl<'a> Delivery<'a> {
    pub fn of_files(files: Vec<&'a FileRecord>, options: &MeasureOptions) -> Self {
        // Most files share a layout, whose names are looked up once.
        let (mut positions, mut by_layout) = (HashMap::<String, usize>::new(), HashMap::new());
        let mut tallies = Vec::<Tally>::new();
        for record in files.iter().copied().filter(|record| record.rows > 0) {
            cancel_point();
            let mut position_of = |name: &str| {
                let next = positions.len();
                *positions.entry(key(name, options)).or_insert(next)
            };
            let own: &Vec<_> = by_layout
                .entry(Arc::as_ptr(&record.layout))
                .or_insert_with(|| record.layout.columns.iter().map(|column| position_of(&column.name)).collect());
            let folders = if options.partitions { record.file.folder_values() } else { Vec::new() };
            let in_folders: Vec<_> = folders
                .iter()
                .map(|folder| (position_of(&folder.key), folder.typed().map_or(0, |_| record.rows), 0))
                .filter(|(position, ..)| !own.contains(position))
                .collect();
            tallies.resize_with(positions.len(), Tally::default);
            let stored = own.iter().zip(record.stats.columns.iter());
            let stored = stored.map(|(position, (values, bounds))| (*position, values, bounds.nearly_filled_bits));
            stored.chain(in_folders).for_each(|(position, values, bits)| tallies[position].add(record, values, bits));
        }
        let columns = positions.into_iter().map(|(key, position)| (key, std::mem::take(&mut tallies[position])));
        Self { rows: total_rows(files.iter().copied()), columns: columns.collect(), files }
    }

    /// A table or a query has no files, and is new as a whole.
    pub fn of_columns(columns: &[Column], options: &MeasureOptions) -> Self {
        let tally = |column: &Column| {
            let detail = column.detail.as_ref()?;
            let tally = Tally { rows: detail.row_count, nulls: detail.null_count, ..Tally::default() };
            Some((key(&column.name, options), tally))
        };
        let columns: BTreeMap<_, _> = columns.iter().filter_map(tally).collect();
        Self { files: Vec::new(), rows: columns.values().map(|tally| tally.rows).max().unwrap_or(0), columns }
    }

    /// The time of the newest file, in nanoseconds. A file without a time, or dated in the future, counts from `now`.
    pub fn newest(&self, now: i64) -> Option<i64> {
        let time = |record: &&FileRecord| match record.modified_ns() {
            ..=0 if record.file.log_entry.is_some() => now,
            time => time.min(now),
        };
        self.files.iter().map(time).max()
    }
}

fn total_rows<'a>(files: impl Iterator<Item = &'a FileRecord>) -> u64 {
    files.fold(0, |rows, record| rows.saturating_add(record.rows))
}

impl<'a> Tally<'a> {
    fn add(&mut self, record: &'a FileRecord, values: u64, nearly_filled_bits: u8) {
        let nulls = record.rows.saturating_sub(values);
        (self.rows, self.nulls) = (self.rows.saturating_add(record.rows), self.nulls.saturating_add(nulls));
        if share(nulls, record.rows) > self.emptiest.map_or(0.0, |(_, most)| most) {
            self.emptiest = Some((record, share(nulls, record.rows)));
        }
        if nearly_filled_bits > self.fullest.map_or(0, |(_, bits)| bits) {
            self.fullest = Some((record, nearly_filled_bits));
        }
    }
}
