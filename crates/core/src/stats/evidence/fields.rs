//! The evidence of objects, key by key.

use std::borrow::Cow;
use std::collections::HashMap;

use super::Evidence;
use super::keys::KeyCounts;

/// A key's file, its line, and its position in that line.
pub(super) type Place = (usize, u64, usize);

#[derive(Clone, Debug, Default)]
pub struct Fields {
    pub(super) entries: Vec<Field>,
    positions: HashMap<String, usize>,
    /// For each name in lower case, the position of its first spelling.
    spellings: HashMap<String, usize>,
    pub(super) keys: KeyCounts,
    pub(super) objects: u64,
}

#[derive(Clone, Debug, Default)]
pub(super) struct Field {
    pub name: String,
    pub evidence: Evidence,
    /// Where it first occurs, which orders the fields whatever the order of merging.
    pub first: Place,
    /// Other spellings of its name are other fields.
    pub is_apart: bool,
    /// It counts among the scattered keys.
    pub is_scattered: bool,
    pub has_digit: bool,
    pub first_spelling: usize,
    /// The last object that had it, and for a first spelling the last that had any of them.
    pub set_by: u64,
    pub spelled_by: u64,
}

impl Fields {
    #[inline]
    pub(super) fn position(&self, name: &str, guess: usize) -> Option<usize> {
        match self.entries.get(guess) {
            Some(field) if field.name == name => Some(guess),
            _ => self.positions.get(name).copied(),
        }
    }

    pub(super) fn insert(&mut self, name: &str, first: Place, is_apart: bool) -> usize {
        let position = self.entries.len();
        let first_spelling = *self.spellings.entry(name.to_lowercase()).or_insert(position);
        let has_digit = super::keys::has_digit(name);
        self.positions.insert(name.to_owned(), position);
        self.keys.add(name);
        self.entries.push(Field {
            name: name.to_owned(),
            first,
            is_apart,
            has_digit,
            first_spelling,
            ..Field::default()
        });
        position
    }

    pub(super) fn scatter(&mut self, position: usize) {
        self.keys.scattered += usize::from(!std::mem::replace(&mut self.entries[position].is_scattered, true));
    }

    pub fn merge(&mut self, other: &Self) {
        self.objects += other.objects;
        for (guess, field) in other.entries.iter().enumerate() {
            let position =
                self.position(&field.name, guess).unwrap_or_else(|| self.insert(&field.name, field.first, false));
            let own = &mut self.entries[position];
            own.evidence.merge(&field.evidence);
            (own.first, own.is_apart) = (own.first.min(field.first), own.is_apart | field.is_apart);
            if field.is_scattered {
                self.scatter(position);
            }
        }
    }

    /// How many objects it has taken in.
    pub fn objects(&self) -> u64 {
        self.objects
    }

    pub fn get(&self, name: &str) -> Option<&Evidence> {
        self.positions.get(name).map(|position| &self.entries[*position].evidence)
    }

    /// Whether two of its names differ only in case.
    pub fn has_spellings(&self) -> bool {
        self.spellings.len() < self.entries.len()
    }

    /// In order of first appearance. Spellings of a name are one field, unless some object has two of them.
    pub fn named(&self) -> Vec<(&str, Cow<'_, Evidence>)> {
        let mut is_apart = vec![false; self.entries.len()];
        self.entries.iter().for_each(|field| is_apart[field.first_spelling] |= field.is_apart);
        let mut fields: Vec<_> = self.entries.iter().collect();
        fields.sort_by_key(|field| field.first);
        let (mut named, mut places) = (Vec::<(_, Cow<Evidence>)>::new(), vec![None::<usize>; fields.len()]);
        for field in fields {
            match places[field.first_spelling].filter(|_| !is_apart[field.first_spelling]) {
                Some(place) => named[place].1.to_mut().merge(&field.evidence),
                None => {
                    places[field.first_spelling] = Some(named.len());
                    named.push((&*field.name, Cow::Borrowed(&field.evidence)));
                }
            }
        }
        named
    }

    /// For each key and array at any depth, a line by which it has occurred, and the length of its name.
    pub fn paths(&self) -> Vec<(u64, usize)> {
        let mut paths = Vec::new();
        self.list_paths(&mut paths);
        paths
    }

    pub(super) fn list_paths(&self, paths: &mut Vec<(u64, usize)>) {
        for field in &self.entries {
            paths.push((field.first.1, field.name.len()));
            field.evidence.list_paths(field.first.1, paths);
        }
    }
}
