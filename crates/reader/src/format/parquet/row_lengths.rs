//! The lengths of a nested column's rows. A row's JSON is as long as the sum of what each leaf adds to it, so the
//! leaves are read one after another and no row is put together. The crate's Arrow reader takes 3.3 times as long.
//!
//! A group's brackets, keys and commas are counted with its first leaf.

use parquet::file::metadata::RowGroupMetaData;
use schema_profile_core::fault::{Fault, Outcome, ensure};
use schema_profile_core::model::LogicalType;
use schema_profile_core::model::scalar::ByteCounter;

use super::NO_FAST_PATH;
use super::bits::Runs;
use super::header::{Header, encoding, is_dictionary_encoding, page_kind};
use super::leaf::{Leaf, Physical};
use super::nested::Plan;
use super::pages::{Context, Pages, Sections};
use super::schema::Shape;
use super::values::{Dictionary, MISSING_ENTRY, indices, take_plain};
use crate::runtime::memory::Buffer;

const BATCH: usize = 512;
/// The largest row group that is measured here, at four bytes for each row's length.
const MAX_ROWS: i64 = 1 << 23;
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
        return Walk::new(context, path).add_to(group, rows);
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
    /// Caches `structure`, by repetition and definition level.
    known: Vec<Option<u32>>,
    rows_begun: usize,
}

impl<'a> Walk<'a> {
    fn new(context: &'a Context<'a>, path: &'a [&'a Plan<'a>]) -> Self {
        let index = path[path.len() - 1].node.leaves.start;
        let leaf = &context.file.schema.leaves[index];
        let is_key = matches!(path, [.., map, _] if matches!(map.node.shape, Shape::Map { .. }) && map.node.leaves.start == index);
        let known = vec![None; (leaf.max_repetition as usize + 1) * (leaf.max_definition as usize + 1)];
        Self { context, path, index, leaf, is_key, known, rows_begun: 0 }
    }

    fn add_to(mut self, group: &RowGroupMetaData, rows: &mut [[u8; 4]]) -> Outcome<()> {
        let memory = self.context.memory;
        let (mut pages, mut page) = (Pages::new(self.context, &group.columns()[self.index]), memory.buffer());
        let (mut dictionary, mut entry_lengths) = (Dictionary::empty(memory, self.leaf), memory.buffer());
        while let Some(header) = pages.next_header()? {
            if header.kind == page_kind::DICTIONARY {
                dictionary.load(&mut pages, &header)?;
                self.measure_entries(&dictionary, &mut entry_lengths)?;
            } else if header.is_data() && header.values > 0 {
                let sections = pages.load_data(&header, &mut page)?;
                self.add_page(&page, &header, sections, entry_lengths.as_chunks().0, rows)?;
            }
        }
        ensure(self.rows_begun == rows.len(), "its pages hold fewer rows than its footer says")
    }

    fn measure_entries(&self, dictionary: &Dictionary, lengths: &mut Buffer) -> Outcome<()> {
        let mut rest = &*dictionary.page;
        for batch in lengths.resize(4 * dictionary.entries)?.as_chunks_mut().0.chunks_mut(BATCH) {
            self.context.control.check()?;
            for length in batch {
                *length = self.printed(take_plain(&mut rest, self.leaf.width)?)?.to_ne_bytes();
            }
        }
        Ok(())
    }

    fn add_page(
        &mut self,
        page: &[u8],
        header: &Header,
        mut sections: Sections,
        entry_lengths: &[[u8; 4]],
        rows: &mut [[u8; 4]],
    ) -> Outcome<()> {
        let (mut repetitions, mut definitions, mut lengths) = ([0; BATCH], [0; BATCH], [0; BATCH + 1]);
        let (start, mut plain) = (sections.values_start, &page[sections.values_start..]);
        // Booleans are read as indices into a dictionary of false and true.
        let is_boolean = self.leaf.physical == Physical::Boolean;
        let booleans =
            if is_boolean { [self.printed(&[0])?, self.printed(&[1])?] } else { [0; 2] }.map(u32::to_ne_bytes);
        let (mut runs, entry_lengths) = match header.encoding {
            encoding::PLAIN if is_boolean => (Some(Runs::packed(start..page.len(), 1)), &booleans[..]),
            encoding::RLE if is_boolean => (Some(Runs::new(start + 4..page.len(), 1)), &booleans[..]),
            encoding::PLAIN => (None, entry_lengths),
            // A page of nulls may end before the indices.
            id if is_dictionary_encoding(id) && plain.is_empty() => (Some(Runs::default()), entry_lengths),
            id if is_dictionary_encoding(id) => (Some(indices(page, start)?), entry_lengths),
            _ => return Err(NO_FAST_PATH),
        };
        for done in (0..header.values).step_by(BATCH) {
            self.context.control.check()?;
            let count = BATCH.min(header.values - done);
            sections.repetitions.fill(page, &mut repetitions[..count])?;
            sections.definitions.fill(page, &mut definitions[..count])?;
            let present = definitions[..count].iter().filter(|level| **level == self.leaf.max_definition).count();
            if let Some(runs) = &mut runs {
                runs.fill(page, &mut lengths[..present])?;
                for length in &mut lengths[..present] {
                    let Some(entry) = entry_lengths.get(*length as usize) else {
                        return Err(Fault::Damaged(MISSING_ENTRY));
                    };
                    *length = u32::from_ne_bytes(*entry);
                }
            } else {
                for length in &mut lengths[..present] {
                    *length = self.printed(take_plain(&mut plain, self.leaf.width)?)?;
                }
            }
            self.add_batch(&repetitions[..count], &definitions[..count], &lengths, rows)?;
        }
        Ok(())
    }

    /// `lengths` are those of the values that are not null, and have room for one more.
    fn add_batch(
        &mut self,
        repetitions: &[u32],
        definitions: &[u32],
        lengths: &[u32],
        rows: &mut [[u8; 4]],
    ) -> Outcome<()> {
        let (most_repeated, most_defined) = (self.leaf.max_repetition, self.leaf.max_definition);
        let (mut begun, mut value) = (self.rows_begun, 0);
        for (&repetition, &definition) in repetitions.iter().zip(definitions) {
            begun += usize::from(repetition == 0);
            let is_sound = repetition <= most_repeated && definition <= most_defined;
            let Some(row) = rows.get_mut(begun.wrapping_sub(1)).filter(|_| is_sound) else {
                return Err(Fault::Damaged("its pages do not match the rows that its footer says"));
            };
            let place = (repetition * (most_defined + 1) + definition) as usize;
            let structure = match self.known[place] {
                Some(known) => known,
                None => {
                    let found = self.structure(repetition, definition);
                    *self.known[place].insert(found)
                }
            };
            let is_present = definition == most_defined;
            let added = structure.saturating_add(lengths[value] * u32::from(is_present));
            value += usize::from(is_present);
            *row = u32::from_ne_bytes(*row).saturating_add(added).to_ne_bytes();
        }
        self.rows_begun = begun;
        Ok(())
    }

    #[inline]
    fn printed(&self, value: &[u8]) -> Outcome<u32> {
        let mut printed = ByteCounter(0);
        if !matches!(self.leaf.meaning.logical, LogicalType::Null) {
            self.leaf.scalar(value)?.print_json(self.path[self.path.len() - 1].target, self.is_key, &mut printed);
        }
        Ok(printed.0.try_into().unwrap_or(u32::MAX))
    }

    /// What an entry with these levels adds beside its value. A row that is null has no length.
    #[cold]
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
