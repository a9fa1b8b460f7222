//! Decides names and types from all files together, so that file order changes neither.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::sync::Arc;

use super::{ColumnFigures, Decision, Evidence, Judge, LayoutColumn, MAX_WARNINGS, SourceStats, ValueBounds};
use crate::control::cancel_point;
use crate::error::{Code, Error, Result};
use crate::model::{Column, Detail, LogicalType, MAX_COLUMNS, match_names, widen, widen_small};
use crate::source::{MeasureOptions, PartitionValue, Reading, SourceFile};
use crate::text::values::Style;

pub struct Merge<'a> {
    columns: Vec<MergedColumn<'a>>,
    pub warnings: Vec<Error>,
    /// The forms of the columns that gave evidence.
    pub reading: Reading,
    /// The error for the first column that could not be decided, which stands here as text.
    pub refusal: Option<Error>,
}

struct MergedColumn<'a> {
    name: String,
    logical: LogicalType,
    /// For each layout that holds the column: its index in `SourceStats::layouts`, and the column's position in it.
    places: Vec<(usize, usize)>,
    is_partition: bool,
    /// Some file has 64-bit integers, and a double holds every one.
    fits_double: bool,
    /// For the files that have rows and lack the column.
    folder_values: Vec<FolderValue<'a>>,
    /// Of all the files that give evidence in place of a type, with the decision on it.
    evidence: Option<(Evidence, Decision)>,
}

/// A folder's value, in some files that follow each other.
struct FolderValue<'a> {
    first_file: usize,
    rows: u64,
    value: PartitionValue<'a>,
}

impl<'a> Merge<'a> {
    pub fn new(source_stats: &SourceStats, files: &'a [SourceFile], options: &MeasureOptions) -> Result<Self> {
        let mut order: Vec<usize> = (0..source_stats.layouts.len()).collect();
        order.sort_by_key(|layout_stats| source_stats.layouts[*layout_stats].first_file);
        // Where each file has its own evidence, most share a layout, whose names are matched once.
        let (mut names, mut sharers, mut lists) = (Vec::<Vec<&str>>::new(), Vec::<Vec<usize>>::new(), HashMap::new());
        for &layout_stats in &order {
            let layout = &source_stats.layouts[layout_stats].layout;
            let list = *lists.entry(Arc::as_ptr(layout)).or_insert(names.len());
            if list == names.len() {
                names.push(layout.columns.iter().map(|column| &*column.name).collect());
                sharers.push(Vec::new());
            }
            sharers[list].push(layout_stats);
        }
        let columns = match_names(&names, options.case_sensitive).into_iter().map(|matched| {
            let shared = |&(list, position): &(usize, usize)| {
                sharers[list].iter().map(move |layout_stats| (*layout_stats, position))
            };
            MergedColumn::new(matched.name, matched.places.iter().flat_map(shared).collect())
        });
        let mut merge =
            Self { columns: columns.collect(), warnings: Vec::new(), reading: Reading::default(), refusal: None };
        if options.partitions {
            merge.add_partitions(source_stats, files, options.case_sensitive);
        }
        if merge.columns.len() > MAX_COLUMNS {
            return Err(Error::new(Code::Limit, format!("the files have more than {MAX_COLUMNS} different columns"))
                .with_hint("Profile unrelated files separately."));
        }

        let mut warned = BTreeSet::new();
        for layout_stats in order.iter().map(|layout_stats| &source_stats.layouts[*layout_stats]) {
            for field in layout_stats.layout.unknown_annotations.iter().filter(|field| warned.insert(*field)) {
                let message = format!(
                    "column \"{field}\" of file \"{}\" has an unrecognized annotation",
                    files[layout_stats.first_file].path
                );
                merge
                    .warnings
                    .push(Error::new(Code::Unsupported, message).with_detail("It is profiled as its physical type."));
            }
        }
        merge.warnings.extend(cautions(source_stats, &order, files));
        merge.decide(source_stats, files, options);
        for column in &mut merge.columns {
            cancel_point();
            merge.warnings.extend(column.merge_types(source_stats, files, options.case_sensitive));
        }
        Ok(merge)
    }

