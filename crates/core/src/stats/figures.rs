//! The figures of single files. A save holds them for every file, so they are packed: a few bytes for each column.

use std::collections::VecDeque;
use std::sync::Arc;

use base64::{Engine, prelude::BASE64_STANDARD};
use serde::de::Error;
use serde::{Deserialize, Deserializer, Serialize, Serializer};

use super::ValueBounds;
use crate::model::DayRange;

/// Threads work on few files at a time.
const MAX_UNPACKED_FILES: usize = 4;

/// How many values a column has, and how far they reach.
pub type ColumnFigures = (u64, ValueBounds);

/// Those of each column of a file's layout. In JSON they are base64.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Figures(Arc<[u8]>);

/// What most columns leave unset.
type Signs = (Option<DayRange>, bool, bool, u8);
type Entry = (u64, u64, u64, Option<Signs>);

fn take(bytes: &mut &[u8]) -> Option<ColumnFigures> {
    let entry: Entry;
    (entry, *bytes) = postcard::take_from_bytes(bytes).ok()?;
    let (values, bytes, chars, signs) = entry;
    let (days, has_large_integer, has_infinity, nearly_filled_bits) = signs.unwrap_or_default();
    Some((values, ValueBounds { bytes, chars, days, has_large_integer, has_infinity, nearly_filled_bits }))
}

impl Figures {
    pub fn iter(&self) -> impl Iterator<Item = ColumnFigures> {
        let mut rest = &*self.0;
        std::iter::from_fn(move || take(&mut rest))
    }
}

impl FromIterator<ColumnFigures> for Figures {
    fn from_iter<T: IntoIterator<Item = ColumnFigures>>(columns: T) -> Self {
        let push = |packed, (values, bounds): ColumnFigures| {
            let signs = (bounds.days, bounds.has_large_integer, bounds.has_infinity, bounds.nearly_filled_bits);
            let entry: Entry = (values, bounds.bytes, bounds.chars, (signs != Signs::default()).then_some(signs));
            postcard::to_extend(&entry, packed).expect("a vector has room")
        };
        Self(columns.into_iter().fold(Vec::new(), push).into())
    }
}

impl Serialize for Figures {
    fn serialize<S: Serializer>(&self, to: S) -> Result<S::Ok, S::Error> {
        to.serialize_str(&BASE64_STANDARD.encode(&self.0))
    }
}

impl<'de> Deserialize<'de> for Figures {
    fn deserialize<D: Deserializer<'de>>(from: D) -> Result<Self, D::Error> {
        Ok(Self(BASE64_STANDARD.decode(String::deserialize(from)?).map_err(Error::custom)?.into()))
    }
}

/// The figures of all files while they are measured. Those in use are unpacked, since a large file is read in parts.
#[derive(Default)]
pub(super) struct FiguresByFile {
    packed: Vec<Figures>,
    unpacked: VecDeque<(usize, Vec<ColumnFigures>)>,
}

impl FiguresByFile {
    /// Empty for a file of which nothing was noted.
    pub fn get(&self, file: usize) -> Figures {
        match self.unpacked.iter().find(|(own, _)| *own == file) {
            Some((_, columns)) => columns.iter().copied().collect(),
            None => self.packed.get(file).cloned().unwrap_or_default(),
        }
    }

    /// For a file that is not being edited.
    pub fn set(&mut self, file: usize, figures: Figures) {
        self.packed.resize(self.packed.len().max(file + 1), Figures::default());
        self.packed[file] = figures;
    }

    pub fn edit(&mut self, file: usize, width: usize) -> &mut [ColumnFigures] {
        let place = self.unpacked.iter().position(|(own, _)| *own == file).unwrap_or_else(|| {
            if self.unpacked.len() == MAX_UNPACKED_FILES
                && let Some((oldest, columns)) = self.unpacked.pop_front()
            {
                self.set(oldest, columns.into_iter().collect());
            }
            let mut columns = Vec::from_iter(self.get(file).iter());
            columns.resize(width, Default::default());
            self.unpacked.push_back((file, columns));
            self.unpacked.len() - 1
        });
        &mut self.unpacked[place].1
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn edits_outlast_packing_and_json() {
        let figures = |file: usize, column: usize| {
            let (number, is_odd) = (u64::MAX >> (file * 7 + column), (file + column) % 2 == 1);
            let days = is_odd.then_some(DayRange(-(number as i64 / 2).abs(), column as i64));
            let (has_large_integer, has_infinity, nearly_filled_bits) = (column == 2, file == 3, 8 * (file as u8 % 3));
            let (bytes, chars) = (number / 3, number / 5);
            (number, ValueBounds { bytes, chars, days, has_large_integer, has_infinity, nearly_filled_bits })
        };
        let (files, mut all) = (0..2 * MAX_UNPACKED_FILES, FiguresByFile::default());
        for column in 0..3 {
            files.clone().for_each(|file| all.edit(file, 3)[column] = figures(file, column));
        }
        for file in files {
            let stored: Figures = serde_json::from_value(serde_json::to_value(all.get(file)).unwrap()).unwrap();
            assert_eq!(Vec::from_iter(stored.iter()), [0, 1, 2].map(|column| figures(file, column)));
        }
    }
}
