//! The statistics of a source while it is measured. Files with the same columns share theirs, so memory does not
//! grow with their number, and a length found in one file spares the others from proving a shorter one.

use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::sync::{Arc, Mutex, PoisonError};

use serde::{Deserialize, Serialize};

use super::Evidence;
use super::caution::Caution;
use super::file_cache::CachedFile;
use crate::control::lock;
use crate::error::Error;
use crate::fault::{Fault, Outcome, ensure, ensure_name_fits};
use crate::model::scalar::{Counter, Scalar};
use crate::model::{Column, DayRange, Detail, Identity, LogicalType, length_class};

/// The most per-file warnings that one call reports.
pub const MAX_WARNINGS: usize = 20;
/// From this share of its type's limit, an integer nearly fills it.
pub const NEARLY_FULL_PERCENT: u128 = 80;
/// What a `LayoutStats` takes beside its columns: codecs, and a copy of its file's path.
const BYTES_PER_LAYOUT: usize = 800;

/// The top-level columns of a file.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct Layout {
    pub columns: Vec<LayoutColumn>,
    /// Paths of the fields whose annotation was not understood.
    pub unknown_annotations: Vec<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub cautions: Vec<Caution>,
    /// Some of its dates or timestamps are in Spark's legacy calendar.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_legacy_calendar: bool,
    /// In a lake table, whose columns these are: the file also holds others.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_dropped_columns: bool,
    /// In a lake table: the file's own layout, if it and the names of its folders give the table's rows without the log.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub plain: Option<Box<Layout>>,
    /// Of a measured file of CSV or JSON.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub text: Option<Box<super::TextLayout>>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LayoutColumn {
    pub name: String,
    pub logical: LogicalType,
    pub required: bool,
    /// The type that it is stored in, for a column of the null type or of one that only its writer's metadata reveals.
    /// A load by position has to match it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub physical: Option<LogicalType>,
    /// Empty outside a lake table.
    #[serde(default, skip_serializing_if = "FieldIds::is_empty")]
    pub ids: FieldIds,
    /// `Detail::field_key`.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field_key: Option<String>,
}

/// The field id of a value, and those of its parts: a struct's fields, a list's element, or a map's key and value.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct FieldIds {
    pub id: Option<i32>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub parts: Vec<FieldIds>,
}

impl FieldIds {
    /// Without any id it is the default, whatever the parts.
    pub fn new(id: Option<i32>, parts: Vec<Self>) -> Self {
        Some(Self { id, parts }).filter(|ids| !ids.is_empty()).unwrap_or_default()
    }

    pub fn is_empty(&self) -> bool {
        self.id.is_none() && self.parts.iter().all(Self::is_empty)
    }
}

impl LayoutColumn {
    pub fn optional(name: String, logical: LogicalType) -> Self {
        Self { name, logical, required: false, physical: None, ids: FieldIds::default(), field_key: None }
    }

    /// What is known of it in `rows` rows before they are read.
    pub fn detail(&self, rows: u64) -> Detail {
        let (nullable, field_id, field_key) = (!self.required, self.ids.id, self.field_key.clone());
        Detail { nullable, field_id, field_key, row_count: rows, ..Detail::of(self.logical.clone()) }
    }

    pub fn identity(&self) -> Identity<'_> {
        Identity { name: &self.name, key: self.field_key.as_deref(), has_id: self.ids.id.is_some() }
    }

    /// A column that gives evidence in place of a type, so that files with the same names share a layout.
    pub fn undecided(name: String) -> Self {
        Self::optional(name, LogicalType::Null)
    }
}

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

/// How far a column's values reach.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct ValueBounds {
    /// Exact for a type that has a `max_length`; otherwise only its length class is.
    pub bytes: u64,
    pub chars: u64,
    pub days: Option<DayRange>,
    /// It may have an integer beyond ±2^53.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_large_integer: bool,
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_infinity: bool,
    /// The bits of the integer type that a value nearly fills, or 0. It means nothing for a nested column.
    #[serde(default)]
    pub nearly_filled_bits: u8,
}

impl ValueBounds {
    pub fn union(self, other: Self) -> Self {
        Self {
            bytes: self.bytes.max(other.bytes),
            chars: self.chars.max(other.chars),
            days: DayRange::union(self.days, other.days),
            has_large_integer: self.has_large_integer | other.has_large_integer,
            has_infinity: self.has_infinity | other.has_infinity,
            nearly_filled_bits: self.nearly_filled_bits.max(other.nearly_filled_bits),
        }
    }

    pub fn covers(self, other: Self) -> bool {
        self.union(other) == self
    }

