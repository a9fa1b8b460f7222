//! Measures NDJSON and JSON files: the evidence of each column, and the lengths of its values in a type.

mod lines;
mod row;

use std::collections::HashMap;
use std::ops::ControlFlow;
use std::sync::{Arc, Mutex};

use schema_profile_core::control::lock;
use schema_profile_core::error::Result;
use schema_profile_core::model::LogicalType;
use schema_profile_core::stats::{
    ColumnStats, Evidence, Fields, Layout, SharedStats, Targets, TextLayout, ValueBounds, Walk,
};
use schema_profile_core::text::json_lengths::{Named, Shape, prints_alike};
use schema_profile_core::text::values::Style;

use super::chunks::{Chunk, Chunks};
use super::notes::Notes;
use super::{Input, Survey};
pub(super) use lines::{Stop, explain, for_each_object, last_end};
pub(super) use row::Row;

/// A column's name, and the type to measure it in, if any.
type Target = (String, Option<LogicalType>);

/// How far a nested column reaches in the latest type, over the chunks from an offset on.
struct Printed {
    logical: LogicalType,
    value_bounds: ValueBounds,
    from_offset: u64,
}

/// Nested values are as long as they print in their column's type, which is final only at the file's end. Each chunk is
/// measured in the type known so far, and only the chunks before the last change are read again.
pub(super) fn survey(input: &Input) -> Result<Survey> {
    let chunks = Chunks::open(input)?;
    let (compression, shared) = (chunks.compression(), Mutex::new(Fields::default()));
    let work = |(): &mut (), chunk: Chunk| {
        let (mut own, mut walk, mut notes) = (Fields::default(), new_walk(input), Notes::default());
        for_each_object(input, chunk, &mut notes, |scanner, line, offset| {
            (walk.line, walk.offset) = (line, offset);
            Ok(walk.add_row(&mut own, scanner)?)
        })?;
        let targets = take_in(input, &mut lock(&shared), &own)?;
        let is_nested = targets.iter().any(|(_, target)| target.is_some());
        let bounds = if is_nested { measure_chunk(input, chunk, &shapes(&targets))?.0 } else { Vec::new() };
        Ok((notes, targets, bounds, chunk.offset))
    };
    let (mut notes, mut printed) = (Notes::default(), HashMap::<String, Printed>::new());
    chunks.for_each(last_end(input), work, |(later, targets, bounds, offset)| {
        notes.append(later, input.options().max_rejects)?;
        for ((name, logical), value_bounds) in targets.into_iter().zip(bounds) {
            let Some(logical) = logical else { continue };
            let first = || Printed { logical: logical.clone(), value_bounds, from_offset: 0 };
            printed.entry(name).or_insert_with(first).add(logical, value_bounds, offset);
        }
        Ok(ControlFlow::Continue(()))
    })?;
    input.job.note(input.file, notes)?;

    let fields = std::mem::take(&mut *lock(&shared));
    if fields.has_spellings() {
        printed.clear();
    }
    let mut columns: Vec<_> =
        fields.named().into_iter().map(|(name, own)| (name.to_owned(), own.into_owned())).collect();
    finish_lengths(input, &mut columns, printed)?;
    let text = Some(TextLayout { has_mixed_keys: fields.has_spellings(), ..TextLayout::default() });
    Ok(Survey { columns, rows: fields.objects(), compression, warnings: Vec::new(), text })
}

impl Printed {
    fn add(&mut self, logical: LogicalType, value_bounds: ValueBounds, offset: u64) {
        if prints_alike(&self.logical, &logical) {
            self.logical = logical;
        } else if !prints_alike(&logical, &self.logical) {
            *self = Self { logical, value_bounds, from_offset: offset };
        }
        self.value_bounds = self.value_bounds.union(value_bounds);
    }
}

fn new_walk(input: &Input) -> Walk {
    Walk::new(input.job.options.case_sensitive, input.max_record_bytes)
}

fn nested_type(evidence: &Evidence) -> Option<LogicalType> {
    // Day and month are as long either way round.
    evidence.is_nested().then(|| evidence.logical_type(Style::BOTH[0]))
}

