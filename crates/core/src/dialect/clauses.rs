//! The vocabulary for a table's keys and partitions. What each target makes of them is in the files below.

mod databases;
mod lakes;
mod warehouses;

use super::Dialect;
use crate::model::LogicalType;

/// In the order of their clauses.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum KeyKind {
    Primary,
    Distribution,
    Partition,
    Sort,
}

impl KeyKind {
    pub const ALL: [Self; 4] = [Self::Primary, Self::Distribution, Self::Partition, Self::Sort];

    pub fn option(self) -> &'static str {
        ["primary_key", "distribution_key", "partition_by", "sort_key"][self as usize]
    }
}

/// A target's clause for each `KeyKind`, or a sentence on why it has none.
pub type Clauses = [Result<Clause, &'static str>; 4];

pub struct KeyColumn<'a> {
    pub logical: &'a LogicalType,
    /// In upper case.
    pub sql_type: String,
    /// From its first date to its last, or 0 if that is unknown.
    pub days: i64,
}

impl KeyColumn<'_> {
    fn is_one_of(&self, types: &[&str]) -> bool {
        types.iter().any(|name| self.sql_type.starts_with(name))
    }

    fn is_nested(&self) -> bool {
        self.logical.is_nested() || *self.logical == LogicalType::Variant
    }

    fn is_timestamp(&self) -> bool {
        matches!(self.logical, LogicalType::Timestamp { .. } | LogicalType::Int96)
    }

    /// The number in its type's parentheses.
    fn length(&self) -> Option<u64> {
        self.sql_type.split(['(', ')', ',', ' ']).nth(1)?.parse().ok()
    }
}

/// The limit on the sum of the columns' sizes, and the size of each.
pub type SizeLimit = (u64, fn(&KeyColumn) -> u64);

#[derive(Clone, Copy)]
pub struct Clause {
    /// With `{values}`.
    pub template: &'static str,
    /// For more than one column, where that differs.
    pub several: Option<&'static str>,
    /// What stands for a `{column}` among the values.
    pub value: fn(&KeyColumn) -> &'static str,
    pub place: Place,
    pub most_columns: usize,
    pub most_bytes: Option<SizeLimit>,
    pub refuses: fn(&KeyColumn) -> bool,
    /// A warning about a column, which completes "in <target>, ...".
    pub caveat: fn(&KeyColumn) -> Option<&'static str>,
    pub enforcement: Enforcement,
    pub needs_not_null: bool,
    /// A type that its columns must not have, and the one to take instead.
    pub replaces_type: Option<(&'static str, &'static str)>,
    /// Ends the statement if one of its columns can be NULL.
    pub nullable_setting: &'static str,
    pub with_primary_key: WithPrimaryKey,
    /// It cannot stand beside that clause.
    pub yields_to: Option<KeyKind>,
    /// It cannot stand beside these `{extras}`, and why.
    pub not_with_extras: Option<(&'static str, &'static str)>,
    /// It cannot hold all the table's columns.
    pub needs_other_column: bool,
    pub in_temporary: bool,
    pub freezes: Freezes,
    /// A statement that follows, with `{table}` and `{partition}`, a table beside it that takes every row.
    pub default_partition: Option<&'static str>,
}

/// Where a clause goes in `Create::table`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Place {
    /// After the last column.
    Body,
    After(&'static str),
    Instead(&'static str),
    End,
    /// In a closing `WITH (...)`, where each value is a literal.
    Property,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Enforcement {
    /// Also for a clause that promises nothing.
    Enforced,
    Unenforced,
    /// Not enforced, and yet the planner relies on it.
    Trusted,
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum WithPrimaryKey {
    Free,
    /// Its columns must be among those of the primary key.
    Within,
    /// The same, and it is the primary key unless given.
    WithinOrSame,
    /// It must begin with the primary key, and is that unless given.
    BeginsOrSame,
}

/// What no ALTER can do in place while the table has the clause.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Freezes {
    Nothing,
    /// Change one of its columns.
    Columns,
    /// That, or drop any column.
    ColumnsAndDrops,
}

const CLAUSE: Clause = Clause {
    template: "",
    several: None,
    value: |_| "{column}",
    place: Place::End,
    most_columns: usize::MAX,
    most_bytes: None,
    refuses: |column| column.is_nested(),
    caveat: |_| None,
    enforcement: Enforcement::Enforced,
    needs_not_null: false,
    replaces_type: None,
    nullable_setting: "",
    with_primary_key: WithPrimaryKey::Free,
    yields_to: None,
    not_with_extras: None,
    needs_other_column: false,
    in_temporary: true,
    freezes: Freezes::Columns,
    default_partition: None,
};

const PRIMARY: Clause =
    Clause { template: "PRIMARY KEY ({values})", place: Place::Body, needs_not_null: true, ..CLAUSE };
const PARTITION: Clause = Clause { template: "PARTITION BY ({values})", in_temporary: false, ..CLAUSE };
const CLUSTER: Clause = Clause { template: "CLUSTER BY ({values})", ..CLAUSE };

const NO_PRIMARY: Result<Clause, &str> = Err("It has no primary keys.");
const NO_DISTRIBUTION: Result<Clause, &str> = Err("Its tables are not spread over nodes by a column.");
const NO_SORT: Result<Clause, &str> = Err("Its tables keep no order but that of an index.");
const SORT_INSTEAD: Result<Clause, &str> = Err("It has no partitions to declare; option \"sort_key\" serves instead.");

impl Dialect {
    pub fn clause(&self, kind: KeyKind) -> Result<&'static Clause, &'static str> {
        let all = [databases::CLAUSES, lakes::CLAUSES, warehouses::CLAUSES];
        let own = all.into_iter().flatten().find(|(name, _)| *name == self.name);
        own.ok_or("No such clause is known for it.")?.1[kind as usize].as_ref().map_err(|why| *why)
    }
}
