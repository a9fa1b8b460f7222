//! What a PostgreSQL table needs before it can take a profile's rows. It never loses a constraint or a domain.

use super::History;
use crate::dialect;
use crate::diff::Version;
use crate::error::{Result, Warned};
use crate::model::{LogicalType, Profile, pair_names};
use crate::render::{self, Placement, RenderOptions};

/// A table in a database. Columns go by their positions in its `shape`.
pub trait LiveTable {
    /// As it is declared.
    fn shape(&self) -> Profile;

    fn has_users_type(&self, column: usize) -> bool;

    /// Whether `Evolution::is_free` holds for the column, and it has only NULLs.
    fn is_unused(&self, column: usize) -> Result<bool>;

    /// Of the profile that is being loaded.
    fn older_version(&self, number: i32) -> Result<Option<Version>>;
}

pub struct Evolution {
    pub placements: Warned<Vec<Placement>>,
    /// The columns that are text only because the profile once had the null type for them, and hold no value.
    pub untyped: Vec<usize>,
}

impl Evolution {
    /// For an `ALTER TABLE` that fails.
    pub const HINT: &str = "The table needs wider or further columns for the files. Make that change yourself, as its owner and after \
        dropping any view that stands in its way. diff_table lists what it lacks.";

    pub fn plan(table: &impl LiveTable, history: &History, profile: &Profile, options: &RenderOptions) -> Result<Self> {
        let (mut shape, dialect) = (table.shape(), dialect::find("postgresql")?);
        let mut placements = render::evolution(&shape, profile, dialect, options)?;
        let untyped = untyped_columns(table, history, profile, &placements.value)?;
        if !untyped.is_empty() {
            for index in &untyped {
                shape.columns[*index].detail.iter_mut().for_each(|detail| detail.logical_type = LogicalType::Null);
            }
            placements = render::evolution(&shape, profile, dialect, options)?;
        }
        for placement in &mut placements.value {
            if placement.existing.is_some_and(|index| table.has_users_type(index)) {
                placement.new_type = None;
            }
        }
        Ok(Self { placements, untyped })
    }

    pub fn changes_nothing(&self) -> bool {
        self.placements.value.iter().all(|placement| placement.new_type.is_none())
    }

    /// A query that has a row if the role may change the column, and nothing such as a view or a default depends on it.
    pub fn is_free(table: u32, number: i16) -> String {
        format!(
            "SELECT FROM pg_catalog.pg_class c
              WHERE c.oid OPERATOR(pg_catalog.=) '{table}' AND c.relkind OPERATOR(pg_catalog.=) ANY ('{{r,p}}')
                AND pg_catalog.pg_has_role(c.relowner, 'USAGE')
                AND NOT EXISTS (SELECT FROM pg_catalog.pg_depend
                                 WHERE (refclassid, refobjid, refobjsubid) OPERATOR(pg_catalog.=) (c.tableoid, c.oid, {number}))"
        )
    }

    /// `ALTER COLUMN ... TYPE` resets a column's storage and compression to those of the new type. These actions set them
    /// again, each to follow `ALTER COLUMN name`. The arguments are the catalog's letters; `defaults` are the two types'.
    pub fn storage_actions(storage: u8, compression: u8, [old_default, new_default]: [u8; 2]) -> Vec<&'static str> {
        let storage = match storage {
            chosen if chosen == old_default => None,
            b'p' => Some("SET STORAGE PLAIN"),
            b'e' => Some("SET STORAGE EXTERNAL"),
            b'm' => Some("SET STORAGE MAIN"),
            _ => Some("SET STORAGE EXTENDED"),
        };
        let compression = match compression {
            b'p' => Some("SET COMPRESSION pglz"),
            b'l' => Some("SET COMPRESSION lz4"),
            _ => None,
        };
        // A type that is always stored plain has no such choices.
        storage.into_iter().chain(compression).filter(|_| new_default != b'p').collect()
    }
}

fn untyped_columns(
    table: &impl LiveTable,
    history: &History,
    profile: &Profile,
    placements: &[Placement],
) -> Result<Vec<usize>> {
    let mut candidates = Vec::new();
    for placement in placements.iter().filter(|placement| placement.may_be_untyped) {
        if let Some(index) = placement.existing
            && table.is_unused(index)?
        {
            candidates.push((index, &*profile.columns[placement.index].name));
        }
    }
    let (mut untyped, mut number) = (Vec::new(), history.newest.number - 1);
    while !candidates.is_empty()
        && number > 0
        && let Some(version) = table.older_version(number)?
    {
        let names = version.columns.iter().map(|column| &*column.name);
        let mut earlier = pair_names(names, candidates.iter().map(|(_, name)| *name)).into_iter();
        let was_null = |_: &mut _| {
            earlier.next().flatten().is_some_and(|index| version.columns[index].logical_type() == LogicalType::Null)
        };
        untyped.extend(candidates.extract_if(.., was_null).map(|(index, _)| index));
        number -= 1;
    }
    Ok(untyped)
}