    /// The column whose `values` reach this far. `detail` has its type and its row count.
    pub fn column(self, name: &str, values: u64, detail: Detail) -> Column {
        let detail = Detail {
            max_length: (values > 0 && detail.logical_type.has_exact_length()).then_some(self.bytes),
            max_chars: (values > 0 && detail.logical_type.is_text()).then_some(self.chars),
            days: self.days.filter(|_| detail.logical_type.has_days()),
            fits_double: (detail.fits_double || detail.logical_type.has_wide_integers()) && !self.has_large_integer,
            has_infinity: self.has_infinity && !detail.logical_type.is_text(),
            null_count: detail.row_count.saturating_sub(values),
            ..detail
        };
        Column::measured(name.to_owned(), self.bytes, detail)
    }

    /// Takes in one value as it prints in the `target` type.
    pub fn observe(&mut self, value: Scalar, target: &LogicalType) {
        let mut printed = Counter::default();
        value.print(target, &mut printed);
        *self = self.union(Self {
            bytes: if target.has_exact_length() { printed.bytes } else { length_class(printed.bytes) },
            chars: if target.is_text() { printed.chars } else { 0 },
            days: value.day().filter(|_| target.has_days()).map(|day| DayRange(day, day)),
            has_large_integer: matches!(value, Scalar::Exact { unscaled, .. } if unscaled.unsigned_abs() > 1 << 53)
                && matches!(target, LogicalType::Int { .. }),
            has_infinity: matches!(value, Scalar::Infinity { .. }),
            nearly_filled_bits: match (value, target) {
                (Scalar::Exact { unscaled, .. }, &LogicalType::Int { bits, signed })
                    if Self::nearly_fills(unscaled, bits - u8::from(signed)) =>
                {
                    bits
                }
                _ => 0,
            },
        });
    }

    /// `bits` leaves out the sign.
    pub(crate) fn nearly_fills(integer: i128, bits: u8) -> bool {
        integer.unsigned_abs().saturating_mul(100) >= NEARLY_FULL_PERCENT << bits
    }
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
    /// Empty, or for each column what it gives in place of totals.
    pub evidence: Vec<Option<Evidence>>,
    pub first_file: usize,
    pub codecs: BTreeSet<String>,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct FileFacts {
    pub layout_stats: usize,
    pub rows: u64,
    is_entered: bool,
}

#[derive(Default)]
pub struct SourceStats {
    pub layouts: Vec<LayoutStats>,
    pub files: Vec<FileFacts>,
    pub codecs: BTreeSet<String>,
    /// By file.
    pub warnings: BTreeMap<usize, Vec<Error>>,
    /// The position in `layouts` of the first entry for each layout.
    by_layout: HashMap<Arc<Layout>, usize>,
    /// Each file has its own entry in `layouts`, as a save needs.
    is_per_file: bool,
    /// How many more bytes `layouts` may take.
    room: usize,
}

impl SourceStats {
    pub fn first_warnings(&self) -> impl Iterator<Item = Error> {
        self.warnings.values().flatten().take(MAX_WARNINGS).cloned()
    }

    /// What the second pass found in a file, where each has its own statistics.
    pub fn widened(&self, file: usize) -> Vec<(usize, LogicalType, ValueBounds)> {
        let layout_stats = &self.layouts[self.files[file].layout_stats];
        let targets = layout_stats.targets.iter().zip(&layout_stats.columns).enumerate();
        targets
            .filter_map(|(position, (target, column))| Some((position, target.clone()?, column.value_bounds)))
            .collect()
    }

    /// Stands in for the second pass over a file, if an earlier one had all its targets.
    pub fn seed_widened(&mut self, file: usize, known: &CachedFile) -> bool {
        let earlier = |(position, target, _): (usize, LogicalType, ValueBounds)| {
            known.stats.widened.iter().find(|found| found.0 == position && found.1 == target)
        };
        let Some(found) = self.widened(file).into_iter().map(earlier).collect::<Option<Vec<_>>>() else { return false };
        for (position, _, value_bounds) in found {
            self.layouts[self.files[file].layout_stats].columns[*position].value_bounds = *value_bounds;
        }
        true
    }