    /// Decides each column once, on the evidence of all files.
    fn decide(&mut self, source_stats: &SourceStats, files: &[SourceFile], options: &MeasureOptions) {
        let gathered: Vec<_> = self.columns.iter().map(|column| column.gather(source_stats)).collect();
        let named = self.columns.iter().zip(&gathered);
        let named = named.filter_map(|(column, evidence)| Some((&*column.name, evidence.as_ref()?)));
        let judge = Judge::new(named, files, &options.text);
        for (column, evidence) in self.columns.iter_mut().zip(gathered) {
            let Some(evidence) = evidence else { continue };
            let decision = judge.decide(&column.name, &evidence).unwrap_or_else(|refusal| {
                self.refusal.get_or_insert(refusal);
                Decision::text(None)
            });
            if let Some(form) = &decision.form {
                self.reading.columns.entry(column.name.clone()).or_insert_with(|| form.clone());
            }
            let own_types = || evidence.own_types().iter().map(|(file, logical)| (*file, logical)).collect();
            let is_conflict = decision.logical.is_text() && evidence.own_types().len() > 1;
            let warning = decision.warning.clone().or_else(|| is_conflict.then(|| column.conflict(own_types(), files)));
            self.warnings.extend(warning.filter(|_| self.warnings.len() < MAX_WARNINGS));
            for (path, inner) in &decision.inner {
                self.reading.columns.extend(inner.form.clone().map(|form| (path.clone(), form)));
                self.warnings.extend(inner.warning.clone().filter(|_| self.warnings.len() < MAX_WARNINGS));
            }
            column.evidence = Some((evidence, decision));
        }
        // A form is found by its column's name, so it is not kept where namesakes differ.
        let mut forms = HashMap::<_, HashSet<_>>::new();
        for column in &self.columns {
            let form = column.evidence.as_ref().and_then(|(_, decision)| decision.form.as_ref());
            forms.entry(column.name.to_lowercase()).or_default().extend(form.map(|form| form.value.option()));
        }
        self.reading.columns.retain(|name, _| forms.get(&name.to_lowercase()).is_none_or(|forms| forms.len() < 2));
    }

    /// Drops from each file's evidence the keys of what is a map in the source, so that no record keeps them.
    pub fn forget_keys(&self, source_stats: &mut SourceStats) {
        for column in &self.columns {
            let Some((whole, _)) = &column.evidence else { continue };
            for &(index, position) in &column.places {
                if let Some(Some(evidence)) = source_stats.layouts[index].evidence.get_mut(position) {
                    evidence.forget_keys(whole);
                }
            }
        }
    }

    /// Each column's name and the evidence of all its files.
    pub fn into_evidence(self) -> Vec<(String, Evidence)> {
        self.columns.into_iter().filter_map(|column| Some((column.name, column.evidence?.0))).collect()
    }

    /// For each entry of `SourceStats::layouts`, the position of each of its columns among the merged ones.
    pub(super) fn positions(&self, source_stats: &SourceStats) -> Vec<Vec<usize>> {
        let mut positions: Vec<_> = source_stats.layouts.iter().map(|own| vec![0; own.columns.len()]).collect();
        for (merged, column) in self.columns.iter().enumerate() {
            column.places.iter().for_each(|&(index, position)| positions[index][position] = merged);
        }
        positions
    }

    /// What one file's `evidence` makes of a merged column, in the source's form.
    pub(super) fn own_column(&self, position: usize, evidence: &Evidence) -> Option<(LogicalType, ColumnFigures)> {
        let (whole, decision) = self.columns[position].evidence.as_ref()?;
        let logical = evidence.own_type(whole, decision);
        let value_bounds = evidence.value_bounds(&logical, decision.style()).unwrap_or_default();
        let values = evidence.values(&logical);
        Some((logical, (values, value_bounds)))
    }

