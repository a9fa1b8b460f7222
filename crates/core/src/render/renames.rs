//! The renames of a lake table that a real table has yet to follow. A real table keeps no field ids, so it is taken to
//! be at the version of the profile that accounts best for the names of its columns and for their order.

use std::collections::{HashMap, HashSet};

use super::edits::spare_name;
use super::options::RenderOptions;
use super::plan::target_names;
use crate::change_list::TableChange;
use crate::dialect::Dialect;
use crate::diff::Version;
use crate::error::{Code, Error, Result, excerpt};
use crate::model::{Column, pair_columns, pair_names, widest};

pub struct TableRenames<'a> {
    /// The names of its columns, in their order.
    table: &'a [&'a str],
    dialect: &'a Dialect,
    options: &'a RenderOptions,
    /// Those of the newest version, with the target name of each, and whether that version has it.
    bounds: Vec<Column>,
    names: Vec<String>,
    current: HashSet<usize>,
    best: Option<Fit>,
    /// A column that an older version, which fits as well, takes for another.
    doubt: Option<usize>,
}

struct Fit {
    /// The more the better: the columns accounted for, less those lacking, and whether the order agrees.
    score: (usize, isize, bool),
    /// For each of the table's columns: `None` if the version does not know it, else its place in the newest bounds.
    places: Vec<Option<Option<usize>>>,
    /// Its name there is no longer the one that it has in this version.
    is_renamed: Vec<bool>,
}

impl<'a> TableRenames<'a> {
    pub fn new(table: &'a [&'a str], newest: &Version, dialect: &'a Dialect, options: &'a RenderOptions) -> Self {
        let bounds = widest(&newest.bounds, &newest.columns);
        let names = target_names(&bounds, dialect, options).into_iter().map(|named| named.name).collect();
        let current = pair_columns(&bounds, &newest.columns).into_iter().flatten().collect();
        let mut renames = Self { table, dialect, options, bounds, names, current, best: None, doubt: None };
        renames.consider(newest);
        renames
    }

    /// Takes the versions from the newest to the oldest. Of two that fit alike, the newer counts.
    pub fn consider(&mut self, version: &Version) {
        let fit = self.fit(version);
        match &self.best {
            Some(best) if fit.score < best.score => {}
            Some(best) if fit.score == best.score => {
                let live = |fit: &Fit, at: usize| fit.places[at].flatten().filter(|at| self.current.contains(at));
                let differs = |at: &usize| live(best, *at).zip(live(&fit, *at)).is_some_and(|(a, b)| a != b);
                self.doubt = self.doubt.or((0..self.table.len()).find(differs));
            }
            _ => (self.best, self.doubt) = (Some(fit), None),
        }
    }

    /// For a table whose version has been recorded.
    pub fn known_to_be(self, version: &Version) -> Self {
        Self { best: Some(self.fit(version)), doubt: None, ..self }
    }

    fn fit(&self, version: &Version) -> Fit {
        let bounds = widest(&version.bounds, &version.columns);
        let names = target_names(&bounds, self.dialect, self.options);
        let found = pair_names(names.iter().map(|named| &*named.name), self.table.iter().copied());
        let own = pair_columns(&bounds, &version.columns).into_iter().flatten();
        let positions: HashMap<_, _> = own.enumerate().map(|(position, bound)| (bound, position)).collect();
        let present: Vec<_> = found.iter().flatten().filter_map(|bound| positions.get(bound)).collect();
        // CREATE gives the version's order, and ALTERs give that of the bounds.
        let is_in_order = present.is_sorted() || found.iter().flatten().is_sorted();
        let mut newest = vec![None; bounds.len()];
        for (place, bound) in pair_columns(&bounds, &self.bounds).into_iter().enumerate() {
            bound.into_iter().for_each(|bound| newest[bound] = Some(place));
        }
        let is_renamed = |bound: usize| {
            newest[bound].is_some_and(|place| bounds[bound].identity().is_renamed_to(self.bounds[place].identity()))
        };
        Fit {
            score: (found.iter().flatten().count(), present.len() as isize - positions.len() as isize, is_in_order),
            places: found.iter().map(|bound| bound.map(|bound| newest[bound])).collect(),
            is_renamed: found.iter().map(|bound| bound.is_some_and(is_renamed)).collect(),
        }
    }

    /// In an order in which they can run.
    pub fn changes(&self) -> Result<Vec<TableChange>> {
        let best = self.best.as_ref().expect("the newest version has been considered");
        let needed: HashSet<_> = self.current.iter().map(|place| self.names[*place].to_lowercase()).collect();
        let held: HashSet<_> = self.table.iter().map(|name| name.to_lowercase()).collect();
        let mut taken = self.names.iter().map(|name| name.to_lowercase()).chain(held.iter().cloned()).collect();
        let (mut renames, mut staying) = (Vec::new(), HashSet::new());
        for (at, name) in self.table.iter().copied().enumerate() {
            match best.places[at] {
                Some(Some(place)) if best.is_renamed[at] => renames.push((name, self.names[place].clone())),
                // It left before the baseline.
                Some(None) if needed.contains(&name.to_lowercase()) => {
                    renames.push((name, spare_name(name, "dropped", &mut taken, self.dialect)))
                }
                _ => drop(staying.insert(name.to_lowercase())),
            }
        }
        let (mut first, mut then) = (Vec::new(), Vec::new());
        for (name, to) in renames {
            if staying.contains(&to.to_lowercase()) {
                let message = format!("cannot rename column \"{name}\" to \"{to}\", which the table already has");
                return Err(Error::new(Code::DuplicateColumn, message)
                    .with_detail("The lake table has renamed it.")
                    .with_hint(format!("Rename or drop the table's column \"{to}\" first.")));
            } else if held.contains(&to.to_lowercase()) {
                let column = spare_name(name, "renamed", &mut taken, self.dialect);
                first.push(TableChange::Rename { column: name.to_owned(), to: column.clone() });
                then.push(TableChange::Rename { column, to });
            } else {
                first.push(TableChange::Rename { column: name.to_owned(), to });
            }
        }
        first.append(&mut then);
        match self.doubt {
            None => Ok(first),
            Some(at) => Err(Error::new(
                Code::NotReady,
                format!(
                    "cannot tell which of the profile's columns the table's column \"{}\" holds",
                    excerpt(self.table[at])
                ),
            )
            .with_detail("Columns of the lake table have exchanged names, and the table fits both before and after.")
            .with_hint(
                "Bring the table to the newest version with render_alter, and set option \"follow_renames\" to false.",
            )),
        }
    }
}
