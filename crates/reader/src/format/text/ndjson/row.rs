//! One object as a row: its keys, and its values as text.

use std::borrow::Cow;
use std::ops::Range;

use schema_profile_core::text::json::{Flaw, Scanner, Token, ensure_distinct};

use crate::batch::written::{Kind, WrittenBuilder};

#[derive(Default)]
pub(crate) struct Row<'a> {
    pub keys: Vec<Cow<'a, str>>,
    values: Vec<Value<'a>>,
    /// The row's arrays, objects and booleans as compact JSON.
    printed: Vec<u8>,
    is_used: bool,
}

enum Value<'a> {
    Scalar(Kind, Cow<'a, str>),
    Printed(Kind, Range<usize>),
}

impl<'a> Row<'a> {
    /// Takes the members of the next object, and says whether its keys differ from those of the one before.
    pub fn read(&mut self, scanner: &mut Scanner<'a>) -> Result<bool, Flaw> {
        let mut has_changed = !std::mem::replace(&mut self.is_used, true);
        self.values.clear();
        self.printed.clear();
        scanner.members(|scanner, key| {
            let (key, position, start) = (key.text(), self.values.len(), self.printed.len());
            if self.keys.get(position) != Some(&key) {
                self.keys.truncate(position);
                self.keys.push(key);
                has_changed = true;
            }
            self.values.push(match scanner.token()? {
                Token::Null => Value::Scalar(Kind::Null, "".into()),
                Token::String(text) => Value::Scalar(Kind::String, text.text()),
                Token::Number(text) => Value::Scalar(Kind::Number, text.into()),
                token => {
                    scanner.print(token, &mut self.printed)?;
                    let kind = if let Token::Array = token { Kind::Array } else { Kind::Other };
                    Value::Printed(kind, start..self.printed.len())
                }
            });
            Ok::<_, Flaw>(())
        })?;
        scanner.end()?;
        has_changed |= self.keys.len() > self.values.len();
        self.keys.truncate(self.values.len());
        if has_changed {
            ensure_distinct(&mut self.keys.clone())?;
        }
        Ok(has_changed)
    }

    /// Adds the value at a position to a column, and gives its length.
    pub fn push(&self, position: usize, column: &mut WrittenBuilder) -> usize {
        match &self.values[position] {
            Value::Scalar(kind, text) => column.push(*kind, text),
            Value::Printed(kind, range) => {
                column.push(*kind, str::from_utf8(&self.printed[range.clone()]).expect("JSON is printed from text"))
            }
        }
    }
}
