//! What the values of a column of text show about its type and its form. The evidence of chunks and of files merges
//! in any order, so that a source is decided as the same rows in one file would be.

mod decision;
mod fields;
mod keys;
mod nested;
mod seen;
mod signs;
mod walk;

pub use decision::{Decision, Judge, contradiction, disobedience};
pub use fields::Fields;
use nested::Json;
use seen::Seen;
use serde::{Deserialize, Serialize};
use signs::{Signs, Witness};
pub use walk::Walk;

use super::ValueBounds;
use crate::model::LogicalType;
use crate::model::scalar::count_chars;
use crate::text::spelling::Spelling;
use crate::text::text_reason::TextReason;
use crate::text::values::{self, Style, Value};

/// With more values than this that are plainly text, so is the column, and the rest need no parsing.
const MAX_STRAYS: u64 = 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub struct Evidence {
    values: u64,
    /// How often it is empty in quotes: text if the column is, and else NULL.
    blanks: u64,
    /// The longest value, as written.
    bytes: u64,
    chars: u64,
    is_between_commas: bool,
    is_between_semicolons: bool,
    seen: Seen,
    signs: Signs,
    json: Json,
    /// Of each kind of type that a file has by itself, the first such file.
    own_types: Vec<(usize, LogicalType)>,
    /// Some file with a stray is more than plain text. Where none is, the files' types tell the cause better.
    has_nearly_typed_file: bool,
    /// Not stored: the file's layout keeps it.
    spelling: Spelling,
}

