//! Which sheet of a workbook is read, and its rows that have cells.

use calamine::{Reader, SheetType, XlsxCellReader};
use schema_profile_core::error::{Error, excerpt};
use schema_profile_core::fault::{Fault, Outcome, ensure};

use super::archive::{Bytes, Workbook, fault, too_long};
use super::cell::{Cell, Kind};
use crate::format::text::Input;

/// Excel's own limits.
const MAX_ROWS: usize = 1 << 20;
pub(super) const MAX_COLUMNS: usize = 1 << 14;
const MAX_LISTED: usize = 20;

pub(super) struct Row<'a> {
    /// From 1, as Excel shows it.
    pub number: u64,
    /// In the order of their columns, which count from 0.
    pub cells: Vec<(usize, Cell<'a>)>,
}

impl Row<'_> {
    pub fn bytes(&self) -> usize {
        self.cells.iter().map(|cell| size_of_val(cell) + cell.1.text.len()).sum()
    }

    pub fn filled(&self) -> impl Iterator<Item = &(usize, Cell<'_>)> + Clone {
        self.cells.iter().filter(|(_, cell)| cell.kind != Kind::Blank)
    }
}

pub(super) struct Sheet<'a, 'j> {
    input: &'a Input<'j>,
    /// `None` after the last cell.
    cells: Option<XlsxCellReader<'a, Bytes<'j>>>,
    has_1904_epoch: bool,
    /// The row that the last cell was in.
    open: Row<'a>,
}

impl<'a, 'j> Sheet<'a, 'j> {
    /// The one that the option names, or the only one with cells.
    pub fn choose(input: &'a Input<'j>, workbook: &'a mut Workbook<'j>) -> Outcome<Self> {
        let sheets = workbook.sheets_metadata().iter().filter(|sheet| sheet.typ == SheetType::WorkSheet);
        let mut names: Vec<_> = sheets.map(|sheet| sheet.name.clone()).collect();
        if let Some(wanted) = &input.job.options.sheet {
            // Excel allows no two names that differ only in case.
            let Some(name) = names.iter().find(|name| name.to_lowercase() == wanted.to_lowercase()) else {
                let message = format!("file \"{}\" has no sheet \"{}\"", input.path(), excerpt(wanted));
                return Err(Error::invalid(message).with_hint(format!("Its sheets are {}.", list(&names))).into());
            };
            return Self::open(input, workbook, Some(name));
        }
        if names.len() > 1 {
            let mut filled = Vec::new();
            for name in names {
                if Sheet::open(input, workbook, Some(&name))?.next()?.is_some() {
                    filled.push(name);
                }
            }
            names = filled;
        }
        if names.len() > 1 {
            let message = format!("file \"{}\" has several sheets with cells: {}", input.path(), list(&names));
            return Err(Error::invalid(message).with_hint("Name one in option \"sheet\".").into());
        }
        Self::open(input, workbook, names.first())
    }

    fn open(input: &'a Input<'j>, workbook: &'a mut Workbook<'j>, name: Option<&String>) -> Outcome<Self> {
        let has_1904_epoch = workbook.has_1904_epoch();
        let cells = name.map(|name| workbook.worksheet_cells_reader(name)).transpose().map_err(fault)?;
        Ok(Self { input, cells, has_1904_epoch, open: Row { number: 0, cells: Vec::new() } })
    }

    /// The next row with a cell that is not blank.
    pub fn next(&mut self) -> Outcome<Option<Row<'a>>> {
        while self.cells.is_some() {
            let mut row = self.next_written()?;
            if row.filled().next().is_some() {
                row.cells.sort_by_key(|cell| cell.0);
                ensure(row.cells.is_sorted_by(|one, next| one.0 < next.0), "a cell occurs twice")?;
                return Ok(Some(row));
            }
        }
        Ok(None)
    }

    fn next_written(&mut self) -> Outcome<Row<'a>> {
        let mut bytes = self.open.bytes();
        while let Some(cells) = &mut self.cells {
            self.input.job.control.check()?;
            let Some(found) = cells.next_cell_with_formula_metadata().map_err(fault)? else { break };
            let Some(cell) = Cell::new(found.value, found.formula.is_some(), self.has_1904_epoch) else { continue };
            let (number, column) = (u64::from(found.pos.0) + 1, found.pos.1 as usize);
            ensure(number >= self.open.number, "its rows are out of order")?;
            if number > MAX_ROWS as u64 {
                return Err(Fault::PastLimit("rows", MAX_ROWS));
            } else if column >= MAX_COLUMNS {
                return Err(Fault::PastLimit("columns", MAX_COLUMNS));
            } else if number > self.open.number {
                let mut cells = Vec::with_capacity(self.open.cells.len());
                cells.push((column, cell));
                return Ok(std::mem::replace(&mut self.open, Row { number, cells }));
            }
            bytes += size_of::<(usize, Cell)>() + cell.text.len();
            if bytes > self.input.max_record_bytes {
                return Err(too_long(self.input, &format!("row {number}")).into());
            }
            self.open.cells.push((column, cell));
        }
        self.cells = None;
        Ok(Row { number: self.open.number, cells: std::mem::take(&mut self.open.cells) })
    }
}

fn list(names: &[String]) -> String {
    let listed = names.iter().take(MAX_LISTED).map(|name| format!("\"{}\"", excerpt(name)));
    let more = (names.len() > MAX_LISTED).then(|| format!("and {} more", names.len() - MAX_LISTED));
    listed.chain(more).collect::<Vec<_>>().join(", ")
}

/// A column's name in Excel: A to Z, then AA.
pub(super) fn letters(column: usize) -> String {
    let before = if column < 26 { String::new() } else { letters(column / 26 - 1) };
    format!("{before}{}", char::from(b'A' + (column % 26) as u8))
}
