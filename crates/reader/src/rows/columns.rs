//! Matches a file's columns and folders to the declared columns, and warns once of what the files' metadata says.

use std::collections::{BTreeSet, HashMap};

use schema_profile_core::convert::Wire;
use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::model::{DayRange, Identity, LogicalType, pair_identities, pair_names};
use schema_profile_core::source::{Role, RowRequest, SourceFile, Undeclared, Wanted, partition_values};
use schema_profile_core::stats::{Caution, Layout, MAX_WARNINGS};

use crate::format::Header;
use crate::table::PartitionPath;

#[derive(Clone)]
pub(super) struct Columns<'a> {
    request: &'a RowRequest,
    pub path: String,
    /// For each wanted column, whether a folder names it, and the folder's value.
    pub folders: Vec<Option<Option<String>>>,
    unknown_partitions: Vec<String>,
    /// Those that have been warned of, as have the `cautions`.
    undeclared_names: BTreeSet<String>,
    cautions: BTreeSet<Caution>,
    /// For each wanted number that a duration fills, the first file and the unit there.
    units: HashMap<usize, (String, &'static str)>,
    pub warnings: Vec<Error>,
}

impl<'a> Columns<'a> {
    pub fn new(request: &'a RowRequest) -> Self {
        let (path, folders, unknown_partitions, undeclared_names, cautions, units, warnings) = Default::default();
        Self { request, path, folders, unknown_partitions, undeclared_names, cautions, units, warnings }
    }

    pub fn begin_file(&mut self, file: &SourceFile, partitions: PartitionPath) {
        let folders = partition_values(&partitions.path);
        let pairs = self.pair(folders.iter().map(|folder| &*folder.key));
        self.folders =
            pairs.into_iter().map(|index| Some(folders[index?].text.as_deref().map(str::to_owned))).collect();
        for (value, _) in self.folders.iter_mut().zip(&self.request.wanted).filter(|(_, it)| it.role == Role::FileName)
        {
            let (path, pinned) = (file.relative_path(), self.request.files.pinned.as_ref());
            *value = Some(Some(pinned.map_or(path, |pinned| pinned.spellings.of(path)).to_owned()));
        }
        (self.path, self.unknown_partitions) = (file.path.clone(), partitions.unknown);
    }

    /// For each wanted column, its position in the file's layout.
    pub fn choose(&mut self, header: Header) -> Result<Vec<Option<usize>>> {
        let names: Vec<_> = header.layout.columns.iter().map(|column| &*column.name).collect();
        // The profile of a file without names calls its columns column1, column2 and so on.
        let is_numbered = |(wanted, folder): (&Wanted, &Option<_>)| {
            folder.is_some() || wanted.name.strip_prefix("column").is_some_and(|number| number.parse::<u32>().is_ok())
        };
        let goes_by_name = !header.is_unnamed || self.request.wanted.iter().zip(&self.folders).all(is_numbered);
        let positions =
            if goes_by_name { self.by_name(&header.layout, &names, header.unused)? } else { self.by_position(&names)? };
        if let Some(error) = header.if_none_wanted
            && positions.iter().all(Option::is_none)
            && self
                .folders
                .iter()
                .zip(&self.request.wanted)
                .all(|(folder, it)| folder.is_none() || it.role == Role::FileName)
        {
            return Err(error);
        }
        self.warnings.extend(header.warnings.into_iter().take(MAX_WARNINGS.saturating_sub(self.warnings.len())));
        let is_read = |name: &str| positions.iter().flatten().any(|position| names[*position] == name);
        for caution in header.layout.cautions.iter().filter(|caution| caution.column().is_none_or(is_read)) {
            self.warn_of(caution, None);
        }
        self.check_units(&header.layout, &positions).map(|()| positions)
    }

    pub fn is_news(&self, caution: &Caution) -> bool {
        self.cautions.len() < MAX_WARNINGS && !self.cautions.contains(caution)
    }

    /// `days` are those on which the column's values fall, as far as they have been read.
    pub fn warn_of(&mut self, caution: &Caution, days: Option<DayRange>) {
        if self.is_news(caution) && caution.holds_for(days) {
            self.cautions.insert(caution.clone());
            self.warnings.push(caution.warning(&self.path));
        }
    }