/// Without names, since there is one for each column of each file.
#[derive(Serialize, Deserialize)]
struct Stored([u64; 4], [u8; 2], Seen, Option<Json>, #[serde(default, skip_serializing_if = "Signs::is_empty")] Signs);

impl From<Evidence> for Stored {
    fn from(evidence: Evidence) -> Self {
        let Evidence { values, blanks, bytes, chars, seen, signs, json, .. } = evidence;
        let delimiters = [evidence.is_between_commas, evidence.is_between_semicolons];
        Self(
            [values, blanks, bytes, chars],
            delimiters.map(u8::from),
            seen,
            Some(json).filter(|json| !json.is_empty()),
            signs,
        )
    }
}

impl From<Stored> for Evidence {
    fn from(Stored([values, blanks, bytes, chars], delimiters, seen, json, signs): Stored) -> Self {
        let json = json.unwrap_or_default();
        let [is_between_commas, is_between_semicolons] = delimiters.map(|flag| flag != 0);
        Self {
            values,
            blanks,
            bytes,
            chars,
            is_between_commas,
            is_between_semicolons,
            seen,
            signs,
            json,
            ..Self::default()
        }
    }
}

impl Evidence {
    /// For a column of CSV. Between commas `2,4` may be a list, and between semicolons `1.234` may be an integer.
    pub fn between(delimiter: &[u8]) -> Self {
        Self { is_between_commas: delimiter == b",", is_between_semicolons: delimiter == b";", ..Self::default() }
    }

    /// A field that may hold any kind of value. Lines must not go backwards.
    #[inline(always)]
    pub fn add(&mut self, text: &str, line: u64) {
        self.add_as_text(text);
        if !self.seen.add_plain(text, self.signs.proofs[0].is_some()) {
            self.add_parsed(text, line, values::parse);
        }
    }

    /// A field that is empty in quotes.
    #[inline]
    pub fn add_blank(&mut self) {
        self.blanks += 1;
    }

    /// A string of JSON, which may be a date or a timestamp, and else is text on purpose.
    #[inline]
    pub fn add_string(&mut self, text: &str, line: u64) {
        self.add_as_text(text);
        if matches!(self.seen, Seen::Numbers(_)) {
            self.become_text();
        } else if !self.seen.add_plain(text, false) {
            self.add_parsed(text, line, values::parse_stamp);
            if self.signs.stray.is_some() {
                self.become_text();
            }
        }
    }

    /// A spreadsheet's date, or its text, which may be a date but never a number.
    pub fn add_text(&mut self, text: &str, line: u64) {
        self.add_as_text(text);
        let takes_stamps = matches!(self.seen, Seen::Nothing | Seen::Stamps(_));
        if self.seen == Seen::Text || (takes_stamps && self.seen.add_plain(text, false)) {
            return;
        }
        if takes_stamps && Style::BOTH.iter().any(|style| values::parse_stamp(text.trim(), *style).is_some()) {
            self.add_parsed(text, line, values::parse_stamp);
        } else {
            let is_typed = Style::BOTH.iter().any(|style| values::parse(text, *style).is_some());
            self.note_stray(text, line, TextReason::of(text).filter(|_| !is_typed).unwrap_or(TextReason::TextCell));
        }
    }

    /// A spreadsheet's time of day or duration, as `Scalar` prints it.
    pub fn add_clock(&mut self, text: &str, is_duration: bool) {
        self.add_as_text(text);
        self.seen.merge(&Seen::Clocks { is_duration, bytes: text.len() as u64 });
    }

    /// A number of JSON, whose syntax has been checked.
    #[inline]
    pub fn add_number(&mut self, text: &str) {
        self.add_as_text(text);
        // Nothing can contradict the point, so the other style's figures are never asked for.
        if !self.seen.add_plain(text, true) {
            self.seen.add(0, Value::Number(values::Number::of_json(text)), text);
        }
    }

    #[inline]
    pub fn add_boolean(&mut self, value: bool) {
        self.add_as_text(if value { "true" } else { "false" });
        self.seen.merge(&Seen::Booleans);
    }

    #[inline(always)]
    fn add_as_text(&mut self, text: &str) {
        self.values += 1;
        if text.len() as u64 > self.chars {
            self.bytes = self.bytes.max(text.len() as u64);
            self.chars = self.chars.max(count_chars(text.as_bytes()));
        }
    }

    #[inline(never)]
    fn add_parsed<'a>(&mut self, text: &'a str, line: u64, parse: impl Fn(&'a str, Style) -> Option<Value<'a>>) {
        let (written, text) = (text.len(), text.trim_matches([' ', '\t', '\u{A0}']));
        self.spelling |= Spelling::PADDED.when(text.len() < written);
        // Once a value has ruled a style out, that is tried only on what the other cannot read.
        let likely = self.signs.proofs.iter().position(Option::is_some);
        let (style, other) = (likely.unwrap_or(0), 1 - likely.unwrap_or(0));
        let first = parse(text, Style::BOTH[style]);
        if let (Some(value), Some(_)) = (first, likely) {
            self.spelling |= Spelling::of(text, &value);
            return self.seen.add(style, value, text);
        }
        let is_alike = |value: &Value| value.is_alike_in_both_styles(text);
        let second = first.filter(is_alike).or_else(|| parse(text, Style::BOTH[other]));
        let witness = || Witness::new(text, line);
        match (first, second) {
            (None, None) => return self.add_stray(text, line),
            (Some(first), Some(second)) if first == second || is_alike(&first) => {}
            (Some(_), Some(_)) => {
                self.signs.doubt.get_or_insert_with(witness);
                self.signs.has_doubtful_comma |= text.contains(',');
            }
            (Some(_), None) => _ = self.signs.proofs[style].get_or_insert_with(witness),
            (None, Some(_)) => _ = self.signs.proofs[other].get_or_insert_with(witness),
        }
        for (style, value) in [(style, first), (other, second)] {
            value.inspect(|value| self.seen.add(style, *value, text));
        }
        first
            .iter()
            .chain(second.iter().filter(|_| second != first))
            .for_each(|value| self.spelling |= Spelling::of(text, value));
    }

    fn add_stray(&mut self, text: &str, line: u64) {
        let Some(reason) = TextReason::of(text) else { return self.become_text() };
        self.note_stray(text, line, reason);
    }

    fn note_stray(&mut self, text: &str, line: u64, reason: TextReason) {
        self.signs.strays += u64::from(matches!(reason, TextReason::Stray | TextReason::TextCell));
        self.signs.nulls += u64::from(reason == TextReason::NullWord);
        self.signs.stray.get_or_insert_with(|| (Witness::new(text, line), reason));
        if self.signs.strays > MAX_STRAYS {
            self.become_text();
        }
    }

    fn become_text(&mut self) {
        (self.seen, self.signs) = (Seen::Text, Signs::default());
    }

    pub fn merge(&mut self, other: &Self) {
        self.values = self.values.saturating_add(other.values);
        self.blanks = self.blanks.saturating_add(other.blanks);
        (self.bytes, self.chars) = (self.bytes.max(other.bytes), self.chars.max(other.chars));
        self.is_between_commas |= other.is_between_commas;
        self.is_between_semicolons |= other.is_between_semicolons;
        self.has_nearly_typed_file |= other.has_nearly_typed_file;
        self.spelling |= other.spelling;
        self.seen.merge(&other.seen);
        self.signs.merge(&other.signs);
        self.json.merge(&other.json);
        if self.seen == Seen::Text || self.signs.strays > MAX_STRAYS {
            self.become_text();
        }
        for (file, logical) in &other.own_types {
            match self.own_types.iter_mut().find(|(_, known)| is_same_kind(known, logical)) {
                Some(known) if known.0 > *file => *known = (*file, logical.clone()),
                Some(_) => {}
                None => self.own_types.push((*file, logical.clone())),
            }
        }
    }

    /// Marks it as that of a whole file, at this position in the listing.
    pub(super) fn of_file(mut self, file: usize) -> Self {
        self.signs.witnesses().for_each(|witness| witness.file = file);
        self.json.set_file(file);
        self.has_nearly_typed_file = self.signs.stray.is_some() && self.signs.strays < self.values;
        self.own_types = Vec::from_iter((self.values > 0).then(|| (file, self.logical_type(Style::BOTH[0]))));
        self
    }

    pub(super) fn own_types(&self) -> &[(usize, LogicalType)] {
        &self.own_types
    }

    /// The type of one file's share of the `whole`. What a single file would leave in doubt, it reads as the rest do.
    pub(super) fn own_type(&self, whole: &Self, decision: &Decision) -> LogicalType {
        match whole.form_made_text(decision) && self.has_values() {
            true => LogicalType::Text,
            false if decision.logical.is_text() || !self.is_addresses() => self.logical_type(decision.style()),
            false => self.seen.logical_type(1).unwrap_or(LogicalType::Text),
        }
    }

    fn form_made_text(&self, decision: &Decision) -> bool {
        decision.logical.is_text() && !self.logical_type(decision.style()).is_text()
    }

    /// That of a file which has just been read, with the values inside arrays and objects.
    pub fn spelling(&self) -> Spelling {
        let own = self.spelling | Spelling::EMPTY_TEXT.when(self.blanks > 0);
        let Some(inside) = &self.json.inside else { return own };
        let fields = inside.fields.entries.iter().map(|field| &field.evidence);
        let own = own | Spelling::MIXED_KEYS.when(inside.fields.has_spellings());
        inside.element.iter().chain(&inside.map).chain(fields).fold(own, |all, child| all | child.spelling())
    }

    pub fn has_values(&self) -> bool {
        self.values > 0
    }

    /// How many values it has as a column of the `target` type.
    pub fn values(&self, target: &LogicalType) -> u64 {
        self.values.saturating_add(if target.is_text() { self.blanks } else { 0 })
    }

    /// The narrowest type that holds every value. `style` counts only where the values allow both.
    pub fn logical_type(&self, style: Style) -> LogicalType {
        if let Some(logical) = self.json.logical_type(style) {
            return logical;
        }
        let is_text = self.signs.stray.is_some() || self.signs.is_contradictory() || self.is_addresses();
        self.seen.logical_type(self.style_index(style)).filter(|_| !is_text).unwrap_or(LogicalType::Text)
    }

    /// How far the values reach in a `target` type that holds them. `None` where only reading them again can tell.
    pub fn value_bounds(&self, target: &LogicalType, style: Style) -> Option<ValueBounds> {
        if let Some(inside) = &self.json.inside {
            let scalars = ValueBounds { bytes: self.bytes, chars: self.chars, ..ValueBounds::default() };
            return Some(inside.value_bounds(target)?.union(scalars));
        }
        if target.is_text() || self.values == 0 {
            return Some(ValueBounds { bytes: self.bytes, chars: self.chars, ..ValueBounds::default() });
        }
        self.seen.value_bounds(target, self.style_index(style))
    }

    fn style_index(&self, style: Style) -> usize {
        let is_second = match self.seen {
            Seen::Stamps(_) => style.day_first,
            _ => style.decimal_comma && self.signs.doubt.is_some(),
        };
        self.signs.proofs.iter().position(Option::is_some).unwrap_or(is_second.into())
    }

    /// Every value is shaped like `192.168.100.200`, which points between thousands would make a number.
    fn is_addresses(&self) -> bool {
        matches!((&self.seen, &self.signs.proofs), (Seen::Numbers([_, second]), [None, Some(_)]) if second.are_addresses())
    }

    /// Between commas, `2,4` is more often a list and `1.100.200` a code. Only the likes of `1.234,5` are beyond doubt.
    fn may_be_lists(&self) -> bool {
        let is_weak = matches!(
            (&self.seen, &self.signs.proofs),
            (Seen::Numbers([_, second]), [None, Some(_)]) if !second.has_grouped_fraction()
        );
        is_weak && self.is_between_commas && !self.is_between_semicolons
    }
}

/// Whether files of these two types make a column of more than text.
fn is_same_kind(one: &LogicalType, other: &LogicalType) -> bool {
    let kind = |logical: &LogicalType| match logical {
        LogicalType::Boolean => 0,
        LogicalType::Timestamp { zoned: true, .. } => 1,
        _ if logical.has_days() => 2,
        _ if logical.is_text() => 3,
        LogicalType::Time { .. } | LogicalType::Duration { .. } => 4,
        _ => 5,
    };
    kind(one) == kind(other)
}
