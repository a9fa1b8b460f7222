//! Matches a file's columns to the declared ones, and gathers its rows into batches.

use std::collections::BTreeSet;

use schema_profile_core::control::Control;
use schema_profile_core::convert::{Cell, Converter, Doubt, Misfit, Nul, Wire};
use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::model::pair_names;
use schema_profile_core::model::scalar::Scalar;
use schema_profile_core::source::{Batch, RowRequest, Undeclared, Wanted, partition_values};
use schema_profile_core::text::values::Style;

use crate::table::PartitionPath;

const BATCH_BYTES: usize = 256 << 10;
/// PostgreSQL holds no larger value.
const MAX_ROW_BYTES: usize = (1 << 30) - 1024;

pub(crate) struct RowWriter<'a> {
    request: &'a RowRequest,
    control: &'a Control,
    emit: &'a mut dyn FnMut(Batch) -> Result<()>,
    pub max_row_bytes: usize,
    path: String,
    /// For each wanted column, whether a folder names it, and the folder's value.
    folders: Vec<Option<Option<String>>>,
    unknown_partitions: Vec<String>,
    bytes: Vec<u8>,
    row: u64,
    line: Option<u64>,
    first_row: u64,
    told: BTreeSet<String>,
    pub warnings: Vec<Error>,
    has_cut_digits: bool,
}

impl<'a> RowWriter<'a> {
    pub(super) fn new(
        request: &'a RowRequest,
        control: &'a Control,
        memory_limit: usize,
        emit: &'a mut dyn FnMut(Batch) -> Result<()>,
    ) -> Self {
        Self {
            request,
            control,
            emit,
            max_row_bytes: (memory_limit / 4).min(MAX_ROW_BYTES),
            path: String::new(),
            folders: Vec::new(),
            unknown_partitions: Vec::new(),
            bytes: Vec::new(),
            row: 0,
            line: None,
            first_row: 1,
            told: BTreeSet::new(),
            warnings: Vec::new(),
            has_cut_digits: false,
        }
    }

