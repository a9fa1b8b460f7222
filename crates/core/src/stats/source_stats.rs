//! The statistics of a source while it is measured. Files with the same columns share theirs, so memory does not
//! grow with their number, and a length found in one file spares the others from proving a shorter one.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use super::figures::FiguresByFile;
use super::{CachedFile, ColumnFigures, Evidence, Figures, Layout, ValueBounds};
use crate::control::lock;
use crate::error::Error;
use crate::fault::{Fault, Outcome, ensure, ensure_name_fits};
use crate::model::LogicalType;

/// The most per-file warnings that one call reports.
pub const MAX_WARNINGS: usize = 20;
/// About what a file's record or a `LayoutStats` takes beside its columns.
const BYTES_PER_ENTRY: usize = 500;
/// About what a column takes in `Figures`.
const PACKED_COLUMN_BYTES: usize = 8;

/// About how many bytes it takes to merge a column and to tell its changes, each under its whole path.
fn weight(name: &str, above: usize, logical: &LogicalType) -> Outcome<usize> {
    ensure_name_fits(name.len())?;
    let path = above + name.len();
    let inside = match logical {
        LogicalType::List(element) => weight("", path, element)?,
        LogicalType::Map(key, value) => weight("", path, key)? + weight("", path, value)?,
        LogicalType::Struct(fields) => {
            fields.iter().map(|field| weight(&field.name, path, &field.logical)).sum::<Outcome<_>>()?
        }
        _ => 0,
    };
    Ok(300 + 4 * path + inside)
}

#[derive(Clone, Debug, Default)]
pub struct ColumnTotals {
    pub values: u64,
    pub value_bounds: ValueBounds,
    pub first_file_with_values: Option<usize>,
}

/// For each column of a layout, the type to measure it in; `None` where it is not to be read.
pub type Targets = Arc<[Option<LogicalType>]>;

pub struct LayoutStats {
    pub layout: Arc<Layout>,
    pub targets: Targets,
    pub columns: Vec<ColumnTotals>,
    /// Empty, or for each column what it gives in place of totals. Where files are kept, it is that of one file.
    pub evidence: Vec<Option<Evidence>>,
    pub first_file: usize,
}

#[derive(Clone, Debug, Default)]
pub struct FileFacts {
    pub layout_stats: usize,
    pub rows: u64,
    /// With commas between them. `None` until the file has been entered.
    pub codecs: Option<Arc<str>>,
}

#[derive(Default)]
pub struct SourceStats {
    pub layouts: Vec<LayoutStats>,
    pub files: Vec<FileFacts>,
    /// By file.
    pub warnings: BTreeMap<usize, Vec<Error>>,
    /// Each different `FileFacts::codecs`.
    codecs: BTreeSet<Arc<str>>,
    /// The position in `layouts` of the first entry for each layout.
    by_layout: HashMap<Arc<Layout>, usize>,
    /// Each file also has figures of its own, as a save needs.
    keeps_files: bool,
    /// Those of the first pass, and of the second.
    figures: [FiguresByFile; 2],
    /// How many more bytes all this may take.
    room: usize,
}

impl SourceStats {
    pub fn first_warnings(&self) -> impl Iterator<Item = Error> {
        self.warnings.values().flatten().take(MAX_WARNINGS).cloned()
    }

    /// In alphabetical order.
    pub fn codecs(&self) -> Vec<String> {
        let names = BTreeSet::from_iter(self.codecs.iter().flat_map(|list| list.split_terminator(',')));
        names.into_iter().map(str::to_owned).collect()
    }

    pub fn layout_stats(&self, file: usize) -> &LayoutStats {
        &self.layouts[self.files[file].layout_stats]
    }

    /// What the first pass found in a file. Unless files are kept, the first of a layout stands for all that have it.
    pub fn figures(&self, file: usize) -> Figures {
        let (own, shared) = (self.figures[0].get(file), self.layout_stats(file));
        if own != Figures::default() {
            return own;
        }
        let is_shown = !self.keeps_files && shared.first_file == file;
        let shown =
            |totals: &ColumnTotals| if is_shown { (totals.values, totals.value_bounds) } else { Default::default() };
        shared.columns.iter().map(shown).collect()
    }

    /// What the second pass found in a file that is kept.
    pub fn widened(&self, file: usize) -> Vec<(usize, LogicalType, ValueBounds)> {
        let LayoutStats { targets, evidence, .. } = self.layout_stats(file);
        if targets.iter().all(Option::is_none) {
            return Vec::new();
        }
        let (first, second) = (self.figures(file), self.figures[1].get(file));
        let passes = first.iter().zip(second.iter().chain(std::iter::repeat(ColumnFigures::default())));
        let found = targets.iter().zip(passes).enumerate().map(|(position, (target, ((values, _), (_, bounds))))| {
            let has_values = values > 0 || matches!(evidence.get(position), Some(Some(_)));
            Some((position, target.clone().filter(|_| has_values)?, bounds))
        });
        found.flatten().collect()
    }