    fn add_partitions(&mut self, source_stats: &SourceStats, files: &'a [SourceFile], case_sensitive: bool) {
        // For each key, its column and the layouts that hold it themselves.
        let mut by_key = HashMap::new();
        for (file, facts) in source_stats.files.iter().enumerate() {
            // Keys that differ in case may be one column, for which the deepest folder counts.
            let mut own = Vec::new();
            for value in files[file].folder_values() {
                cancel_point();
                let (index, holders) = by_key.entry(value.key.clone()).or_insert_with(|| {
                    let index = self.partition_column(&value.key, case_sensitive);
                    (index, self.columns[index].places.iter().map(|place| place.0).collect::<HashSet<_>>())
                });
                if facts.rows > 0 && !holders.contains(&facts.layout_stats) {
                    own.retain(|(earlier, _)| earlier != index);
                    own.push((*index, value));
                }
            }
            for (index, value) in own {
                let folder_values = &mut self.columns[index].folder_values;
                match folder_values.last_mut().filter(|last| last.value == value) {
                    Some(last) => last.rows = last.rows.saturating_add(facts.rows),
                    None => folder_values.push(FolderValue { first_file: file, rows: facts.rows, value }),
                }
            }
        }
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

    /// Sets each layout's target types to the merged ones, and gives the files that have to be read again for them.
    pub fn retarget(&self, source_stats: &mut SourceStats) -> Vec<usize> {
        let mut targets: Vec<Vec<_>> =
            source_stats.layouts.iter().map(|layout_stats| vec![None; layout_stats.columns.len()]).collect();
        for column in &self.columns {
            let is_evident = column.evident_bounds().is_some();
            for &(index, position) in &column.places {
                let layout_stats = &mut source_stats.layouts[index];
                let is_stale = match layout_stats.evidence.get(position) {
                    Some(Some(_)) if is_evident => false,
                    // Some files' nested values may have been measured in the merged type already.
                    Some(Some(evidence)) => {
                        let own = evidence.value_bounds(&column.logical, column.style());
                        own.map(|own| layout_stats.columns[position].value_bounds = own).is_none()
                    }
                    _ => {
                        layout_stats.columns[position].values > 0
                            && !prints_alike(&layout_stats.layout.columns[position].logical, &column.logical)
                    }
                };
                if is_stale {
                    layout_stats.columns[position].value_bounds = ValueBounds::default();
                    targets[index][position] = Some(column.logical.clone());
                }
            }
        }
        let is_stale: Vec<bool> = targets.iter().map(|targets| targets.iter().any(Option::is_some)).collect();
        for (layout_stats, targets) in source_stats.layouts.iter_mut().zip(targets) {
            layout_stats.targets = targets.into();
        }
        (0..source_stats.files.len()).filter(|file| is_stale[source_stats.files[*file].layout_stats]).collect()
    }

    pub fn columns(&self, source_stats: &SourceStats) -> Vec<Column> {
        let rows = source_stats.files.iter().fold(0_u64, |rows, facts| rows.saturating_add(facts.rows));
        self.columns.iter().map(|column| column.finish(source_stats, rows)).collect()
    }
}

/// Each is told once, for the first file that has it.
fn cautions(source_stats: &SourceStats, order: &[usize], files: &[SourceFile]) -> Vec<Error> {
    let (mut told, mut warnings) = (BTreeSet::new(), Vec::new());
    for layout_stats in order.iter().map(|layout_stats| &source_stats.layouts[*layout_stats]) {
        for caution in &layout_stats.layout.cautions {
            let position =
                layout_stats.layout.columns.iter().position(|column| Some(&*column.name) == caution.column());
            let days = position.and_then(|position| layout_stats.columns[position].value_bounds.days);
            if told.len() < MAX_WARNINGS && caution.holds_for(days) && told.insert(caution) {
                warnings.push(caution.warning(&files[layout_stats.first_file].path));
            }
        }
    }
    warnings
}

/// Whether value bounds measured in one type hold for the other.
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
            evidence: None,
        }
    }

    fn gather(&self, source_stats: &SourceStats) -> Option<Evidence> {
        cancel_point();
        let mut all = None::<Evidence>;
        for &(layout_stats, position) in &self.places {
            if let Some(Some(evidence)) = source_stats.layouts[layout_stats].evidence.get(position) {
                all.get_or_insert_default().merge(evidence);
            }
        }
        all
    }

    fn style(&self) -> Style {
        self.evidence.as_ref().map_or(Style::BOTH[0], |(_, decision)| decision.style())
    }

    fn evident_bounds(&self) -> Option<ValueBounds> {
        let (evidence, decision) = self.evidence.as_ref()?;
        evidence.value_bounds(&self.logical, decision.style())
    }

    fn declarations<'b>(&self, source_stats: &'b SourceStats) -> impl Iterator<Item = &'b LayoutColumn> {
        self.places.iter().map(|&(layout_stats, position)| &source_stats.layouts[layout_stats].layout.columns[position])
    }

    /// Gives the warning for types that only text can hold together.
    fn merge_types(&mut self, source_stats: &SourceStats, files: &[SourceFile], case_sensitive: bool) -> Option<Error> {
        let first_files = self.places.iter().map(|&(layout_stats, position)| {
            source_stats.layouts[layout_stats].columns[position].first_file_with_values
        });
        let mut witnesses: Vec<_> = first_files
            .zip(self.declarations(source_stats))
            .filter_map(|(file, declared)| Some((file?, &declared.logical)))
            .collect();
        let decided = self.evidence.as_ref().and_then(|(evidence, decision)| {
            Some((evidence.own_types().iter().map(|own| own.0).min()?, decision.logical.clone()))
        });
        witnesses.extend(decided.iter().map(|(file, logical)| (*file, logical)));
        let folder_types: Vec<_> =
            self.folder_values.iter().filter_map(|folder| Some((folder.first_file, folder.value.typed()?.0))).collect();
        // A folder's name is text to begin with, so it needs no warning to stay text.
        let conflict_is_news = witnesses.iter().any(|(_, logical)| !logical.is_text());
        witnesses.extend(folder_types.iter().map(|(file, logical)| (*file, logical)));

        let mut types: Vec<_> = witnesses.iter().map(|witness| witness.1).collect();
        if types.is_empty() {
            types.extend(self.declarations(source_stats).map(|declared| &declared.logical));
        }
        let widened = widen(&types, case_sensitive).or_else(|| {
            let small = widen_small(&types, case_sensitive).filter(|_| !self.has_large_integer(source_stats));
            self.fits_double = small.is_some();
            small
        });
        let is_conflict = widened.is_none() && conflict_is_news;
        self.logical = widened.filter(|_| !types.is_empty()).unwrap_or(LogicalType::Text);
        is_conflict.then(|| self.conflict(witnesses, files))
    }

    fn has_large_integer(&self, source_stats: &SourceStats) -> bool {
        let mut in_folders = ValueBounds::default();
        for (logical, value) in self.folder_values.iter().filter_map(|folder| folder.value.typed()) {
            in_folders.observe(value, &logical);
        }
        let mut in_files = self.places.iter().zip(self.declarations(source_stats));
        in_folders.has_large_integer
            || in_files.any(|(&(layout_stats, position), declared)| {
                declared.logical.has_wide_integers()
                    && source_stats.layouts[layout_stats].columns[position].value_bounds.has_large_integer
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

    fn finish(&self, source_stats: &SourceStats, rows: u64) -> Column {
        let mut values = self.evidence.as_ref().map_or(0, |(evidence, _)| evidence.values(&self.logical));
        let mut value_bounds = self.evident_bounds().unwrap_or_default();
        for layout_stats in
            self.places.iter().map(|&(layout_stats, position)| &source_stats.layouts[layout_stats].columns[position])
        {
            values = values.saturating_add(layout_stats.values);
            value_bounds = value_bounds.union(layout_stats.value_bounds);
        }
        for folder in &self.folder_values {
            if let Some((_, scalar)) = folder.value.typed() {
                values = values.saturating_add(folder.rows);
                value_bounds.observe(scalar, &self.logical);
            }
        }
        value_bounds.has_large_integer &= !self.fits_double;
        let is_everywhere = self.places.len() == source_stats.layouts.len();
        let detail = Detail {
            nullable: !(is_everywhere && self.declarations(source_stats).all(|declared| declared.required)),
            is_partition: self.is_partition,
            only_in_folders: self.places.is_empty(),
            is_padded_integer: self.places.is_empty()
                && self.logical.is_text()
                && values > 0
                && self.folder_values.iter().all(|folder| folder.value.may_be_integer()),
            fits_double: self.fits_double,
            field_id: self.declarations(source_stats).find_map(|declared| declared.ids.id),
            field_key: self.declarations(source_stats).find_map(|declared| declared.field_key.clone()),
            row_count: rows,
            ..Detail::of(self.logical.clone())
        };
        value_bounds.column(&self.name, values, detail)
    }
}
