//! Values that make text of a column which seems meant to have a type.

use serde::{Deserialize, Serialize};

use super::values::Style;
use super::{dates, numbers};

const NULL_WORDS: [&str; 9] = ["null", "na", "n/a", "#n/a", "\\n", "none", "nil", "-", "(null)"];
const LONGEST_UNIT: usize = 3;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub enum TextReason {
    NullWord,
    ShortYear,
    /// A number with a unit, brackets, a sign behind it, or full-width digits.
    Adorned,
    Stray,
    /// A spreadsheet's cell that holds a number or a date as text.
    TextCell,
}

pub fn is_null_word(text: &str) -> bool {
    text.is_empty() || NULL_WORDS.iter().any(|word| word.eq_ignore_ascii_case(text))
}

fn is_adorned(text: &str) -> bool {
    let bare = match text.split_once([' ', '\u{A0}']) {
        Some((number, unit)) if unit.len() <= LONGEST_UNIT && unit.chars().all(char::is_alphabetic) => number,
        _ => text,
    };
    let bare = bare.trim_matches(['(', ')', '-', '%', '$', '€', '£', '¥', ' ', '\u{A0}']);
    let narrow = |c: char| match c {
        '\u{FF0C}'..='\u{FF19}' => char::from((u32::from(c) - 0xFEE0) as u8),
        _ => c,
    };
    let bare: String = bare.chars().map(narrow).collect();
    Style::BOTH.iter().any(|style| numbers::parse(bare.trim_start_matches('-'), style.decimal_comma).is_some())
}

impl TextReason {
    /// For a value that has no type. `None` for a code such as 007, which is text on purpose.
    pub fn of(text: &str) -> Option<Self> {
        if is_null_word(text) {
            Some(Self::NullWord)
        } else if text.trim_start_matches('+').bytes().all(|byte| byte.is_ascii_digit()) {
            None
        } else if dates::has_short_year(text) {
            Some(Self::ShortYear)
        } else if text.len() < 100 && is_adorned(text) {
            Some(Self::Adorned)
        } else {
            Some(Self::Stray)
        }
    }

    pub fn hint(self) -> &'static str {
        match self {
            Self::NullWord => "If it stands for NULL, say so in option \"null\".",
            Self::TextCell => {
                "The cell is stored as text, or is of another kind than the rest. Convert it in the spreadsheet."
            }
            Self::ShortYear => "Write years with four digits.",
            Self::Adorned => "Write numbers in plain digits with the sign in front, without units or brackets.",
            Self::Stray => {
                "Remove rows of totals or units, skip a first header with option \"skip\", or name the value in option \"null\"."
            }
        }
    }
}
