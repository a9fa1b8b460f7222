//! When a list of columns is a new version, and when it is only what a writer has got to so far.

use std::collections::HashSet;

use super::{Change, diff};
use crate::model::{Column, grow, pair_columns, widest};

/// ELTMaestro sends no "finished" call, but always writes this column last.
const END_MARK: &str = "eltm_txid";

/// A version carries what it needs of its past, so that older ones can be pruned.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Version {
    /// From 1; 0 before there is any.
    pub number: i32,
    pub columns: Vec<Column>,
    /// Every column since the baseline, at its widest.
    pub bounds: Vec<Column>,
    /// The last definition of each column that has left since the baseline.
    pub departed: Vec<Column>,
}

/// Where a list of columns leads: to a new version, or to the same one with fresher details.
pub struct Step {
    pub version: Version,
    pub changes: Vec<Change>,
}

/// What is known about the write that left the live rows.
#[derive(Default)]
pub struct Rewrite {
    /// ELTMaestro has cleared the columns, and has not been seen to finish.
    pub is_open: bool,
    /// It cut off a writer that was still connected, and may only be passing the point where that one stood.
    pub is_racing: bool,
    pub has_gaps: bool,
    /// The list that the rewrite before it left without its end mark.
    pub previous_attempt: Vec<Column>,
}

fn is_end_mark(column: &Column) -> bool {
    Version::is_end_mark(&column.name)
}

fn agree(old: &[Column], new: &[Column]) -> bool {
    fn known_and_equal<T: PartialEq>(a: Option<T>, b: Option<T>) -> bool {
        a.zip(b).is_none_or(|(a, b)| a == b)
    }
    fn shape(column: &Column) -> Option<impl PartialEq> {
        column.detail.as_ref().map(|detail| (&detail.logical_type, detail.nullable, detail.declared_length))
    }
    fn room(column: &Column) -> Option<impl PartialEq> {
        column.declaration().map(|it| (it.dimensions, it.has_mixed_dimensions, it.is_any_number, it.printed_length))
    }
    let same = |(a, b): (&Column, &Column)| {
        (&a.name, &a.data_type) == (&b.name, &b.data_type)
            && known_and_equal(a.length, b.length)
            && known_and_equal(a.scale, b.scale)
            && known_and_equal(shape(a), shape(b))
            && known_and_equal(room(a), room(b))
    };
    old.len() == new.len() && old.iter().zip(new).all(same)
}

impl Version {
    pub fn is_end_mark(name: &str) -> bool {
        name.eq_ignore_ascii_case(END_MARK)
    }

    pub fn is_same_as(&self, columns: &[Column]) -> bool {
        // In a lake table, another column may have taken the name, the type and the place of one.
        let are_same_fields = || {
            columns.iter().all(|column| column.field_key().is_none())
                || pair_columns(&self.columns, columns).into_iter().eq((0..columns.len()).map(Some))
        };
        self.number > 0 && agree(&self.columns, columns) && are_same_fields()
    }

    /// Whether the live rows that follow this version are a writer's unfinished work.
    pub fn is_unfinished(&self, live: &[Column], rewrite: &Rewrite) -> bool {
        if self.is_same_as(live) {
            return false;
        }
        let mut names = HashSet::new();
        let (expects_mark, has_mark) = (self.columns.last().is_some_and(is_end_mark), live.iter().any(is_end_mark));
        live.is_empty()
            || !live.iter().all(|column| names.insert(&column.name))
            // A second run has cleared what the first had added so far.
            || (rewrite.is_open && rewrite.has_gaps && (expects_mark || has_mark))
            || (expects_mark && !has_mark && (rewrite.is_racing || !agree(&rewrite.previous_attempt, live)))
    }

    /// The version that `columns` make of this one. With `reset`, nothing before them bounds anything.
    pub fn step(&self, columns: &[Column], reset: bool) -> Step {
        let is_same = self.is_same_as(columns);
        // What was last known of an unchanged row is kept, for comparing with the next measurement.
        let mut kept = columns.to_vec();
        for (column, before) in kept.iter_mut().zip(pair_columns(&self.columns, columns)) {
            if let Some(before) = before
                .map(|index| &self.columns[index])
                .filter(|before| column.detail.is_none() && before.same_row(column))
            {
                column.detail = before.detail.clone();
            }
        }
        let bounds = widest(if reset { &[] } else { &self.bounds }, columns);
        let departed = if reset { Vec::new() } else { self.departed_from(columns, &bounds) };
        let version = Self { number: self.number + i32::from(!is_same), bounds, departed, columns: kept };
        let changes = if is_same || self.number == 0 {
            Vec::new()
        } else {
            diff(&self.columns, columns, &self.departed, &[]).unwrap_or_default()
        };
        Step { version, changes }
    }

    /// The columns so far that `columns` lack. One whose name they have taken is called as in the new `bounds`.
    fn departed_from(&self, columns: &[Column], bounds: &[Column]) -> Vec<Column> {
        let earlier = [&self.departed[..], &self.columns].concat();
        let present: HashSet<_> = pair_columns(&earlier, columns).into_iter().flatten().collect();
        let places = pair_columns(&self.bounds, &earlier);
        let named = |(index, mut column): (usize, Column)| {
            let bound = places[index].map(|place| &bounds[place]);
            if let Some(bound) = bound.filter(|bound| column.identity().is_renamed_to(bound.identity())) {
                column.name = bound.name.clone();
            }
            column
        };
        earlier.into_iter().enumerate().filter(|(index, _)| !present.contains(index)).map(named).collect()
    }

    /// Whether this is what ELTMaestro's very first run left when it died, which shows only when the next one finishes.
    pub fn was_cut_short_of(&self, live: &[Column], rewrite: &Rewrite) -> bool {
        let is_start = |(first, later): (&Column, &Column)| {
            (&first.name, &first.data_type, first.scale) == (&later.name, &later.data_type, later.scale)
                && first.length <= later.length
        };
        self.number == 1
            && agree(&self.columns, &rewrite.previous_attempt)
            && self.columns.len() < live.len()
            && live.last().is_some_and(is_end_mark)
            && self.columns.iter().zip(live).all(is_start)
    }

    /// This version as it would be, had its files given the columns `remeasured`. With `is_whole`, those are of all
    /// its files; otherwise a column that they lack may be another file's.
    pub fn corrected(&self, remeasured: &[Column], is_whole: bool) -> Self {
        let mut columns = grow(&self.bounds, remeasured);
        if !is_whole {
            let pairs = self.columns.iter().zip(pair_columns(&columns, &self.columns));
            let correct = |(old, new): (&Column, Option<usize>)| Column {
                name: old.name.clone(),
                ..new.map_or(old, |index| &columns[index]).clone()
            };
            columns = pairs.map(correct).collect();
        }
        Self { bounds: widest(&self.bounds, &columns), columns, ..self.clone() }
    }
}