    /// Stands in for the second pass over a file, if an earlier one had all its targets.
    pub fn seed_widened(&mut self, file: usize, known: &CachedFile) -> bool {
        let earlier = |(column, target, _): (usize, LogicalType, ValueBounds)| {
            let (.., value_bounds) =
                known.stats.details.widened.iter().find(|found| found.0 == column && found.1 == target)?;
            Some(ColumnStats { column, values: 1, value_bounds: *value_bounds })
        };
        let Some(found) = self.widened(file).into_iter().map(earlier).collect::<Option<Vec<_>>>() else { return false };
        self.record(file, &found, true);
        true
    }

    fn spend(&mut self, bytes: usize) -> Outcome<()> {
        self.room = self.room.checked_sub(bytes).ok_or(Fault::TooMuchToKeep)?;
        Ok(())
    }

    fn enter(
        &mut self,
        file: usize,
        layout: &Arc<Layout>,
        rows: u64,
        codecs: &str,
        is_apart: bool,
    ) -> Outcome<Targets> {
        if self.files[file].codecs.is_none() {
            if self.keeps_files {
                self.spend(BYTES_PER_ENTRY + PACKED_COLUMN_BYTES * layout.columns.len())?;
            }
            if !self.codecs.contains(codecs) {
                self.codecs.insert(codecs.into());
            }
            let (layout_stats, codecs) = (self.stats_for(layout, is_apart)?, self.codecs.get(codecs).cloned());
            self.files[file] = FileFacts { layout_stats, rows, codecs };
        }
        let layout_stats = &mut self.layouts[self.files[file].layout_stats];
        ensure(layout_stats.layout == *layout && self.files[file].rows == rows, "it changed while it was being read")?;
        layout_stats.first_file = layout_stats.first_file.min(file);
        Ok(layout_stats.targets.clone())
    }

    fn stats_for(&mut self, layout: &Arc<Layout>, is_apart: bool) -> Outcome<usize> {
        // Most files have the very layout of the newest entry, which spares hashing it.
        if !is_apart && self.layouts.last().is_some_and(|newest| newest.layout == *layout) {
            return Ok(self.layouts.len() - 1);
        }
        let own = BYTES_PER_ENTRY + 2 * size_of::<ColumnTotals>() * layout.columns.len();
        self.spend(match self.by_layout.get(layout) {
            Some(first) if !is_apart => return Ok(*first),
            Some(_) => own,
            None => own + layout.columns.iter().map(|c| weight(&c.name, 0, &c.logical)).sum::<Outcome<usize>>()?,
        })?;
        let first = *self.by_layout.entry(layout.clone()).or_insert(self.layouts.len());
        let (layout, targets) = match self.layouts.get(first) {
            Some(twin) => (twin.layout.clone(), twin.targets.clone()),
            None => (layout.clone(), layout.columns.iter().map(|column| Some(column.logical.clone())).collect()),
        };
        let columns = vec![ColumnTotals::default(); targets.len()];
        self.layouts.push(LayoutStats { columns, evidence: Vec::new(), layout, targets, first_file: usize::MAX });
        Ok(self.layouts.len() - 1)
    }

    fn record(&mut self, file: usize, stats: &[ColumnStats], is_second_pass: bool) {
        self.add_to_totals(file, stats, is_second_pass);
        if self.keeps_files {
            let width = self.layout_stats(file).columns.len();
            let own = self.figures[usize::from(is_second_pass)].edit(file, width);
            for found in stats.iter().filter(|found| found.values > 0) {
                let (values, value_bounds) = own[found.column];
                own[found.column] = (values.saturating_add(found.values), value_bounds.union(found.value_bounds));
            }
        }
    }

    fn add_to_totals(&mut self, file: usize, stats: &[ColumnStats], is_second_pass: bool) {
        for found in stats.iter().filter(|found| found.values > 0) {
            let column = &mut self.layouts[self.files[file].layout_stats].columns[found.column];
            column.value_bounds = column.value_bounds.union(found.value_bounds);
            if !is_second_pass {
                column.values = column.values.saturating_add(found.values);
                column.first_file_with_values =
                    Some(column.first_file_with_values.map_or(file, |first| first.min(file)));
            }
        }
    }

    fn add_evidence(&mut self, file: usize, evidence: Vec<Option<Evidence>>) -> Outcome<()> {
        if self.layout_stats(file).evidence.is_empty() {
            self.spend(size_of_val(&*evidence) + evidence.iter().flatten().map(Evidence::weight).sum::<usize>())?;
            self.layouts[self.files[file].layout_stats].evidence = vec![None; evidence.len()];
        }
        for (total, own) in self.layouts[self.files[file].layout_stats].evidence.iter_mut().zip(evidence) {
            if let Some(own) = own {
                total.get_or_insert_default().merge(&own.of_file(file));
            }
        }
        Ok(())
    }
}

/// What one read of a column found.
pub struct ColumnStats {
    pub column: usize,
    pub values: u64,
    pub value_bounds: ValueBounds,
}

/// `SourceStats` behind a lock, while threads write to them.
pub struct SharedStats {
    source_stats: Mutex<SourceStats>,
    is_second_pass: bool,
}

