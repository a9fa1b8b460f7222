//! Gathers evidence from JSON as it is scanned.

use std::borrow::Cow;

use super::Evidence;
use super::fields::Fields;
use super::keys::SMALL_OBJECT;
use super::nested::{Inside, Kind};
use crate::model::{MAX_COLUMNS, MAX_NAME_BYTES};
use crate::text::json::{Flaw, Scanner, Token, ensure_distinct};

pub struct Walk {
    pub line: u64,
    /// Where the row begins in the file, which orders the keys of rows that share a line.
    pub offset: usize,
    is_case_sensitive: bool,
    max_name_bytes: usize,
    /// The keys and arrays in the tree, and the bytes of their names.
    paths: usize,
    name_bytes: usize,
}

impl Walk {
    pub fn new(is_case_sensitive: bool, max_name_bytes: usize) -> Self {
        Self { line: 0, offset: 0, is_case_sensitive, max_name_bytes, paths: 0, name_bytes: 0 }
    }

    /// Counts a new key or array towards the limits.
    pub fn count(&mut self, name_bytes: usize) -> Result<(), Flaw> {
        (self.paths, self.name_bytes) = (self.paths + 1, self.name_bytes + name_bytes);
        let limits = [
            (self.paths, MAX_COLUMNS, "different keys and arrays"),
            (name_bytes, MAX_NAME_BYTES, "bytes in a key"),
            (self.name_bytes, self.max_name_bytes, "bytes of different keys"),
        ];
        let passed = limits.into_iter().find(|(count, most, _)| count > most);
        passed.map_or(Ok(()), |(_, most, what)| Err(Flaw::PastLimit(most, what)))
    }

    /// Takes in the members of a line's object. Its keys are columns, so they never make a map.
    pub fn add_row(&mut self, columns: &mut Fields, scanner: &mut Scanner) -> Result<(), Flaw> {
        columns.objects += 1;
        let mut next = 0;
        scanner.members(|scanner, key| {
            let position = self.enter(columns, &key.text(), next, scanner.position())?;
            next = position + 1;
            self.add(&mut columns.entries[position].evidence, scanner)
        })
    }

    #[inline(always)]
    fn add(&mut self, evidence: &mut Evidence, scanner: &mut Scanner) -> Result<(), Flaw> {
        let kind = match scanner.token()? {
            Token::Null => return Ok(()),
            Token::Boolean(value) => {
                evidence.add_boolean(value);
                Kind::Boolean
            }
            Token::Number(text) => {
                evidence.add_number(text);
                Kind::Number
            }
            Token::String(text) => {
                evidence.add_string(&text.text(), self.line);
                Kind::String
            }
            Token::Array => {
                self.add_array(evidence.enter(), scanner)?;
                Kind::Array
            }
            Token::Object => {
                self.add_object(evidence.enter(), scanner)?;
                Kind::Object
            }
        };
        evidence.json.add(kind);
        Ok(())
    }

    fn add_array(&mut self, inside: &mut Inside, scanner: &mut Scanner) -> Result<(), Flaw> {
        if inside.element.is_none() {
            self.count(0)?;
        }
        let element = inside.element.get_or_insert_default();
        scanner.elements(|scanner| self.add(element, scanner))
    }

    fn add_object(&mut self, inside: &mut Inside, scanner: &mut Scanner) -> Result<(), Flaw> {
        inside.fields.objects += 1;
        let (mut next, mut size, mut unscattered, mut map_keys) = (0, 0, Vec::new(), Vec::new());
        scanner.members(|scanner, key| {
            if let Some(values) = &mut inside.map {
                map_keys.push(key.text());
                return self.add(values, scanner);
            }
            let position = self.enter(&mut inside.fields, &key.text(), next, scanner.position())?;
            let field = &mut inside.fields.entries[position];
            (next, size) = (position + 1, size + 1);
            if field.has_digit && !field.is_scattered && size <= SMALL_OBJECT {
                unscattered.push(position);
            }
            self.add(&mut field.evidence, scanner)?;
            if inside.fields.keys.are_data() {
                let met = inside.fields.entries.iter().filter(|field| field.set_by == inside.fields.objects);
                map_keys.extend(met.map(|field| Cow::Owned(field.name.clone())));
                self.make_map(inside);
            }
            Ok(())
        })?;
        if inside.map.is_some() {
            return ensure_distinct(&mut map_keys);
        }
        if size <= SMALL_OBJECT && !unscattered.is_empty() {
            unscattered.into_iter().for_each(|position| inside.fields.scatter(position));
            if inside.fields.keys.are_data() {
                self.make_map(inside);
            }
        }
        Ok(())
    }

    /// The position of a key of the object that is being read.
    #[inline(always)]
    fn enter(&mut self, fields: &mut Fields, name: &str, guess: usize, at: usize) -> Result<usize, Flaw> {
        let position = match fields.position(name, guess) {
            Some(position) => position,
            None => {
                self.count(name.len())?;
                fields.insert(name, (0, self.line, self.offset + at), self.is_case_sensitive)
            }
        };
        let (object, field) = (fields.objects, &mut fields.entries[position]);
        if std::mem::replace(&mut field.set_by, object) == object {
            return Err(Flaw::RepeatedKey(name.into()));
        }
        let first_spelling = field.first_spelling;
        if std::mem::replace(&mut fields.entries[first_spelling].spelled_by, object) == object {
            fields.entries[position].is_apart = true;
        }
        Ok(position)
    }

    #[cold]
    fn make_map(&mut self, inside: &mut Inside) {
        let (before, mut after) = (inside.fields.paths(), vec![(0, 0)]);
        inside.become_map();
        inside.map.iter().for_each(|values| values.list_paths(0, &mut after));
        let bytes = |paths: &[(u64, usize)]| paths.iter().map(|path| path.1).sum::<usize>();
        self.paths = (self.paths + after.len()).saturating_sub(before.len());
        self.name_bytes = (self.name_bytes + bytes(&after)).saturating_sub(bytes(&before));
    }
}

impl Evidence {
    /// Counts an array or an object.
    #[inline]
    fn enter(&mut self) -> &mut Inside {
        self.values += 1;
        self.json.inside.get_or_insert_default()
    }
}
