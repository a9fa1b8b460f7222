//! The page walk for a flat column: it reads only the pages that could raise the column's bounds.

use std::ops::Range;

use parquet::file::metadata::{ColumnChunkMetaData, RowGroupMetaData};
use schema_profile_core::fault::{Fault, Outcome, ensure};
use schema_profile_core::model::LogicalType;
use schema_profile_core::stats::ValueBounds;

use super::NO_FAST_PATH;
use super::file::ParquetFile;
use super::header::{encoding, is_dictionary_encoding, page_kind};
use super::leaf::{Leaf, Physical};
use super::pages::{Context, Pages, Sections};
use super::probe::{Doubles, Lengths, Printed, Probe};
use super::values::{Dictionary, MISSING_ENTRY, indices};

/// The values between two checks for a cancel.
const BATCH: usize = 16 << 10;

/// Raises `value_bounds` to the chunk's values, and counts those that are not null.
pub fn measure(
    context: &Context,
    group: &RowGroupMetaData,
    leaf: usize,
    target: &LogicalType,
    value_bounds: &mut ValueBounds,
) -> Outcome<u64> {
    let (chunk, leaf) = (&group.columns()[leaf], &context.file.schema.leaves[leaf]);
    let known_count = known_count(context.file, chunk, leaf);
    if known_count == Some(0) {
        return Ok(0);
    }
    let walk = Walk { context, chunk, leaf, known_count };
    if leaf.physical == Physical::Bytes && leaf.meaning.logical.has_exact_length() {
        return walk.run(Some(&Lengths { counts_chars: target.is_text() }), value_bounds);
    }
    if (&leaf.meaning.logical, target) == (&LogicalType::Double, &LogicalType::Double) {
        return walk.run(Some(&Doubles), value_bounds);
    }

    let probe = Printed { leaf, target };
    let mut from_footer = ValueBounds::default();
    if let Some(bytes) = probe.only_length() {
        from_footer.bytes = bytes;
    } else if let Some(bounds) = context.file.bounds(chunk, leaf).filter(|_| probe.follows_order()) {
        bounds.into_iter().try_for_each(|bound| probe.observe(bound, &mut from_footer))?;
    } else if leaf.physical == Physical::Boolean {
        return Err(NO_FAST_PATH);
    } else {
        return walk.run(Some(&probe), value_bounds);
    }
    let count = walk.run(None::<&Printed>, value_bounds)?;
    if count > 0 {
        *value_bounds = value_bounds.union(from_footer);
    }
    Ok(count)
}

/// What the lengths of a nested column do not tell about its leaves: large integers, infinities and Julian days.
pub fn survey(context: &Context, group: &RowGroupMetaData, leaves: Range<usize>) -> Outcome<ValueBounds> {
    let mut found = ValueBounds::default();
    for (chunk, leaf) in group.columns()[leaves.clone()].iter().zip(&context.file.schema.leaves[leaves]) {
        if !(leaf.meaning.logical.has_wide_integers() || leaf.meaning.may_be_infinite || leaf.is_julian_timestamp()) {
            continue;
        }
        let probe = Printed { leaf, target: &leaf.meaning.logical };
        match context.file.bounds(chunk, leaf) {
            Some(bounds) => bounds.into_iter().try_for_each(|bound| probe.observe(bound, &mut found))?,
            None => _ = Walk { context, chunk, leaf, known_count: None }.run(Some(&probe), &mut found)?,
        }
    }
    Ok(ValueBounds { bytes: 0, ..found })
}

/// Whether `measure` is likely to read the chunk.
pub fn needs_pages(file: &ParquetFile, group: &RowGroupMetaData, leaf: usize, target: &LogicalType) -> bool {
    let (chunk, leaf) = (&group.columns()[leaf], &file.schema.leaves[leaf]);
    let probe = Printed { leaf, target };
    let is_final = || probe.only_length().is_some() || (probe.follows_order() && file.bounds(chunk, leaf).is_some());
    known_count(file, chunk, leaf).is_none_or(|count| count > 0 && !is_final())
}

/// The values that are not null, where the footer tells.
fn known_count(file: &ParquetFile, chunk: &ColumnChunkMetaData, leaf: &Leaf) -> Option<u64> {
    let rows = chunk.num_values() as u64;
    match leaf.max_definition {
        _ if leaf.meaning.logical == LogicalType::Null => Some(0),
        0 => Some(rows),
        _ => rows.checked_sub(file.statistics(chunk)?.null_count_opt()?),
    }
}

struct Walk<'a> {
    context: &'a Context<'a>,
    chunk: &'a ColumnChunkMetaData,
    leaf: &'a Leaf,
    known_count: Option<u64>,
}

