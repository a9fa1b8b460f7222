//! Settles names and types from all files together, so that file order changes neither.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::MeasureOptions;
use super::tally::{Book, Extent, LayoutColumn, MAX_WARNINGS};
use crate::control::Control;
use crate::error::{Code, Error, Result};
use crate::model::{Column, Detail, LogicalType, MAX_COLUMNS, match_names, widen, widen_small};
use crate::source::{PartitionValue, SourceFile, partition_values};

pub(super) struct Merge<'a> {
    columns: Vec<MergedColumn<'a>>,
    pub warnings: Vec<Error>,
}

struct MergedColumn<'a> {
    name: String,
    logical: LogicalType,
    /// `(tally, position)` for each layout that holds the column.
    places: Vec<(usize, usize)>,
    is_partition: bool,
    /// Some file has 64-bit integers, and a double holds every one.
    fits_double: bool,
    /// The folder's value for each file that has rows and lacks the column.
    folder_values: Vec<(usize, PartitionValue<'a>)>,
}

impl<'a> Merge<'a> {
    pub fn settle(book: &Book, files: &'a [SourceFile], options: &MeasureOptions, control: &Control) -> Result<Self> {
        let mut order: Vec<usize> = (0..book.tallies.len()).collect();
        order.sort_by_key(|tally| book.tallies[*tally].first_file);
        // Where each file has its own tally, most share a layout, whose names are matched once.
        let (mut names, mut sharers, mut lists) = (Vec::<Vec<&str>>::new(), Vec::<Vec<usize>>::new(), HashMap::new());
        for &tally in &order {
            let layout = &book.tallies[tally].layout;
            let list = *lists.entry(Arc::as_ptr(layout)).or_insert(names.len());
            if list == names.len() {
                names.push(layout.columns.iter().map(|column| &*column.name).collect());
                sharers.push(Vec::new());
            }
            sharers[list].push(tally);
        }
        let columns = match_names(&names, options.case_sensitive).into_iter().map(|matched| {
            let shared = |&(list, position): &(usize, usize)| sharers[list].iter().map(move |tally| (*tally, position));
            MergedColumn::new(matched.name, matched.places.iter().flat_map(shared).collect())
        });
        let mut merge = Self { columns: columns.collect(), warnings: Vec::new() };
        if options.partitions {
            merge.add_partitions(book, files, options.case_sensitive, control)?;
        }
        if merge.columns.len() > MAX_COLUMNS {
            return Err(Error::new(Code::Limit, format!("the files have more than {MAX_COLUMNS} different columns"))
                .with_hint("Profile unrelated files separately."));
        }

        let mut warned = BTreeSet::new();
        for tally in order.iter().map(|tally| &book.tallies[*tally]) {
            for field in tally.layout.unknown_annotations.iter().filter(|field| warned.insert(*field)) {
                let message = format!(
                    "column \"{field}\" of file \"{}\" has an unrecognized annotation",
                    files[tally.first_file].path
                );
                merge
                    .warnings
                    .push(Error::new(Code::Unsupported, message).with_detail("It is profiled as its physical type."));
            }
        }
        merge.warnings.extend(cautions(book, &order, files));
        for column in &mut merge.columns {
            control.check()?;
            merge.warnings.extend(column.settle_type(book, files, options.case_sensitive));
        }
        Ok(merge)
    }

    fn add_partitions(
        &mut self,
        book: &Book,
        files: &'a [SourceFile],
        case_sensitive: bool,
        control: &Control,
    ) -> Result<()> {
        // For each key, its column and the tallies of the files that hold it themselves.
        let mut by_key = HashMap::new();
        for (file, facts) in book.files.iter().enumerate() {
            for value in partition_values(files[file].relative_path()) {
                control.check()?;
                let (index, holders) = by_key.entry(value.key.clone()).or_insert_with(|| {
                    let index = self.partition_column(&value.key, case_sensitive);
                    (index, self.columns[index].places.iter().map(|place| place.0).collect::<HashSet<_>>())
                });
                let column = &mut self.columns[*index];
                if facts.rows > 0 && !holders.contains(&facts.tally) {
                    column.folder_values.pop_if(|earlier| earlier.0 == file);
                    column.folder_values.push((file, value));
                }
            }
        }
        Ok(())
    }

