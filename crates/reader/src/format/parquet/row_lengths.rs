//! The lengths of a nested column's rows. A row's JSON is as long as the sum of what each leaf adds to it, so the
//! leaves are read one after another and no row is put together.
//!
//! A group's brackets, keys and commas are counted with its first leaf.

use parquet::file::metadata::RowGroupMetaData;
use schema_profile_core::fault::{Fault, Outcome, ensure};
use schema_profile_core::model::LogicalType;

use super::NO_FAST_PATH;
use super::bits::Runs;
use super::header::{Header, encoding, is_dictionary_encoding, page_kind};
use super::leaf::{Leaf, Physical};
use super::nested::Plan;
use super::pages::{Context, Pages, Sections};
use super::row_sums::{BATCH, RowSums};
use super::schema::Shape;
use super::value_lengths::ValueLengths;
use super::values::{Dictionary, MISSING_ENTRY, indices};
use crate::runtime::memory::Buffer;

/// The largest row group that is measured here, at four bytes for each row's length.
const MAX_ROWS: i64 = 1 << 23;
/// The levels of a leaf that is measured here lie below these.
const REPETITIONS: usize = 16;
const DEFINITIONS: usize = 64;
const NULL: u32 = "null".len() as u32;

/// The longest row, and the count of those that are not null.
pub fn longest(context: &Context, group: &RowGroupMetaData, plan: &Plan) -> Outcome<(u64, u64)> {
    let mut buffer = context.memory.buffer();
    if group.num_rows() > MAX_ROWS || !is_additive(plan) {
        return Err(NO_FAST_PATH);
    }
    let bytes = buffer.resize(4 * group.num_rows() as usize).map_err(|_| NO_FAST_PATH)?;
    bytes.fill(0);
    let lengths = bytes.as_chunks_mut().0;
    add_leaves(context, group, &mut vec![plan], lengths)?;
    let lengths = lengths.iter().map(|length| u32::from_ne_bytes(*length));
    let (longest, count) =
        lengths.fold((0, 0), |(most, count), length| (length.max(most), count + u64::from(length > 0)));
    if longest < u32::MAX { Ok((longest.into(), count)) } else { Err(NO_FAST_PATH) }
}

/// A variant's leaves only make sense together, and a nested key is escaped as a whole.
fn is_additive(plan: &Plan) -> bool {
    match &plan.node.shape {
        Shape::Variant(_) => false,
        Shape::Map { entry, .. } if !matches!(entry[0].shape, Shape::Leaf) => false,
        _ => plan.children().all(is_additive),
    }
}

fn add_leaves<'p>(
    context: &Context,
    group: &RowGroupMetaData,
    path: &mut Vec<&'p Plan<'p>>,
    rows: &mut [[u8; 4]],
) -> Outcome<()> {
    let plan = path[path.len() - 1];
    if let Shape::Leaf = plan.node.shape {
        return Walk::new(context, path)?.add_to(group, rows);
    }
    plan.children().try_for_each(|child| {
        path.push(child);
        add_leaves(context, group, path, rows).map(|()| _ = path.pop())
    })
}

/// Adds one leaf's chunk to the lengths of the rows.
struct Walk<'a> {
    context: &'a Context<'a>,
    /// From the column down to the leaf.
    path: &'a [&'a Plan<'a>],
    index: usize,
    leaf: &'a Leaf,
    is_key: bool,
    values: ValueLengths<'a>,
    /// `structure`, by repetition and definition level.
    known: [[u32; DEFINITIONS]; REPETITIONS],
}