    fn pair<'n>(&self, names: impl Iterator<Item = &'n str>) -> Vec<Option<usize>>
    where
        'a: 'n,
    {
        let names: Vec<_> = names.collect();
        let mut pairs = pair_names(names.iter().copied(), self.request.wanted.iter().map(|wanted| &*wanted.name));
        for (pair, wanted) in
            pairs.iter_mut().zip(&self.request.wanted).filter(|_| self.request.files.options.case_sensitive)
        {
            *pair = pair.filter(|index| names[*index] == wanted.name);
        }
        pairs
    }

    /// `None` unless both a profile and the files are a lake table's.
    fn pair_by_key(&self, layout: &Layout) -> Option<Vec<Option<usize>>> {
        self.request.wanted.first()?.field_key.as_ref().and(layout.columns.first()?.field_key.as_ref())?;
        let identity = |it: &'a Wanted| Identity { name: &it.name, key: it.field_key.as_deref(), has_id: false };
        let wanted: Vec<_> = self.request.wanted.iter().map(identity).collect();
        let own: Vec<_> = layout.columns.iter().map(|column| column.identity()).collect();
        let mut positions = vec![None; wanted.len()];
        for (position, index) in pair_identities(&wanted, &own).into_iter().enumerate() {
            index.into_iter().for_each(|index| positions[index] = Some(position));
        }
        Some(positions)
    }

    /// For each wanted column, its position among a file's `names`.
    fn by_name(&mut self, layout: &Layout, names: &[&str], unused: usize) -> Result<Vec<Option<usize>>> {
        let positions = self.pair_by_key(layout).unwrap_or_else(|| self.pair(names.iter().copied()));
        self.ensure_partitions_known(&positions)?;
        self.note_undeclared(&names[..names.len() - unused], &positions).map(|()| positions)
    }

    /// The same for a file without names. A column named `_...` takes its place and stays NULL.
    fn by_position(&mut self, names: &[&str]) -> Result<Vec<Option<usize>>> {
        let mut next = 0..names.len();
        let mut positions: Vec<_> =
            self.folders.iter().map(|folder| if folder.is_some() { None } else { next.next() }).collect();
        self.ensure_partitions_known(&positions)?;
        self.note_undeclared(names, &positions)?;
        positions
            .iter_mut()
            .zip(&self.request.wanted)
            .filter(|(_, wanted)| wanted.name.starts_with('_'))
            .for_each(|(position, _)| *position = None);
        Ok(positions)
    }

    /// A partition's value that neither the file nor its path gives is unknown, which is not NULL.
    fn ensure_partitions_known(&self, positions: &[Option<usize>]) -> Result<()> {
        let mut lacking = self.request.wanted.iter().zip(positions).filter(|(_, position)| position.is_none());
        let Some((Wanted { name, .. }, _)) = lacking.find(|(wanted, _)| self.unknown_partitions.contains(&wanted.name))
        else {
            return Ok(());
        };
        Err(Error::invalid(format!("the value of partition column \"{name}\" is not known for file \"{}\"", self.path))
            .with_detail(
                "The file lies outside the profile's source, and no folder on its path is named for the column.",
            )
            .with_hint(format!(
                "Put it in a folder \"{name}=...\", or set option \"partitions\" to false to load NULL."
            )))
    }

    fn note_undeclared(&mut self, names: &[&str], positions: &[Option<usize>]) -> Result<()> {
        let used: BTreeSet<_> = positions.iter().flatten().collect();
        for (_, name) in names.iter().enumerate().filter(|(index, _)| !used.contains(index)) {
            let error = || {
                Error::new(
                    Code::UndefinedColumn,
                    format!("column \"{}\" of file \"{}\" is not among those that are read", excerpt(name), self.path),
                )
            };
            match self.request.undeclared {
                Undeclared::Refuse => return Err(error().with_hint("Declare it, or leave out option \"strict\".")),
                Undeclared::Warn
                    if self.undeclared_names.len() < 100 && self.undeclared_names.insert(name.to_lowercase()) =>
                {
                    self.warnings
                        .push(error().with_hint("Its values are not loaded. Refresh the profile to take it in."));
                }
                _ => {}
            }
        }
        Ok(())
    }

    /// A duration that is read as a number gives its count, so all files must count the same unit.
    fn check_units(&mut self, layout: &Layout, positions: &[Option<usize>]) -> Result<()> {
        let path = &self.path;
        for (index, (wanted, position)) in self.request.wanted.iter().zip(positions).enumerate() {
            let is_number = matches!(wanted.wire, Wire::Integer(_) | Wire::Numeric(_) | Wire::Real | Wire::Double);
            let logical = position.map(|position| &layout.columns[position].logical);
            let Some(unit) = logical.filter(|t| is_number && t.is_duration()).map(LogicalType::unit_name) else {
                continue;
            };
            let (name, hint) = (excerpt(&wanted.name), "Read it as type interval, which keeps the unit.");
            match self.units.get(&index) {
                Some((first, other)) if *other != unit => {
                    let message =
                        format!("column \"{name}\" counts {other} in file \"{first}\", and {unit} in file \"{path}\"");
                    return Err(Error::new(Code::TypeConflict, message).with_hint(hint));
                }
                Some(_) => {}
                None => {
                    self.units.insert(index, (path.clone(), unit));
                    let message =
                        format!("column \"{name}\" of file \"{path}\" is a duration, and is read as a count of {unit}");
                    self.warnings.push(Error::new(Code::DoesNotFit, message).with_hint(hint));
                }
            }
        }
        Ok(())
    }
}