    fn partition_column(&mut self, key: &str, case_sensitive: bool) -> usize {
        let exact = self.columns.iter().position(|column| column.name == key);
        let similar = || {
            self.columns.iter().position(|column| !case_sensitive && column.name.to_lowercase() == key.to_lowercase())
        };
        let index = exact.or_else(similar).unwrap_or_else(|| {
            self.columns.push(MergedColumn::new(key, Vec::new()));
            self.columns.len() - 1
        });
        self.columns[index].is_partition = true;
        index
    }

    /// Aims the tallies at the merged types, and gives the files that have to be read again for them.
    pub fn retarget(&self, book: &mut Book) -> Vec<usize> {
        let mut targets: Vec<Vec<_>> = book.tallies.iter().map(|tally| vec![None; tally.columns.len()]).collect();
        for column in &self.columns {
            for &(index, position) in &column.places {
                let tally = &mut book.tallies[index];
                if tally.columns[position].values > 0
                    && !prints_alike(&tally.layout.columns[position].logical, &column.logical)
                {
                    tally.columns[position].extent = Extent::default();
                    targets[index][position] = Some(column.logical.clone());
                }
            }
        }
        let is_stale: Vec<bool> = targets.iter().map(|targets| targets.iter().any(Option::is_some)).collect();
        for (tally, targets) in book.tallies.iter_mut().zip(targets) {
            tally.targets = targets.into();
        }
        (0..book.files.len()).filter(|file| is_stale[book.files[*file].tally]).collect()
    }

    pub fn columns(&self, book: &Book) -> Vec<Column> {
        let rows = book.files.iter().fold(0_u64, |rows, facts| rows.saturating_add(facts.rows));
        self.columns.iter().map(|column| column.finish(book, rows)).collect()
    }
}

/// Each is told once, for the first file that has it.
fn cautions(book: &Book, order: &[usize], files: &[SourceFile]) -> Vec<Error> {
    let (mut told, mut warnings) = (BTreeSet::new(), Vec::new());
    for tally in order.iter().map(|tally| &book.tallies[*tally]) {
        for caution in &tally.layout.cautions {
            let position = tally.layout.columns.iter().position(|column| Some(&*column.name) == caution.column());
            let days = position.and_then(|position| tally.columns[position].extent.days);
            if told.len() < MAX_WARNINGS && caution.holds_for(days) && told.insert(caution) {
                warnings.push(caution.warning(&files[tally.first_file].path));
            }
        }
    }
    warnings
}

/// Whether an extent measured in one type holds for the other.
fn prints_alike(own: &LogicalType, merged: &LogicalType) -> bool {
    use LogicalType::*;
    match (own, merged) {
        _ if own == merged || (own.is_text() && merged.is_text()) => true,
        (_, Binary) => own.is_text() || own.is_binary(),
        (Int { .. } | Decimal { .. }, Int { .. } | Decimal { .. }) => own.scale() == merged.scale(),
        (Timestamp { .. } | Int96, Timestamp { .. }) | (Time { .. }, Time { .. }) => true,
        (Duration { .. }, Duration { .. }) => true,
        _ => false,
    }
}

impl<'a> MergedColumn<'a> {
    fn new(name: &str, places: Vec<(usize, usize)>) -> Self {
        Self {
            name: name.to_owned(),
            logical: LogicalType::Null,
            places,
            is_partition: false,
            fits_double: false,
            folder_values: Vec::new(),
        }
    }

