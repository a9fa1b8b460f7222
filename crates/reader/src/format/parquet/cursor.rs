//! Steps through a column chunk entry by entry: its levels and, where it is not null, its value.

use parquet::file::metadata::RowGroupMetaData;
use schema_profile_core::fault::{Fault, Outcome};

use super::bits::Runs;
use super::header::page_kind;
use super::leaf::Leaf;
use super::pages::{Context, Pages, Sections};
use super::values::{Dictionary, Values};
use crate::runtime::memory::Buffer;

pub struct Cursor<'a> {
    pub leaf: &'a Leaf,
    /// The levels of the current entry. Both are 0 past the end.
    pub definition: u32,
    pub repetition: u32,
    pages: Pages,
    page: Buffer,
    dictionary: Dictionary,
    definitions: Runs,
    repetitions: Runs,
    values: Values,
    /// Where the values begin and how they are encoded, until the first is read: a page of nulls has none.
    unstarted: Option<(usize, i64)>,
    /// The current entry included.
    left_in_page: usize,
}

impl<'a> Cursor<'a> {
    pub fn new(context: &'a Context<'a>, group: &RowGroupMetaData, index: usize) -> Outcome<Self> {
        let (leaf, memory) = (&context.file.schema.leaves[index], context.memory);
        let mut cursor = Self {
            leaf,
            definition: 0,
            repetition: 0,
            pages: Pages::new(context, &group.columns()[index]),
            page: memory.buffer(),
            dictionary: Dictionary::empty(memory, leaf),
            definitions: Runs::zeros(),
            repetitions: Runs::zeros(),
            values: Values::new(memory, leaf),
            unstarted: None,
            left_in_page: 1,
        };
        cursor.advance()?;
        Ok(cursor)
    }

    pub fn is_at_end(&self) -> bool {
        self.left_in_page == 0
    }

    /// Hands over the current entry's value, or `None` for a null, and moves on.
    #[inline]
    pub fn take<T>(&mut self, consume: impl FnOnce(Option<&[u8]>) -> Outcome<T>) -> Outcome<T> {
        let mut value = None;
        if self.definition == self.leaf.max_definition && !self.is_at_end() {
            if let Some((start, encoding)) = self.unstarted.take() {
                self.values.start(&self.page, start, encoding, self.leaf)?;
            }
            value = Some(self.values.next(&self.page, &self.dictionary)?);
        }
        let result = consume(value)?;
        self.advance()?;
        Ok(result)
    }

    #[inline]
    fn advance(&mut self) -> Outcome<()> {
        let Some(left) = self.left_in_page.checked_sub(1) else { return Err(Fault::Cut) };
        self.left_in_page = left;
        if left == 0 {
            self.turn_page()?;
        }
        self.definition = self.definitions.next(&self.page)?;
        self.repetition = self.repetitions.next(&self.page)?;
        Ok(())
    }

    fn turn_page(&mut self) -> Outcome<()> {
        (self.definitions, self.repetitions) = (Runs::zeros(), Runs::zeros());
        while let Some(header) = self.pages.next_header()? {
            if header.kind == page_kind::DICTIONARY {
                self.dictionary.load(&mut self.pages, &header)?;
                self.dictionary.index()?;
            } else if header.is_data() && header.values > 0 {
                self.pages.load(&header, &mut self.page)?;
                let sections = Sections::of(&self.page, &header, self.leaf)?;
                (self.definitions, self.repetitions) = (sections.definitions, sections.repetitions);
                self.unstarted = Some((sections.values_start, header.encoding));
                self.left_in_page = header.values;
                break;
            }
        }
        Ok(())
    }
}