impl SharedStats {
    pub fn new(files: usize, keeps_files: bool, room: usize) -> Self {
        let files = vec![FileFacts::default(); files];
        let source_stats = SourceStats { files, keeps_files, room, ..SourceStats::default() };
        Self { source_stats: Mutex::new(source_stats), is_second_pass: false }
    }

    /// For reading files again in other types. Only their value bounds are taken.
    pub fn reopen(source_stats: SourceStats) -> Self {
        Self { source_stats: Mutex::new(source_stats), is_second_pass: true }
    }

    pub fn close(self) -> SourceStats {
        self.source_stats.into_inner().unwrap_or_else(PoisonError::into_inner)
    }

    /// Stands in for the first pass over a file. False for statistics that do not suit their layout.
    pub fn seed(&self, file: usize, known: &CachedFile) -> bool {
        let (CachedFile { layout, rows, stats }, details) = (known, &known.stats.details);
        let has_evidence = |column: usize| matches!(details.evidence.get(column), Some(Some(_)));
        let columns = stats.columns.iter().enumerate();
        let mut columns: Vec<_> =
            columns.map(|(column, (values, value_bounds))| ColumnStats { column, values, value_bounds }).collect();
        if columns.len() != layout.columns.len() || ![0, columns.len()].contains(&details.evidence.len()) {
            return false;
        }
        let mut layout = layout.clone();
        for found in columns.extract_if(.., |found| has_evidence(found.column)) {
            Arc::make_mut(&mut layout).columns[found.column].logical = LogicalType::Null;
        }
        if self.enter_with_evidence(file, &layout, *rows, &details.codecs, details.evidence.clone()).is_err() {
            return false;
        }
        self.warn(file, details.warnings.clone());
        let mut source_stats = lock(&self.source_stats);
        source_stats.add_to_totals(file, &columns, false);
        source_stats.figures[0].set(file, stats.columns.clone());
        true
    }

    pub fn warn(&self, file: usize, mut warnings: Vec<Error>) {
        if warnings.is_empty() || self.is_second_pass {
            return;
        }
        warnings.truncate(MAX_WARNINGS);
        let mut source_stats = lock(&self.source_stats);
        source_stats.warnings.insert(file, warnings);
        if !source_stats.keeps_files && source_stats.warnings.len() > MAX_WARNINGS {
            source_stats.warnings.pop_last();
        }
    }

    /// What `enter` will say, for a reader that knows its row count only at the end.
    pub fn targets(&self, file: usize, layout: &Layout) -> Targets {
        let SourceStats { layouts, files, .. } = &*lock(&self.source_stats);
        match layouts.get(files[file].layout_stats).filter(|known| self.is_second_pass && *known.layout == *layout) {
            Some(known) => known.targets.clone(),
            None => layout.columns.iter().map(|column| Some(column.logical.clone())).collect(),
        }
    }

    /// In the second pass, a file's columns and the types to measure them in.
    pub fn retargeted(&self, file: usize) -> Option<(Arc<Layout>, Targets)> {
        let SourceStats { layouts, files, .. } = &*lock(&self.source_stats);
        let known = layouts.get(files[file].layout_stats).filter(|_| self.is_second_pass)?;
        Some((known.layout.clone(), known.targets.clone()))
    }

    /// Registers a file, and says what to measure in it. `codecs` has commas between their names.
    pub fn enter(&self, file: usize, layout: &Arc<Layout>, rows: u64, codecs: &str) -> Outcome<Targets> {
        lock(&self.source_stats).enter(file, layout, rows, codecs, false)
    }

    /// Registers a file with its evidence, which is `Some` for each undecided column of its layout.
    pub fn enter_with_evidence(
        &self,
        file: usize,
        layout: &Arc<Layout>,
        rows: u64,
        codecs: &str,
        evidence: Vec<Option<Evidence>>,
    ) -> Outcome<()> {
        let mut source_stats = lock(&self.source_stats);
        let is_apart = source_stats.keeps_files && !evidence.is_empty();
        source_stats.enter(file, layout, rows, codecs, is_apart)?;
        if self.is_second_pass { Ok(()) } else { source_stats.add_evidence(file, evidence) }
    }

    /// Statistics to fill for some columns, which start from the bounds known so far, so that a file need not prove less.
    pub fn begin(&self, file: usize, columns: std::ops::Range<usize>) -> Vec<ColumnStats> {
        let SourceStats { layouts, files, keeps_files, figures, .. } = &mut *lock(&self.source_stats);
        let totals = &layouts[files[file].layout_stats].columns;
        let own = keeps_files.then(|| &*figures[usize::from(self.is_second_pass)].edit(file, totals.len()));
        let known = |column: usize| own.map_or(totals[column].value_bounds, |own| own[column].1);
        columns.map(|column| ColumnStats { column, values: 0, value_bounds: known(column) }).collect()
    }

    pub fn record(&self, file: usize, stats: &[ColumnStats]) {
        lock(&self.source_stats).record(file, stats, self.is_second_pass);
    }
}