    fn declarations<'b>(&self, book: &'b Book) -> impl Iterator<Item = &'b LayoutColumn> {
        self.places.iter().map(|&(tally, position)| &book.tallies[tally].layout.columns[position])
    }

    /// Gives the warning for types that only text can hold together.
    fn settle_type(&mut self, book: &Book, files: &[SourceFile], case_sensitive: bool) -> Option<Error> {
        let first_files =
            self.places.iter().map(|&(tally, position)| book.tallies[tally].columns[position].first_file_with_values);
        let mut witnesses: Vec<_> = first_files
            .zip(self.declarations(book))
            .filter_map(|(file, declared)| Some((file?, &declared.logical)))
            .collect();
        let folder_types: Vec<_> =
            self.folder_values.iter().filter_map(|(file, value)| Some((*file, value.typed()?.0))).collect();
        // A folder's name is text to begin with, so it needs no warning to stay text.
        let conflict_is_news = witnesses.iter().any(|(_, logical)| !logical.is_text());
        witnesses.extend(folder_types.iter().map(|(file, logical)| (*file, logical)));

        let mut types: Vec<_> = witnesses.iter().map(|witness| witness.1).collect();
        if types.is_empty() {
            types.extend(self.declarations(book).map(|declared| &declared.logical));
        }
        let widened = widen(&types, case_sensitive).or_else(|| {
            let small = widen_small(&types, case_sensitive).filter(|_| !self.has_large_integer(book));
            self.fits_double = small.is_some();
            small
        });
        let is_conflict = widened.is_none() && conflict_is_news;
        self.logical = widened.filter(|_| !types.is_empty()).unwrap_or(LogicalType::Text);
        is_conflict.then(|| self.conflict(witnesses, files))
    }

    fn has_large_integer(&self, book: &Book) -> bool {
        let mut in_folders = Extent::default();
        for (logical, value) in self.folder_values.iter().filter_map(|(_, value)| value.typed()) {
            in_folders.observe(value, &logical);
        }
        let mut in_files = self.places.iter().zip(self.declarations(book));
        in_folders.has_large_integer
            || in_files.any(|(&(tally, position), declared)| {
                declared.logical.has_wide_integers() && book.tallies[tally].columns[position].extent.has_large_integer
            })
    }

    fn conflict(&self, mut witnesses: Vec<(usize, &LogicalType)>, files: &[SourceFile]) -> Error {
        witnesses.sort_by_key(|witness| witness.0);
        let mut seen = HashSet::new();
        let distinct = witnesses.into_iter().filter(|witness| seen.insert(witness.1));
        let described: Vec<_> =
            distinct.take(10).map(|(file, logical)| format!("{logical} in \"{}\"", files[file].path)).collect();
        Error::new(
            Code::TypeConflict,
            format!("column \"{}\" has types that only text can hold together: {}", self.name, described.join(", ")),
        )
        .with_hint("The column is profiled as text. To keep a type, write the files alike or profile them separately.")
    }

    fn finish(&self, book: &Book, rows: u64) -> Column {
        let (mut values, mut extent) = (0_u64, Extent::default());
        for tally in self.places.iter().map(|&(tally, position)| &book.tallies[tally].columns[position]) {
            values = values.saturating_add(tally.values);
            extent = extent.union(tally.extent);
        }
        for (file, value) in &self.folder_values {
            if let Some((_, scalar)) = value.typed() {
                values = values.saturating_add(book.files[*file].rows);
                extent.observe(scalar, &self.logical);
            }
        }
        extent.has_large_integer &= !self.fits_double;
        let is_everywhere = self.places.len() == book.tallies.len();
        let detail = Detail {
            nullable: !(is_everywhere && self.declarations(book).all(|declared| declared.required)),
            is_partition: self.is_partition,
            only_in_folders: self.places.is_empty(),
            is_padded_integer: self.places.is_empty()
                && self.logical.is_text()
                && values > 0
                && self.folder_values.iter().all(|(_, value)| value.may_be_integer()),
            fits_double: self.fits_double,
            row_count: rows,
            ..Detail::of(self.logical.clone())
        };
        extent.column(&self.name, values, detail)
    }
}
