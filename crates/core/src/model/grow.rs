//! How a profile grows from one write to the next: lengths rise, types widen, nullable stays nullable.

use std::collections::HashSet;

use super::{Column, DayRange, Detail, JdbcType, LENGTH_CAP, LogicalType, Reading, pair_columns, widen, widen_small};

/// Freshly measured `columns`, each grown to the bound that earlier writes set for it.
pub fn grow(bounds: &[Column], columns: &[Column]) -> Vec<Column> {
    let grown = |(column, bound): (&Column, Option<usize>)| match bound {
        Some(index) => grow_column(&bounds[index], column),
        None => column.clone(),
    };
    columns.iter().zip(pair_columns(bounds, columns)).map(grown).collect()
}

/// The bounds after `columns` were written: every column ever seen, at its widest. They keep their first
/// spelling and their order of first appearance, from which target names are derived. Only a lake table's rename
/// changes a name: the column's own, and that of a column which has left and whose name it takes.
pub fn widest(bounds: &[Column], columns: &[Column]) -> Vec<Column> {
    let (mut widest, mut has_left, mut claimed) = (bounds.to_vec(), vec![true; bounds.len()], HashSet::new());
    for (column, bound) in columns.iter().zip(pair_columns(bounds, columns)) {
        let kept = bound.map(|index| &bounds[index]).filter(|old| !old.identity().is_renamed_to(column.identity()));
        if kept.is_none() && column.field_key().is_some() {
            claimed.insert(column.name.to_lowercase());
        }
        let column = Column { name: kept.unwrap_or(column).name.clone(), expression: None, ..column.clone() };
        match bound {
            Some(index) => {
                widest[index] = Column { name: column.name.clone(), ..grow_column(&bounds[index], &column) };
                has_left[index] = false;
            }
            None => widest.push(column),
        }
    }
    if !claimed.is_empty() {
        let mut taken = widest.iter().map(|column| column.name.to_lowercase()).collect();
        for (bound, _) in widest.iter_mut().zip(has_left).filter(|(_, has_left)| *has_left) {
            if claimed.contains(&bound.name.to_lowercase()) {
                bound.name = set_aside(&bound.name, "dropped", &mut taken);
            }
        }
    }
    for detail in widest.iter_mut().filter_map(|column| column.detail.as_mut()) {
        (detail.null_count, detail.row_count) = (0, 0);
    }
    widest
}

/// A name such as `note_dropped`, for a column that has to give up its own. `taken` is in lower case, and gains it.
pub fn set_aside(name: &str, reason: &str, taken: &mut HashSet<String>) -> String {
    let numbered = (2..).map(|number: usize| format!("{name}_{reason}_{number}"));
    let mut names = [format!("{name}_{reason}")].into_iter().chain(numbered);
    names.find(|name| taken.insert(name.to_lowercase())).expect("there is no last number")
}