    pub fn wanted(&self) -> &'a [Wanted] {
        &self.request.wanted
    }

    pub(super) fn begin_file(&mut self, path: &str, partitions: PartitionPath) {
        let folders = partition_values(&partitions.path);
        self.unknown_partitions = partitions.unknown;
        let pairs = self.pair(folders.iter().map(|folder| &*folder.key));
        self.folders =
            pairs.into_iter().map(|index| Some(folders[index?].text.as_deref().map(str::to_owned))).collect();
        (self.path, self.row, self.first_row) = (path.to_owned(), 0, 1);
    }

    fn pair<'n>(&self, names: impl Iterator<Item = &'n str>) -> Vec<Option<usize>>
    where
        'a: 'n,
    {
        let names: Vec<_> = names.collect();
        let mut pairs = pair_names(names.iter().copied(), self.wanted().iter().map(|wanted| &*wanted.name));
        for (pair, wanted) in pairs.iter_mut().zip(self.wanted()).filter(|_| self.request.files.options.case_sensitive)
        {
            *pair = pair.filter(|index| names[*index] == wanted.name);
        }
        pairs
    }

    /// For each wanted column, its position among a file's `names`.
    pub fn by_name(&mut self, names: &[&str]) -> Result<Vec<Option<usize>>> {
        let positions = self.pair(names.iter().copied());
        self.ensure_partitions_known(&positions)?;
        self.note_undeclared(names, &positions).map(|()| positions)
    }

    /// The same for a file without names. A column named `_...` takes its place and stays NULL.
    pub fn by_position(&mut self, names: &[&str]) -> Result<Vec<Option<usize>>> {
        let mut next = 0..names.len();
        let mut positions: Vec<_> =
            self.folders.iter().map(|folder| if folder.is_some() { None } else { next.next() }).collect();
        self.ensure_partitions_known(&positions)?;
        self.note_undeclared(names, &positions)?;
        positions
            .iter_mut()
            .zip(self.wanted())
            .filter(|(_, wanted)| wanted.name.starts_with('_'))
            .for_each(|(position, _)| *position = None);
        Ok(positions)
    }

    pub fn is_from_folder(&self, column: usize) -> bool {
        self.folders[column].is_some()
    }

    /// A partition's value that neither the file nor its path gives is unknown, which is not NULL.
    fn ensure_partitions_known(&self, positions: &[Option<usize>]) -> Result<()> {
        let mut lacking = self.wanted().iter().zip(positions).filter(|(_, position)| position.is_none());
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
                Undeclared::Warn if self.told.len() < 100 && self.told.insert(name.to_lowercase()) => {
                    self.warnings
                        .push(error().with_hint("Its values are not loaded. Refresh the profile to take it in."));
                }
                _ => {}
            }
        }
        Ok(())
    }

    #[inline]
    pub fn begin_row(&mut self, line: Option<u64>) -> Result<()> {
        if self.bytes.len() >= BATCH_BYTES {
            self.flush()?;
        }
        (self.row, self.line) = (self.row + 1, line);
        self.bytes.extend_from_slice(&(self.wanted().len() as i16).to_be_bytes());
        Ok(())
    }

    pub(super) fn flush(&mut self) -> Result<()> {
        let batch = Batch {
            bytes: std::mem::take(&mut self.bytes),
            rows: self.row + 1 - self.first_row,
            file: self.path.clone(),
            first_row: self.first_row,
        };
        self.first_row = self.row + 1;
        if batch.rows == 0 {
            return Ok(());
        }
        self.bytes.reserve(batch.bytes.len().min(BATCH_BYTES) + 1024);
        (self.emit)(batch)
    }

    /// A column that the file lacks: its folder's value, or NULL.
    pub fn put_missing(&mut self, column: usize) -> Result<()> {
        let folder = self.folders[column].take();
        let written = self.put(
            column,
            folder.as_ref().and_then(Option::as_deref).map(|text| Cell::Scalar(Scalar::Text(text.as_bytes()))),
        );
        self.folders[column] = folder;
        written
    }

    #[inline]
    pub fn put(&mut self, column: usize, cell: Option<Cell>) -> Result<()> {
        let day_first = self.request.files.options.text.day_first;
        self.put_in_style(column, cell, &mut |doubt| doubt.usual_style(day_first))
    }

    /// `choose_style` says how to read text that can be read in two ways.
    #[inline]
    pub fn put_in_style(
        &mut self,
        column: usize,
        cell: Option<Cell>,
        choose_style: &mut dyn FnMut(Doubt) -> Option<Style>,
    ) -> Result<()> {
        let (wanted, nul, mut held) = (&self.request.wanted[column], self.request.files.options.nul, Vec::new());
        let cell = match cell.filter(|_| nul != Nul::Error).and_then(|cell| nul.remove(cell, &wanted.wire, &mut held)) {
            // As any other blank field of CSV.
            Some(Cell::Written("")) if !matches!(wanted.wire, Wire::Text(_)) => None,
            cleaned => cleaned.or(cell),
        };
        if cell.is_some_and(|cell| self.bytes.len() + cell.size() > BATCH_BYTES + self.max_row_bytes) {
            return Err(self.too_large(column));
        }
        let mut converter =
            Converter { out: &mut self.bytes, control: self.control, has_cut_digits: false, choose_style };
        let written = converter.write_field(cell, &wanted.wire);
        if converter.has_cut_digits && !std::mem::replace(&mut self.has_cut_digits, true) {
            let message = format!("digits below a microsecond are dropped, first at {}", self.error_context(column));
            self.warnings.push(
                Error::new(Code::DoesNotFit, message)
                    .with_hint("PostgreSQL keeps six fractional digits. Read the column as text to keep all."),
            );
        }
        written.map_err(|misfit| self.misfit(column, cell, &misfit))
    }

    fn error_context(&self, column: usize) -> String {
        let line = self.line.map(|line| format!(" (line {line})")).unwrap_or_default();
        format!(
            "column \"{}\" in row {}{line} of file \"{}\"",
            excerpt(&self.wanted()[column].name),
            self.row,
            self.path
        )
    }

    #[cold]
    fn misfit(&self, column: usize, cell: Option<Cell>, misfit: &Misfit) -> Error {
        let wire = &self.wanted()[column].wire;
        let has_nul = cell.is_some_and(|cell| Nul::Strip.remove(cell, wire, &mut Vec::new()).is_some());
        let hint = match misfit.code {
            Code::InvalidCharacter if has_nul && misfit.reason.contains("NUL") => {
                "Set option \"nul\" to \"strip\" to remove it, or to \"replace\" to put U+FFFD in its place."
            }
            Code::InvalidText if has_nul => "It holds a NUL character. Set option \"nul\" to \"strip\" to remove that.",
            _ => "Nothing is cut or rounded. Declare a type that holds it, or read it as text or bytea.",
        };
        Error::new(
            misfit.code,
            format!(
                "{} does not fit type {}: {}",
                self.error_context(column),
                self.wanted()[column].type_name,
                misfit.reason
            ),
        )
        .with_detail(format!("The value is \"{}\".", cell.map(|cell| cell.excerpt()).unwrap_or_default()))
        .with_hint(hint)
    }

    pub fn too_large(&self, column: usize) -> Error {
        Error::new(
            Code::Limit,
            format!("{} makes the row larger than {} bytes", self.error_context(column), self.max_row_bytes),
        )
        .with_hint("A row may take a quarter of schema_profile.memory_limit, and at most 1 GB.")
    }
}
