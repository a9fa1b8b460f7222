//! A profile as a plain value: types, columns, sizing and merging.

pub mod calendar;
mod column;
mod column_list;
mod declared;
mod grow;
mod jdbc;
mod logical;
mod logical_text;
mod matching;
pub mod scalar;
mod widen;

pub use column::{Column, DayRange, Declaration, Detail, LENGTH_CAP, MAX_DIMENSIONS, MIN_LENGTH, length_class};
pub use column_list::parse_column_list;
pub use declared::{ANY_DECIMAL, DeclaredType};
pub use grow::{grow, set_aside, widest};
pub use jdbc::{JdbcType, Reading};
pub use logical::{Field, LogicalType, MAX_DECIMAL_PRECISION, MAX_NESTING};
pub use matching::{Identity, Matched, NameIndex, match_names, pair_columns, pair_identities, pair_names};
pub use widen::{covers, widen, widen_small};

/// The most columns, counting nested fields, that a source may have.
pub const MAX_COLUMNS: usize = 100_000;
/// The longest name of a column or field in a file.
pub const MAX_NAME_BYTES: usize = 16 << 10;

/// One version of a stored profile.
#[derive(Clone, Debug, Default)]
pub struct Profile {
    pub name: String,
    /// `profile_type`, such as `PARQUET`.
    pub kind: String,
    pub object_name: String,
    pub columns: Vec<Column>,
    /// What `widest` makes of all versions from the baseline to this one.
    pub bounds: Vec<Column>,
    /// The last definition of each column that has left since the baseline.
    pub departed: Vec<Column>,
}

impl Profile {
    /// Whether it was written down as a list of columns, with no data behind it.
    pub fn is_declared(&self) -> bool {
        self.kind == "COLUMNS"
    }
}
