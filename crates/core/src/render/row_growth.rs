//! Keeps a table that is being altered within the target's row limits.
//!
//! A table at some version has spilled at least the columns that `CREATE TABLE` spills at that version. One that came
//! there step by step may have spilled more.

use std::collections::HashSet;

use super::edits::{Edit, Origin};
use super::plan::TargetColumn;
use super::requirement::{TypeRequirement, Width};
use super::row_size::{Slot, is_unbounded, make_room, row_size, size_of, spill, spilled, spills};
use super::types::Mapper;
use crate::dialect::{Dialect, Retype, RowLimit};
use crate::error::Error;

/// `planned` is the new version's columns, before any has spilled.
pub(super) fn fit_edits(
    edits: &mut [Edit],
    origin: Origin,
    planned: &[TargetColumn],
    dialect: &Dialect,
) -> Option<Error> {
    for edit in edits.iter_mut() {
        edit.makes_room =
            edit.wanted.as_ref().is_some_and(|column| edit.retype.is_some() && is_unbounded(column, dialect))
                && had(edit).is_some_and(|column| spilled(column, dialect).is_some());
    }
    let mut doubtful = Vec::new();
    if let Origin::Version(_) = origin {
        doubtful = perhaps_spilled(edits, dialect);
        note_earlier_spills(edits, dialect);
        let spilling: HashSet<_> = spills(planned, dialect).0.iter().map(|&position| planned[position].index).collect();
        let must_spill = |edit: &&mut Edit| edit.wanted.as_ref().is_some_and(|column| spilling.contains(&column.index));
        edits.iter_mut().filter(must_spill).for_each(|edit| spill_edit(edit, dialect));
    }
    // A bounded type might narrow these.
    for &position in &doubtful {
        if edits[position].retype.is_some() {
            spill_edit(&mut edits[position], dialect);
        }
    }
    let mut warning = None;
    if edits.iter().any(|edit| edit.before.is_none() || edit.retype.is_some()) {
        let chosen;
        (chosen, warning) = make_room(edits.iter().map(|edit| slot(edit, dialect)).collect(), dialect);
        chosen.into_iter().for_each(|position| spill_edit(&mut edits[position], dialect));
    }
    // The rest need no statement, but one that restates them for another reason must not narrow them either.
    doubtful.into_iter().for_each(|position| _ = spill_outcome(&mut edits[position], dialect));
    warning
}

fn note_earlier_spills(edits: &mut [Edit], dialect: &Dialect) {
    let mut present: Vec<_> =
        edits.iter_mut().filter(|edit| edit.before.as_ref().is_some_and(|before| !before.is_uncertain)).collect();
    present.sort_by_key(|edit| had(edit).map(|column| column.index));
    for position in spills(present.iter().filter_map(|edit| had(edit)), dialect).0 {
        let edit = &mut *present[position];
        edit.before.iter_mut().for_each(|before| _ = spill(&mut before.target, dialect));
        spill_outcome(edit, dialect);
        if had(edit).map(|column| &column.sql_type) == edit.wanted.as_ref().map(|column| &column.sql_type) {
            edit.retype = None;
        }
    }
}

/// A column spills only after all the wider ones. So it never has, if the row fits with those cut to its size.
fn perhaps_spilled(edits: &[Edit], dialect: &Dialect) -> Vec<usize> {
    let mut positions = Vec::new();
    for limit in dialect.create.row_limits {
        let peaks: Vec<_> = edits.iter().filter_map(had).map(|column| peak(column, limit, dialect)).collect();
        let mut sizes: Vec<_> = peaks.iter().map(|peak| peak.0).collect();
        sizes.sort_unstable();
        let fits =
            |&size: &u64| row_size(peaks.iter().map(|other| other.0.min(size).max(other.1)), limit) <= limit.bytes;
        let Some(&crowded_from) = sizes.get(sizes.partition_point(fits)) else { continue };
        let was_crowded = |&(size, spilled_size): &(u64, u64)| size > spilled_size && size >= crowded_from;
        // The table's own columns come first among the edits.
        positions.extend(peaks.iter().enumerate().filter(|(_, peak)| was_crowded(peak)).map(|(position, _)| position));
    }
    positions
}

/// The most room that a column has taken at any width up to its own, and what it takes when unbounded.
fn peak(column: &TargetColumn, limit: &RowLimit, dialect: &Dialect) -> (u64, u64) {
    let own = size_of(&column.sql_type, limit);
    if column.is_overridden {
        return (own, own);
    }
    let at =
        |width| size_of(&Mapper::new(dialect).map(&TypeRequirement { width, ..column.requirement.clone() }).sql, limit);
    let narrower =
        (4..16).map(|power| Width::Bytes(1 << power)).filter(|width| width.union(column.requirement.width) != *width);
    (narrower.map(at).fold(own, u64::max), at(Width::Unbounded))
}

fn had(edit: &Edit) -> Option<&TargetColumn> {
    edit.before.as_ref().map(|before| &before.target)
}

/// Drops come last, so a column that is leaving still takes room. One that may be gone cannot be altered.
fn slot(edit: &Edit, dialect: &Dialect) -> Slot {
    let alterable = edit.wanted.as_ref().or(edit
        .before
        .as_ref()
        .filter(|before| !before.is_uncertain)
        .map(|before| &before.target));
    Slot {
        types: had(edit)
            .filter(|_| !edit.makes_room)
            .into_iter()
            .chain(&edit.wanted)
            .chain(alterable)
            .map(|column| column.sql_type.clone())
            .collect(),
        spill: alterable.and_then(|column| spilled(column, dialect)).map(|column| column.sql_type),
    }
}

fn spill_outcome(edit: &mut Edit, dialect: &Dialect) -> bool {
    match (&mut edit.wanted, &mut edit.before) {
        (Some(column), _) => spill(column, dialect),
        (None, gone) => gone.as_mut().is_some_and(|gone| spill(&mut gone.target, dialect)),
    }
}

fn spill_edit(edit: &mut Edit, dialect: &Dialect) {
    if spill_outcome(edit, dialect)
        && let Some(before) = had(edit)
    {
        let is_text = edit.wanted.as_ref().unwrap_or(before).sql_type == dialect.types.text.widest;
        if matches!(edit.retype, None | Some(Retype::TextLength | Retype::BinaryLength)) {
            edit.retype = Some(if is_text { Retype::TextToWidest } else { Retype::BinaryToWidest });
        }
        edit.makes_room = true;
    }
}