fn grow_column(old: &Column, new: &Column) -> Column {
    let length = old.length.max(new.length);
    let Some(fresh) = &new.detail else { return grow_by_legacy_row(old, new, length) };

    let has_values = fresh.null_count < fresh.row_count || fresh.is_declared;
    let (before, after) = (old.logical_type(), &fresh.logical_type);
    // A legacy row that says the same adds nothing but an estimate, which must not become a fact.
    let same_label = old.detail.is_none() && old.jdbc_id() == new.jdbc_id() && old.scale == new.scale;
    let earlier = old.detail.as_ref();
    let is_small = earlier.is_some_and(Detail::has_only_small_integers) && fresh.has_only_small_integers();
    let both = if is_small { widen_small(&[&before, after], false) } else { widen(&[&before, after], false) };
    let logical_type = match both.or_else(|| kept_type(&before, fresh)) {
        _ if same_label => after.clone(),
        _ if !has_values && before != LogicalType::Null => before.clone(),
        Some(both) => both,
        None => after.clone(),
    };

    // Values that were measured in another type are known by their bytes, or only by their length class.
    let stays_text = has_values && logical_type.is_text() && !after.is_text();
    let as_text = fresh.max_length.or(new.length.map(|length| length as u64)).filter(|_| stays_text);
    let longest =
        |earlier: Option<u64>, fresh: Option<u64>, applies: bool| earlier.max(fresh).max(as_text).filter(|_| applies);
    let was_small = earlier.is_some_and(Detail::has_only_small_integers) || !before.has_wide_integers();
    // ELTMaestro's cap says nothing about the longest value that it hides.
    let hidden = earlier.is_none_or(|detail| detail.max_length.is_none())
        && old.length >= Some(LENGTH_CAP as i64)
        && fresh.max_length <= Some(LENGTH_CAP);
    let detail = Detail {
        nullable: fresh.nullable || old.nullable() == Some(true),
        max_length: longest(
            earlier.and_then(|d| d.max_length),
            fresh.max_length,
            logical_type.has_exact_length() && !hidden,
        ),
        max_chars: longest(earlier.and_then(|d| d.max_chars), fresh.max_chars, logical_type.is_text() && !hidden),
        declared_length: fresh
            .declared_length
            .max(earlier.and_then(|d| d.declared_length))
            .filter(|_| fresh.declared_length.is_some()),
        days: DayRange::union(earlier.and_then(|d| d.days), fresh.days).filter(|_| logical_type.has_days()),
        estimated_whole_digits: old.estimated_whole_digits().filter(|_| logical_type.precision().is_some()),
        fits_double: was_small
            && (fresh.has_only_small_integers() || !has_values)
            && (fresh.fits_double || earlier.is_some_and(|d| d.fits_double))
            && !logical_type.is_text(),
        is_padded_integer: fresh.is_padded_integer && logical_type.is_text(),
        has_infinity: fresh.has_infinity || earlier.is_some_and(|d| d.has_infinity),
        logical_type,
        ..fresh.clone()
    };
    let labelled = labelled(new, &detail.logical_type);
    Column { length, detail: Some(detail), ..labelled }
}

/// Where fresh values can be read in two ways, the way that the profile has read them so far.
fn kept_type(before: &LogicalType, fresh: &Detail) -> Option<LogicalType> {
    let is_mixed = fresh.fits_double && fresh.logical_type.any(&|logical| *logical == LogicalType::Double);
    match before {
        LogicalType::Int { .. } if fresh.is_padded_integer => {
            let bits = if fresh.max_length <= Some(9) { 32 } else { 64 };
            widen(&[before, &LogicalType::signed(bits)], false)
        }
        LogicalType::Text if is_mixed || fresh.only_in_folders => Some(LogicalType::Text),
        _ => None,
    }
}

/// A legacy row keeps what is known of its bound for as long as it says nothing new.
fn grow_by_legacy_row(old: &Column, new: &Column, length: Option<i64>) -> Column {
    let (before, after) = (old.logical_type(), new.logical_type());
    let same_label = old.jdbc_id() == new.jdbc_id() && old.scale == new.scale;
    let is_longer = new.length > old.length;
    let mut grown = match widen(&[&before, &after], false) {
        _ if same_label && !(is_longer && after.precision().is_some()) => Column { length, ..old.clone() },
        Some(both) if both == after => Column { length, ..new.clone() },
        Some(both) if both == before && old.detail.is_none() => Column { length, ..old.clone() },
        Some(both) => Column { length, detail: Some(Detail::of(both.clone())), ..labelled(new, &both) },
        None => Column { length, ..new.clone() },
    };
    if let Some(detail) = &mut grown.detail {
        detail.estimated_whole_digits = old.estimated_whole_digits().max(new.estimated_whole_digits());
        if is_longer {
            (detail.max_length, detail.max_chars) = (None, None);
        }
    }
    grown
}

impl Column {
    /// The most digits before the point that a table rendered from ELTMaestro's rows may have for it.
    pub fn estimated_whole_digits(&self) -> Option<u32> {
        match (&self.detail, self.read_legacy_type()) {
            (Some(detail), _) => detail.estimated_whole_digits,
            (None, (logical, Reading::EstimatedPrecision)) => logical.exact_digits().map(|digits| digits.0),
            _ => None,
        }
    }
}

fn labelled(column: &Column, logical: &LogicalType) -> Column {
    Column { data_type: JdbcType::of(logical).to_string(), scale: Some(logical.scale() as i32), ..column.clone() }
}