/// Adds a chunk's evidence to the file's, and gives the chunk's columns with the types so far of the nested ones.
fn take_in(input: &Input, all: &mut Fields, own: &Fields) -> Result<Vec<Target>> {
    all.merge(own);
    let (mut paths, mut walk) = (all.paths(), new_walk(input));
    paths.sort_unstable();
    for (line, name_bytes) in paths {
        walk.count(name_bytes).map_err(|flaw| explain(input, flaw, "", line))?;
    }
    let target = |name: &str, own: &Evidence| all.get(name).filter(|_| own.is_nested()).and_then(nested_type);
    Ok(own.named().iter().map(|(name, own)| ((*name).to_owned(), target(name, own))).collect())
}

/// Reads the chunks again that were measured in another type than the final one.
fn finish_lengths(
    input: &Input,
    columns: &mut [(String, Evidence)],
    mut printed: HashMap<String, Printed>,
) -> Result<()> {
    let (mut stale, mut known, mut end_offset) = (Vec::new(), Vec::new(), 0);
    for (name, evidence) in &*columns {
        let logical = nested_type(evidence);
        let found = printed.remove(name).filter(|found| logical.iter().any(|it| prints_alike(&found.logical, it)));
        let from_offset = found.as_ref().map_or(u64::MAX, |found| found.from_offset);
        end_offset = end_offset.max(if logical.is_some() { from_offset } else { 0 });
        stale.push((name.clone(), logical.clone().filter(|_| from_offset > 0)));
        known.push(logical.map(|logical| (logical, found.map(|found| found.value_bounds).unwrap_or_default())));
    }
    let mut again = vec![ValueBounds::default(); columns.len()];
    if end_offset > 0 {
        again = measure_before(input, &stale, end_offset)?.0;
    }
    for (((_, evidence), known), again) in columns.iter_mut().zip(known).zip(again) {
        if let Some((logical, value_bounds)) = known {
            evidence.set_printed(logical, value_bounds.union(again));
        }
    }
    Ok(())
}

/// Reads a file again for the columns that print otherwise in the source's types than in its own.
pub(super) fn measure(input: &Input, layout: &Arc<Layout>, targets: &Targets, stats: &SharedStats) -> Result<()> {
    let names = layout.columns.iter().map(|column| column.name.clone());
    let (bounds, rows) = measure_before(input, &Vec::from_iter(names.zip(targets.iter().cloned())), u64::MAX)?;
    stats.enter(input.file, layout, rows, "").map_err(|fault| input.job.explain(fault, input.file, None))?;
    let measured =
        bounds.into_iter().enumerate().map(|(column, value_bounds)| ColumnStats { column, values: rows, value_bounds });
    stats.record(input.file, &Vec::from_iter(measured));
    Ok(())
}

/// How far each column reaches in its target, and the number of rows, in the chunks before `end_offset`.
fn measure_before(input: &Input, targets: &[Target], end_offset: u64) -> Result<(Vec<ValueBounds>, u64)> {
    let (shapes, mut all, mut all_rows) = (shapes(targets), vec![ValueBounds::default(); targets.len()], 0);
    let work = |(): &mut (), chunk: Chunk| {
        (chunk.offset < end_offset).then(|| measure_chunk(input, chunk, &shapes)).transpose()
    };
    Chunks::open(input)?.for_each(last_end(input), work, |measured| {
        let Some((bounds, rows)) = measured else { return Ok(ControlFlow::Break(())) };
        all.iter_mut().zip(bounds).for_each(|(all, own)| *all = all.union(own));
        all_rows += rows;
        Ok(ControlFlow::Continue(()))
    })?;
    Ok((all, all_rows))
}

fn shapes(targets: &[Target]) -> Named<Option<Shape>> {
    Named::new(targets.iter().map(|(name, target)| (name.clone(), target.as_ref().map(Shape::new))).collect())
}

fn measure_chunk(input: &Input, chunk: Chunk, shapes: &Named<Option<Shape>>) -> Result<(Vec<ValueBounds>, u64)> {
    let (mut bounds, mut rows) = (vec![ValueBounds::default(); shapes.entries.len()], 0);
    for_each_object(input, chunk, &mut Notes::default(), |scanner, _, _| {
        let mut next = 0;
        rows += 1;
        Ok(scanner.members(|scanner, key| {
            let found = shapes.position(&key.text(), &mut next);
            match found.and_then(|column| Some((column, shapes.entries[column].1.as_ref()?))) {
                Some((column, shape)) => shape.observe(scanner, &mut bounds[column]),
                None => scanner.value().map(drop),
            }
        })?)
    })?;
    Ok((bounds, rows))
}
