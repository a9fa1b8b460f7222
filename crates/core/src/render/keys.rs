//! Which of the keys that the caller asks for a table can have.

mod alter;
mod clauses;
mod options;

use std::collections::HashMap;

pub(super) use alter::fit_keys;
pub use options::KeyOptions;

use super::options::RenderOptions;
use super::plan::TargetColumn;
use super::requirement::Days;
use crate::dialect::KeyKind::{self, Primary};
use crate::dialect::{Clause, Dialect, Enforcement, KeyColumn, WithPrimaryKey};
use crate::error::{Code, Error, Result, excerpt};
use crate::model::Profile;

/// For each `KeyKind`, the names that its columns have in the table. Each has a clause, and keeps its limits.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Keys {
    names: [Vec<String>; 4],
    /// They are for a table that is to replace another, beside which it first has to stand.
    is_rebuild: bool,
}

/// A table's columns by their positions in the profile, where it has them.
type Columns<'a> = HashMap<usize, &'a TargetColumn>;

impl Keys {
    pub(super) fn choose(
        profile: &Profile,
        dialect: &Dialect,
        columns: &[TargetColumn],
        options: &RenderOptions,
        warnings: &mut Vec<Error>,
    ) -> Result<Self> {
        let by_index = columns.iter().map(|column| (column.index, column)).collect();
        let table = Table { profile, dialect, columns: by_index, is_temporary: options.temporary };
        Ok(table.keys(&options.keys.positions(profile)?, warnings))
    }

    fn of(&self, kind: KeyKind) -> &[String] {
        &self.names[kind as usize]
    }

    /// The keys that the table has, each with its clause.
    fn given(&self, dialect: &Dialect) -> impl Iterator<Item = (&'static Clause, &[String])> {
        let kinds = KeyKind::ALL.into_iter().filter(|kind| !self.of(*kind).is_empty());
        kinds.filter_map(move |kind| Some((dialect.clause(kind).ok()?, self.of(kind))))
    }
}

struct Table<'a> {
    profile: &'a Profile,
    dialect: &'a Dialect,
    columns: Columns<'a>,
    is_temporary: bool,
}