impl<'a> Walk<'a> {
    fn new(context: &'a Context<'a>, path: &'a [&'a Plan<'a>]) -> Outcome<Self> {
        let Plan { node, target, .. } = path[path.len() - 1];
        let (index, leaf) = (node.leaves.start, &context.file.schema.leaves[node.leaves.start]);
        if leaf.max_repetition as usize >= REPETITIONS || leaf.max_definition as usize >= DEFINITIONS {
            return Err(NO_FAST_PATH);
        }
        let is_key = matches!(path, [.., map, _] if matches!(map.node.shape, Shape::Map { .. }) && map.node.leaves.start == index);
        let (values, known) = (ValueLengths::new(leaf, target, is_key), [[0; DEFINITIONS]; REPETITIONS]);
        let mut walk = Self { context, path, index, leaf, is_key, values, known };
        for repetition in 0..=leaf.max_repetition {
            for definition in 0..=leaf.max_definition {
                walk.known[repetition as usize][definition as usize] = walk.structure(repetition, definition);
            }
        }
        Ok(walk)
    }

    fn add_to(mut self, group: &RowGroupMetaData, rows: &mut [[u8; 4]]) -> Outcome<()> {
        let (memory, mut rows) = (self.context.memory, RowSums::new(rows));
        let (mut pages, mut page) = (Pages::new(self.context, &group.columns()[self.index]), memory.buffer());
        let (mut dictionary, mut entry_lengths) = (Dictionary::empty(memory, self.leaf), memory.buffer());
        pages.loads_plain_pages = true;
        while let Some(header) = pages.next_header()? {
            if header.kind == page_kind::DICTIONARY {
                dictionary.load(&mut pages, &header)?;
                self.measure_entries(&dictionary, &mut entry_lengths)?;
            } else if header.is_data() && header.values > 0 {
                let sections = pages.load_data(&header, &mut page)?;
                self.add_page(&page, &header, sections, entry_lengths.as_chunks().0, &mut rows)?;
            }
        }
        rows.finish()
    }

    fn measure_entries(&mut self, dictionary: &Dictionary, lengths: &mut Buffer) -> Outcome<()> {
        let (mut rest, mut found) = (&*dictionary.page, [0; BATCH]);
        for batch in lengths.resize(4 * dictionary.entries)?.chunks_mut(4 * BATCH) {
            self.context.control.check()?;
            let found = &mut found[..batch.len() / 4];
            self.values.fill(&mut rest, found)?;
            batch.copy_from_slice(bytemuck::cast_slice(found));
        }
        Ok(())
    }

    fn add_page(
        &mut self,
        page: &[u8],
        header: &Header,
        mut sections: Sections,
        entry_lengths: &[[u8; 4]],
        rows: &mut RowSums,
    ) -> Outcome<()> {
        let (mut repetitions, mut definitions, mut lengths) = ([0; BATCH], [0; BATCH], [0; BATCH]);
        let (start, mut plain) = (sections.values_start, &page[sections.values_start..]);
        // Booleans are read as indices into a dictionary of false and true.
        let is_boolean = self.leaf.physical == Physical::Boolean;
        let booleans = if is_boolean { [self.values.printed(&[0])?, self.values.printed(&[1])?] } else { [0; 2] }
            .map(u32::to_ne_bytes);
        let (mut runs, entry_lengths) = match header.encoding {
            encoding::PLAIN if is_boolean => (Some(Runs::packed(start..page.len(), 1)), &booleans[..]),
            encoding::RLE if is_boolean => (Some(Runs::new(start + 4..page.len(), 1)), &booleans[..]),
            encoding::PLAIN => (None, entry_lengths),
            // A page of nulls may end before the indices.
            id if is_dictionary_encoding(id) && plain.is_empty() => (Some(Runs::default()), entry_lengths),
            id if is_dictionary_encoding(id) => (Some(indices(page, start)?), entry_lengths),
            _ => return Err(NO_FAST_PATH),
        };
        let defined = self.leaf.max_definition;
        for done in (0..header.values).step_by(BATCH) {
            self.context.control.check()?;
            let count = BATCH.min(header.values - done);
            let (repetitions, definitions) = (&mut repetitions[..count], &mut definitions[..count]);
            let is_repeated = self.leaf.max_repetition > 0;
            if is_repeated {
                fill_levels(&mut sections.repetitions, page, self.leaf.max_repetition, repetitions)?;
            }
            // Most batches have no null, and no list in a list.
            let is_plain = self.leaf.max_repetition <= 1 && sections.definitions.skip_run(page, defined, count)?;
            let mut present = count;
            if !is_plain {
                fill_levels(&mut sections.definitions, page, defined, definitions)?;
                present = count_where(definitions, |level| level == defined);
            }
            match &mut runs {
                Some(runs) => look_up(runs, page, entry_lengths, &mut lengths[..present])?,
                None => self.values.fill(&mut plain, &mut lengths[..present])?,
            }
            if is_plain {
                let [first, further] = [0, 1].map(|repetition| self.known[repetition][defined as usize]);
                for (length, repetition) in lengths.iter_mut().zip(&*repetitions) {
                    *length = length.saturating_add(if *repetition == 0 { first } else { further });
                }
            } else {
                self.spread(&mut lengths, present, repetitions, definitions);
            }
            match is_repeated {
                true => rows.add_repeated(repetitions, &lengths)?,
                false => rows.add_single(&lengths[..count])?,
            }
        }
        Ok(())
    }