    fn stats_for(&mut self, layout: &Arc<Layout>) -> Outcome<usize> {
        // The statistics, and the file's record that is made of them.
        let own = BYTES_PER_LAYOUT + 2 * size_of::<ColumnTotals>() * layout.columns.len();
        let needed = match self.by_layout.get(layout) {
            Some(first) if !self.is_per_file => return Ok(*first),
            Some(_) => own,
            None => own + layout.columns.iter().map(|c| weight(&c.name, 0, &c.logical)).sum::<Outcome<usize>>()?,
        };
        self.room = self.room.checked_sub(needed).ok_or(Fault::TooMuchToKeep)?;
        let first = *self.by_layout.entry(layout.clone()).or_insert(self.layouts.len());
        let (layout, targets) = match self.layouts.get(first) {
            Some(twin) => (twin.layout.clone(), twin.targets.clone()),
            None => (layout.clone(), layout.columns.iter().map(|column| Some(column.logical.clone())).collect()),
        };
        self.layouts.push(LayoutStats {
            columns: vec![ColumnTotals::default(); targets.len()],
            evidence: Vec::new(),
            layout,
            targets,
            first_file: usize::MAX,
            codecs: BTreeSet::new(),
        });
        Ok(self.layouts.len() - 1)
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
    pub fn new(files: usize, is_per_file: bool, room: usize) -> Self {
        Self {
            source_stats: Mutex::new(SourceStats {
                files: vec![FileFacts::default(); files],
                is_per_file,
                room,
                ..SourceStats::default()
            }),
            is_second_pass: false,
        }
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
        let CachedFile { layout, rows, stats } = known;
        let has_evidence = |column: usize| matches!(stats.evidence.get(column), Some(Some(_)));
        let mut layout = layout.clone();
        if stats.columns.len() != layout.columns.len() || ![0, stats.columns.len()].contains(&stats.evidence.len()) {
            return false;
        }
        for column in (0..stats.evidence.len()).filter(|column| has_evidence(*column)) {
            Arc::make_mut(&mut layout).columns[column].logical = LogicalType::Null;
        }
        let entered = self.enter(file, &layout, *rows, stats.codecs.iter().map(String::as_str));
        if entered.and_then(|_| self.record_evidence(file, stats.evidence.clone())).is_err() {
            return false;
        }
        let columns = stats.columns.iter().enumerate().filter(|(column, _)| !has_evidence(*column));
        let columns: Vec<_> =
            columns.map(|(column, &(values, value_bounds))| ColumnStats { column, values, value_bounds }).collect();
        self.record(file, &columns);
        self.warn(file, stats.warnings.clone());
        true
    }

    pub fn warn(&self, file: usize, mut warnings: Vec<Error>) {
        if warnings.is_empty() || self.is_second_pass {
            return;
        }
        warnings.truncate(MAX_WARNINGS);
        let mut source_stats = lock(&self.source_stats);
        source_stats.warnings.insert(file, warnings);
        if !source_stats.is_per_file && source_stats.warnings.len() > MAX_WARNINGS {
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

    /// Registers a file, and says what to measure in it.
    pub fn enter<'a>(
        &self,
        file: usize,
        layout: &Arc<Layout>,
        rows: u64,
        codecs: impl Iterator<Item = &'a str>,
    ) -> Outcome<Targets> {
        let source_stats = &mut *lock(&self.source_stats);
        if !source_stats.files[file].is_entered {
            source_stats.files[file] =
                FileFacts { layout_stats: source_stats.stats_for(layout)?, rows, is_entered: true };
            let own = &mut source_stats.layouts[source_stats.files[file].layout_stats].codecs;
            for codec in codecs {
                if !own.contains(codec) {
                    own.insert(codec.to_owned());
                    source_stats.codecs.insert(codec.to_owned());
                }
            }
        }
        let layout_stats = &mut source_stats.layouts[source_stats.files[file].layout_stats];
        ensure(
            layout_stats.layout == *layout && source_stats.files[file].rows == rows,
            "it changed while it was being read",
        )?;
        layout_stats.first_file = layout_stats.first_file.min(file);
        Ok(layout_stats.targets.clone())
    }

    /// Statistics to fill for some columns, which start from the bounds known so far, so that a file need not prove less.
    pub fn begin(&self, file: usize, columns: std::ops::Range<usize>) -> Vec<ColumnStats> {
        let source_stats = lock(&self.source_stats);
        let layout_stats = &source_stats.layouts[source_stats.files[file].layout_stats];
        columns
            .map(|column| ColumnStats { column, values: 0, value_bounds: layout_stats.columns[column].value_bounds })
            .collect()
    }

    /// Takes a file's evidence, which is `Some` for each undecided column of the layout that it has entered.
    pub fn record_evidence(&self, file: usize, evidence: Vec<Option<Evidence>>) -> Outcome<()> {
        if self.is_second_pass {
            return Ok(());
        }
        let SourceStats { layouts, files, room, .. } = &mut *lock(&self.source_stats);
        let totals = &mut layouts[files[file].layout_stats].evidence;
        if totals.is_empty() {
            let inside: usize = evidence.iter().flatten().map(Evidence::weight).sum();
            *room = room.checked_sub(size_of_val(&*evidence) + inside).ok_or(Fault::TooMuchToKeep)?;
            *totals = vec![None; evidence.len()];
        }
        for (total, own) in totals.iter_mut().zip(evidence) {
            if let Some(own) = own {
                total.get_or_insert_default().merge(&own.of_file(file));
            }
        }
        Ok(())
    }

    pub fn record(&self, file: usize, stats: &[ColumnStats]) {
        let SourceStats { layouts, files, .. } = &mut *lock(&self.source_stats);
        for column_stats in stats.iter().filter(|column_stats| column_stats.values > 0) {
            let column = &mut layouts[files[file].layout_stats].columns[column_stats.column];
            column.value_bounds = column.value_bounds.union(column_stats.value_bounds);
            if !self.is_second_pass {
                column.values = column.values.saturating_add(column_stats.values);
                column.first_file_with_values =
                    Some(column.first_file_with_values.map_or(file, |first| first.min(file)));
            }
        }
    }
}
