//! Keeps a row within the target's limits by spilling: giving a text or binary column the unbounded type.

use super::plan::TargetColumn;
use super::requirement::{TypeRequirement, Width};
use crate::dialect::{Dialect, RowLimit};
use crate::error::{Code, Error};
use crate::model::Profile;

/// A column's place in the row.
pub(super) struct Slot {
    /// Every type that it has while the statements run.
    pub types: Vec<String>,
    /// The unbounded type, if it can be given one.
    pub spill: Option<String>,
}

impl Slot {
    pub fn of(column: &TargetColumn, dialect: &Dialect) -> Self {
        Self { types: vec![column.sql_type.clone()], spill: spilled(column, dialect).map(|column| column.sql_type) }
    }

    pub fn size(&self, limit: &RowLimit) -> u64 {
        self.types.iter().map(|sql| size_of(sql, limit)).max().unwrap_or(0)
    }
}

pub(super) fn size_of(sql_type: &str, limit: &RowLimit) -> u64 {
    let (name, argument) = name_and_argument(sql_type);
    (limit.size)(&name, argument.unwrap_or(1))
}

fn name_and_argument(sql_type: &str) -> (String, Option<u64>) {
    let name = sql_type.trim_start().split(|c: char| !c.is_ascii_alphanumeric()).next().unwrap_or_default();
    let first_argument = sql_type
        .split_once('(')
        .and_then(|(_, rest)| rest.trim_start().split(|c: char| !c.is_ascii_digit()).next()?.parse::<u32>().ok());
    (name.to_ascii_uppercase(), first_argument.map(u64::from))
}

/// The size includes a bit for each column, which marks its NULLs.
pub(super) fn row_size(sizes: impl ExactSizeIterator<Item = u64>, limit: &RowLimit) -> u64 {
    limit.overhead + (sizes.len() as u64).div_ceil(8) + sizes.sum::<u64>()
}

/// `None` if the column has no bounded text or binary type, or the caller chose its type.
pub(super) fn spilled(column: &TargetColumn, dialect: &Dialect) -> Option<TargetColumn> {
    let mut wide = column.clone();
    wide.widest.width = Width::Unbounded;
    wide.retype(dialect, TypeRequirement { width: Width::Unbounded, ..column.requirement.clone() });
    (is_unbounded(&wide, dialect) && wide.sql_type != column.sql_type).then_some(wide)
}

pub(super) fn is_unbounded(column: &TargetColumn, dialect: &Dialect) -> bool {
    [&dialect.types.text].into_iter().chain(&dialect.types.binary).any(|rule| rule.widest == column.sql_type)
}

/// The positions to spill, and a warning if that is not enough. Of two equally wide columns the later goes first,
/// since keys tend to lead.
pub(super) fn make_room(mut slots: Vec<Slot>, dialect: &Dialect) -> (Vec<usize>, Option<Error>) {
    let total = |slots: &[Slot], limit| row_size(slots.iter().map(|slot| slot.size(limit)), limit);
    let mut chosen = Vec::new();
    for limit in dialect.create.row_limits {
        let mut size = total(&slots, limit);
        if size <= limit.bytes {
            continue;
        }
        let saving = |(position, slot): (usize, &Slot)| {
            Some((slot.size(limit).saturating_sub(size_of(slot.spill.as_ref()?, limit)), position))
        };
        let mut savings: Vec<_> = slots.iter().enumerate().filter_map(saving).filter(|(bytes, _)| *bytes > 0).collect();
        savings.sort_unstable();
        while size > limit.bytes
            && let Some((bytes, position)) = savings.pop()
        {
            slots[position].types = slots[position].spill.take().into_iter().collect();
            chosen.push(position);
            size -= bytes;
        }
    }
    let passed = dialect.create.row_limits.iter().find(|limit| total(&slots, limit) > limit.bytes);
    (chosen, passed.map(|limit| too_wide(limit.of, total(&slots, limit), limit.bytes, dialect)))
}

/// Which columns `CREATE TABLE` spills.
pub(super) fn spills<'a>(
    columns: impl IntoIterator<Item = &'a TargetColumn>,
    dialect: &Dialect,
) -> (Vec<usize>, Option<Error>) {
    if dialect.create.row_limits.is_empty() {
        return (Vec::new(), None);
    }
    make_room(columns.into_iter().map(|column| Slot::of(column, dialect)).collect(), dialect)
}

pub(super) fn spill(column: &mut TargetColumn, dialect: &Dialect) -> bool {
    spilled(column, dialect).map(|wide| *column = wide).is_some()
}

/// A warning if a row of these columns may not fit a page. No choice of type helps, since long values leave the row anyway.
pub(super) fn too_long_tuple<'a>(
    columns: impl IntoIterator<Item = &'a TargetColumn>,
    profile: &Profile,
    dialect: &Dialect,
) -> Option<Error> {
    const HEADER: u64 = 23;
    let limit = dialect.create.tuple_limit?;
    let (mut count, mut values, mut least) = (0_u64, 0_u64, u64::MAX);
    for (name, argument) in columns.into_iter().map(|column| name_and_argument(&column.sql_type)) {
        let (size, alignment) = (limit.layout)(&name, argument);
        (count, values, least) = (count + 1, values.next_multiple_of(alignment) + size, least.min(size));
    }
    let has_nulls =
        profile.columns.iter().any(|column| column.detail.as_ref().is_some_and(|detail| detail.null_count > 0));
    let with_null = (HEADER + count.div_ceil(8)).next_multiple_of(8) + values.saturating_sub(least);
    let size = (HEADER.next_multiple_of(8) + values).max(if has_nulls { with_null } else { 0 });
    (size > limit.bytes).then(|| too_wide("a row", size, limit.bytes, dialect))
}

fn too_wide(what: &str, size: u64, most: u64, dialect: &Dialect) -> Error {
    Error::new(Code::DoesNotFit, format!("{what} can take {size} bytes, and {} allows {most}", dialect.name))
        .with_detail("No wider type makes room. The table, or its longest rows, may be refused.")
        .with_hint("Narrow some columns with option \"column_types\", or build several tables from render_columns.")
}