    /// Turns the lengths of the `present` values into those of all entries, with their structure.
    fn spread(&self, lengths: &mut [u32; BATCH], mut present: usize, repetitions: &[u32], definitions: &[u32]) {
        for (entry, (repetition, definition)) in repetitions.iter().zip(definitions).enumerate().rev() {
            let is_present = *definition == self.leaf.max_definition;
            present -= usize::from(is_present);
            let structure = self.known[*repetition as usize % REPETITIONS][*definition as usize % DEFINITIONS];
            lengths[entry % BATCH] = structure.saturating_add(lengths[present % BATCH] * u32::from(is_present));
        }
    }

    /// What an entry with these levels adds beside its value. A row that is null has no length.
    fn structure(&self, repetition: u32, definition: u32) -> u32 {
        if definition < self.path[0].node.defined {
            return 0;
        }
        let (mut bytes, mut enclosing) = (0_u32, 0);
        for plan in self.path {
            let node = plan.node;
            let is_first = node.leaves.start == self.index;
            // The entry begins all that lies within the list which it continues.
            let own = |bytes: u32| if is_first && enclosing >= repetition { bytes } else { 0 };
            match node.shape {
                Shape::Leaf if definition < node.defined || self.leaf.meaning.logical == LogicalType::Null => {
                    return bytes.saturating_add(NULL + 2 * u32::from(self.is_key));
                }
                _ if definition < node.defined => return bytes.saturating_add(own(NULL)),
                Shape::Struct(_) if own(1) > 0 => bytes = bytes.saturating_add(plan.fixed_bytes().saturating_add(2)),
                Shape::List { .. } | Shape::Map { .. } if definition == node.defined => {
                    return bytes.saturating_add(own(2));
                }
                Shape::List { repetition: level, .. } | Shape::Map { repetition: level, .. } => {
                    let (comma, is_new) = (u32::from(is_first && level == repetition), is_first && level >= repetition);
                    let colon = u32::from(matches!(node.shape, Shape::Map { .. }));
                    bytes = bytes.saturating_add(own(2) + comma + if is_new { colon + plan.fixed_bytes() } else { 0 });
                    enclosing = level;
                }
                _ => {}
            }
        }
        bytes
    }
}

fn fill_levels(runs: &mut Runs, page: &[u8], highest: u32, levels: &mut [u32]) -> Outcome<()> {
    runs.fill(page, levels)?;
    ensure(count_where(levels, |level| level > highest) == 0, "a level is deeper than its schema")
}

fn count_where(levels: &[u32], holds: impl Fn(u32) -> bool) -> usize {
    levels.iter().fold(0, |count, level| count + u32::from(holds(*level))) as usize
}

/// The lengths of the dictionary's entries that the next indices name.
fn look_up(indices: &mut Runs, page: &[u8], entry_lengths: &[[u8; 4]], lengths: &mut [u32]) -> Outcome<()> {
    indices.fill(page, lengths)?;
    for length in lengths {
        let Some(entry) = entry_lengths.get(*length as usize) else { return Err(Fault::Damaged(MISSING_ENTRY)) };
        *length = u32::from_ne_bytes(*entry);
    }
    Ok(())
}
