//! The vocabulary for changing a table. Whatever a dialect cannot do in place is done by a rebuild.

use super::Conversions;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cost {
    Metadata,
    Rewrite,
    Rebuild,
}

impl Cost {
    pub fn label(self) -> &'static str {
        match self {
            Self::Metadata => "metadata",
            Self::Rewrite => "rewrite",
            Self::Rebuild => "rebuild",
        }
    }
}

/// The ways in which a column's rendered type changes. All but the last two keep every value.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Retype {
    /// Bounded text grows.
    TextLength,
    /// Bounded text becomes the widest text type.
    TextToWidest,
    BinaryLength,
    BinaryToWidest,
    Integer,
    /// To a decimal of scale 0.
    IntegerToDecimal,
    /// A decimal grows at the same scale.
    Precision,
    /// An integer or decimal gains digits after the point.
    Scale,
    FloatToDouble,
    IntegerToDouble,
    /// A time or timestamp gains fractional digits.
    Digits,
    DateToTimestamp,
    /// INT96 values, which are in UTC, turn out to be instants or not to be.
    Zone,
    Nested,
    ToText,
    Convert,
}

impl Retype {
    pub const ALL: &[Self] = &[
        Self::TextLength,
        Self::TextToWidest,
        Self::BinaryLength,
        Self::BinaryToWidest,
        Self::Integer,
        Self::IntegerToDecimal,
        Self::Precision,
        Self::Scale,
        Self::FloatToDouble,
        Self::IntegerToDouble,
        Self::Digits,
        Self::DateToTimestamp,
        Self::Zone,
        Self::Nested,
        Self::ToText,
        Self::Convert,
    ];

    /// Only the room for text or bytes grows.
    pub fn is_length(self) -> bool {
        matches!(self, Self::TextLength | Self::TextToWidest | Self::BinaryLength | Self::BinaryToWidest)
    }
}

/// Statements with `{table}`, `{column}`, `{type}`, and `{definition}` for the column as `CREATE TABLE` has it.
/// None at all means that the column is already as wanted.
#[derive(Clone, Copy)]
pub struct Action {
    pub statements: &'static [&'static str],
    pub cost: Cost,
    /// It cannot run inside a transaction, although the dialect's other DDL can.
    pub needs_autocommit: bool,
    pub note: &'static str,
}

impl Action {
    pub const NOTHING: Self = Self::metadata(&[]);

    pub const fn metadata(statements: &'static [&'static str]) -> Self {
        Self { statements, cost: Cost::Metadata, needs_autocommit: false, note: "" }
    }

    pub const fn rewrite(statements: &'static [&'static str]) -> Self {
        Self { cost: Cost::Rewrite, ..Self::metadata(statements) }
    }
}

/// A test of a column's name and type, and how to add one that passes it. `None` is a rebuild.
pub type SpecialAdd = (fn(&str, &str) -> bool, Option<Action>);

pub struct Alter {
    /// Whether DDL is undone by a rollback.
    pub transactional: bool,
    pub add: Action,
    /// The first that suits a column replaces `add`.
    pub special_adds: &'static [SpecialAdd],
    /// For a column that returns, and that the table may still have.
    pub add_if_missing: Option<Action>,
    pub drop: Option<Action>,
    /// From `{old_column}` to `{column}`.
    pub rename: Option<Action>,
    pub drop_not_null: Option<Action>,
    /// Whether `drop_not_null` does no harm to a column that allows nulls already.
    pub drop_not_null_repeats: bool,
    /// The first entry that lists a change applies.
    pub retype: &'static [(&'static [Retype], Action)],
    /// Gives the column the `{value}` of a conversion that `retype` would not make by itself.
    pub convert: Option<Action>,
    pub conversions: Conversions,
    /// Whether a table has a record of the files that were loaded, which a new table would lack.
    pub remembers_files: bool,
    /// Whether a column that cannot change its type is replaced by a copy, which spares the table a rebuild.
    pub replaces_columns: bool,
    /// Whether changes are rationed, so that one statement adds all new columns.
    pub joins_adds: bool,
    /// A query that fails if `{differs}` holds for the one row of `{counts}`.
    pub proof: &'static str,
    /// From `{table}` to `{new_table}`, whose last part is `{new_name}`.
    pub rename_table: &'static str,
}

impl Alter {
    /// `None` if the target cannot make the change in place.
    pub fn retype_action(&self, retype: Retype) -> Option<Action> {
        self.retype.iter().find(|(kinds, _)| kinds.contains(&retype)).map(|(_, action)| *action)
    }

    pub const STANDARD: Self = Self {
        transactional: false,
        add: Action::metadata(&["ALTER TABLE {table} ADD COLUMN {definition}"]),
        special_adds: &[],
        add_if_missing: Some(Action::metadata(&["ALTER TABLE {table} ADD COLUMN IF NOT EXISTS {definition}"])),
        drop: Some(Action::metadata(&["ALTER TABLE {table} DROP COLUMN {column}"])),
        rename: Some(Action::metadata(&["ALTER TABLE {table} RENAME COLUMN {old_column} TO {column}"])),
        drop_not_null: Some(Action::metadata(&["ALTER TABLE {table} ALTER COLUMN {column} DROP NOT NULL"])),
        drop_not_null_repeats: true,
        retype: &[],
        convert: None,
        conversions: Conversions::SAFE,
        remembers_files: false,
        replaces_columns: false,
        joins_adds: false,
        proof: "SELECT CAST(CASE WHEN {differs} THEN 'the copy is incomplete' ELSE '1' END AS INTEGER)\nFROM {counts}",
        rename_table: "ALTER TABLE {table} RENAME TO {new_name}",
    };
}