impl Walk<'_> {
    /// Raises `value_bounds` by `probe`, if there is one, and counts the values that are not null.
    fn run(&self, probe: Option<&impl Probe>, value_bounds: &mut ValueBounds) -> Outcome<u64> {
        let open_probe = |value_bounds: &ValueBounds| probe.filter(|probe| !probe.is_final(value_bounds));
        if let (Some(count), None) = (self.known_count, open_probe(value_bounds)) {
            return Ok(count);
        }
        let mut pages = Pages::new(self.context, self.chunk);
        let mut page = self.context.memory.buffer();
        let mut dictionary = Dictionary::empty(self.context.memory, self.leaf);
        // The bounds if every entry were in use. Writers keep unused entries, so only a row can confirm them.
        let mut promised = None;
        let only_dictionary_pages = self.context.file.has_only_dictionary_pages(self.chunk);
        let mut count = 0;
        pages.loads_plain_pages = !only_dictionary_pages && probe.is_some_and(Probe::needs_all);

        while let Some(header) = pages.next_header()? {
            if let (page_kind::DICTIONARY, Some(probe)) = (header.kind, open_probe(value_bounds)) {
                dictionary.load(&mut pages, &header)?;
                let reach = promised.insert(*value_bounds);
                self.observe_plain(probe, &dictionary.page, dictionary.entries, reach)?;
                if !value_bounds.covers(*reach) {
                    dictionary.index()?;
                }
            }
            let is_proven = |value_bounds: &ValueBounds| promised.is_some_and(|promised| value_bounds.covers(promised));
            let by_dictionary = is_dictionary_encoding(header.encoding);
            let needed = open_probe(value_bounds).filter(|_| !(by_dictionary && is_proven(value_bounds)));
            if header.is_data() && (needed.is_some() || self.known_count.is_none()) {
                let Sections { mut definitions, values_start, .. } = pages.load_data(&header, &mut page)?;
                let present = definitions.count_equal(&page, self.leaf.max_definition, header.values)?;
                count += present as u64;
                let values = PageValues { page: &page, start: values_start, count: present };
                match (needed, promised) {
                    _ if present == 0 => {}
                    (Some(probe), Some(promised)) if by_dictionary => {
                        self.prove(probe, &values, &dictionary, promised, value_bounds)?
                    }
                    (Some(_), None) if by_dictionary => return Err(Fault::Damaged(MISSING_ENTRY)),
                    (Some(probe), _) if header.encoding == encoding::PLAIN => {
                        self.observe_plain(probe, &page[values_start..], present, value_bounds)?
                    }
                    (Some(_), _) => return Err(NO_FAST_PATH),
                    (None, _) => {}
                }
            }
            if self.known_count.is_some()
                && (open_probe(value_bounds).is_none() || (only_dictionary_pages && is_proven(value_bounds)))
            {
                break;
            }
        }
        Ok(self.known_count.unwrap_or(count))
    }

    fn observe_plain(
        &self,
        probe: &impl Probe,
        mut data: &[u8],
        count: usize,
        value_bounds: &mut ValueBounds,
    ) -> Outcome<()> {
        for done in (0..count).step_by(BATCH) {
            self.context.control.check()?;
            probe.observe_plain(&mut data, BATCH.min(count - done), value_bounds)?;
            if probe.is_final(value_bounds) {
                break;
            }
        }
        Ok(())
    }

    /// Observes each dictionary entry the first time that a row uses it, until `promised` is reached.
    fn prove(
        &self,
        probe: &impl Probe,
        values: &PageValues,
        dictionary: &Dictionary,
        promised: ValueBounds,
        value_bounds: &mut ValueBounds,
    ) -> Outcome<()> {
        let mut runs = indices(values.page, values.start)?;
        let mut flags = self.context.memory.buffer();
        let seen = flags.resize(dictionary.entries.div_ceil(8))?;
        seen.fill(0);
        let mut left = values.count;
        while left > 0 {
            let (index, times) = runs.next_run(values.page, left)?;
            if (left - times) / BATCH != left / BATCH {
                self.context.control.check()?;
            }
            left -= times;
            ensure((index as usize) < dictionary.entries, MISSING_ENTRY)?;
            let (flags, flag) = (&mut seen[index as usize / 8], 1 << (index % 8));
            if *flags & flag == 0 {
                *flags |= flag;
                self.context.control.check()?;
                probe.observe(dictionary.entry(index)?, value_bounds)?;
                if value_bounds.covers(promised) {
                    break;
                }
            }
        }
        Ok(())
    }
}

struct PageValues<'a> {
    page: &'a [u8],
    start: usize,
    count: usize,
}