impl Table<'_> {
    fn keys(&self, wanted: &[Vec<usize>; 4], warnings: &mut Vec<Error>) -> Keys {
        let mut keys = Keys::default();
        for (kind, positions) in KeyKind::ALL.into_iter().zip(wanted).filter(|(_, positions)| !positions.is_empty()) {
            match self.key(kind, positions, &keys) {
                Ok((clause, columns)) => {
                    warnings.extend(self.cautions(kind, clause, &columns));
                    keys.names[kind as usize] = columns.iter().map(|column| column.name.clone()).collect();
                }
                Err(why) => warnings.push(self.left_out(kind, why)),
            }
        }
        for kind in KeyKind::ALL {
            let follows = self.dialect.clause(kind).is_ok_and(|clause| {
                matches!(clause.with_primary_key, WithPrimaryKey::WithinOrSame | WithPrimaryKey::BeginsOrSame)
            });
            if follows && keys.of(kind).is_empty() {
                keys.names[kind as usize] = keys.of(Primary).to_vec();
            } else if follows && kind == KeyKind::Sort && !keys.of(kind).starts_with(keys.of(Primary)) {
                warnings.push(self.left_out(Primary, "The sort key would have to begin with it.".to_owned()));
                keys.names[Primary as usize].clear();
            }
        }
        keys
    }

    /// The clause and its columns, or a sentence on why the table cannot have it beside the `earlier` ones.
    fn key(
        &self,
        kind: KeyKind,
        positions: &[usize],
        earlier: &Keys,
    ) -> std::result::Result<(&'static Clause, Vec<&TargetColumn>), String> {
        let clause = self.dialect.clause(kind)?;
        let column = |position: &usize| {
            let source = &self.profile.columns[*position];
            let name = excerpt(&source.name);
            let column = *self.columns.get(position).ok_or_else(|| match source.is_only_in_folders() {
                true => format!("Column \"{name}\" is in the table only with option \"partitions\"."),
                false => format!("The table's rows have no value for the new column \"{name}\"."),
            })?;
            match (clause.refuses)(&key_column(column)) {
                true => Err(format!("It cannot have column \"{name}\", of type {}.", excerpt(&column.sql_type))),
                false => Ok(column),
            }
        };
        let columns = positions.iter().map(column).collect::<std::result::Result<Vec<_>, _>>()?;
        let primary = earlier.of(Primary);
        let is_within = matches!(clause.with_primary_key, WithPrimaryKey::Within | WithPrimaryKey::WithinOrSame);
        if self.is_temporary && !clause.in_temporary {
            return Err("A temporary table cannot have it.".to_owned());
        }
        if columns.len() > clause.most_columns {
            return Err(format!("It has {} columns, and the limit is {}.", columns.len(), clause.most_columns));
        }
        if let Some((most, size)) = clause.most_bytes {
            let bytes = columns.iter().map(|column| size(&key_column(column))).fold(0, u64::saturating_add);
            if bytes > most {
                return Err(format!("Its columns take up to {bytes} bytes, and the limit is {most}."));
            }
        }
        if clause.needs_other_column && columns.len() == self.columns.len() {
            return Err("It cannot have all the table's columns.".to_owned());
        }
        if let Some(other) = clause.yields_to.filter(|other| !earlier.of(*other).is_empty()) {
            return Err(format!("A table cannot have both it and \"{}\".", other.option()));
        }
        if let Some(outside) = columns.iter().find(|it| is_within && !primary.is_empty() && !primary.contains(&it.name))
        {
            return Err(format!("The primary key would have to include \"{}\".", excerpt(&outside.source_name)));
        }
        if let Some((extras, why)) = clause.not_with_extras {
            let types: Vec<_> = self.columns.values().map(|column| (&*column.name, &*column.sql_type)).collect();
            if (self.dialect.create.extras)(&types) == extras {
                return Err(why.to_owned());
            }
        }
        Ok((clause, columns))
    }

    fn left_out(&self, kind: KeyKind, why: String) -> Error {
        let option = kind.option();
        Error::new(Code::Unsupported, format!("\"{option}\" is left out for {}", self.dialect.name))
            .with_detail(why)
            .with_hint(format!("Give other columns in option \"{option}\", or [] for none."))
    }

    fn cautions(&self, kind: KeyKind, clause: &Clause, columns: &[&TargetColumn]) -> Vec<Error> {
        let (name, mut cautions) = (self.dialect.name, Vec::new());
        let consequence = match clause.enforcement {
            Enforcement::Enforced => None,
            Enforcement::Unenforced => Some("Rows with the same key load without an error."),
            Enforcement::Trusted => Some("Its planner trusts the key, so rows with the same key give wrong answers."),
        };
        cautions.extend(consequence.map(|detail| {
            Error::new(Code::DoesNotFit, format!("the primary key is not enforced by {name}"))
                .with_detail(detail)
                .with_hint("Check that the key is unique before each load.")
        }));
        for column in columns {
            let about = |problem: String| {
                let (column, option) = (excerpt(&column.source_name), kind.option());
                Error::new(Code::DoesNotFit, format!("column \"{column}\" in \"{option}\": {problem}"))
            };
            let nulls = self.profile.columns[column.index].detail.as_ref().map_or(0, |detail| detail.null_count);
            if kind == Primary && nulls > 0 {
                let hint = "Choose another key, or leave those rows out of the load.";
                cautions.push(about(format!("it is NULL in {nulls} of the measured rows")).with_hint(hint));
            }
            cautions.extend((clause.caveat)(&key_column(column)).map(|caveat| about(format!("in {name}, {caveat}"))));
        }
        cautions
    }
}

fn key_column(column: &TargetColumn) -> KeyColumn<'_> {
    KeyColumn {
        logical: &column.requirement.logical,
        sql_type: column.sql_type.to_uppercase(),
        days: match column.requirement.days {
            Days::Within(range) if !column.is_overridden => range.1.saturating_sub(range.0),
            _ => 0,
        },
    }
}
