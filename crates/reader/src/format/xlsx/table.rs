//! The table on a sheet: its titles, its header, and its rows by column.

use std::collections::{BTreeMap, BTreeSet, VecDeque};

use schema_profile_core::error::{Code, Error, excerpt};
use schema_profile_core::fault::{Outcome, ensure_name_fits};
use schema_profile_core::source::TextOptions;

use super::archive::Workbook;
use super::cell::{Cell, Kind};
use super::sheet::{MAX_COLUMNS, Row, Sheet, letters};
use crate::format::text::Input;
use crate::format::text::notes::{Notes, Suspicion};
use crate::format::text::sample::{HeaderSigns, SAMPLE_ROWS, Sample};
use crate::format::text::totals::is_labelled;

/// Enough to tell titles and a header by.
const SAMPLE_COLUMNS: usize = 256;

pub(super) struct Table<'a, 'j> {
    input: &'a Input<'j>,
    sheet: Sheet<'a, 'j>,
    /// Rows that have been looked at and not yet given.
    ahead: VecDeque<Row<'a>>,
    /// A column without a name is added once it has a value.
    pub names: Vec<String>,
    pub is_named: bool,
    /// For each column of the sheet, its position among the names.
    positions: Vec<Option<usize>>,
    /// The sheet's column that is `column1`.
    left: usize,
    /// The number of the row that was given last.
    last: u64,
    /// By position, the sum of the numbers so far, and how many there are.
    sums: Vec<(f64, u64)>,
    notes: Notes,
    /// For each kind of cell that is not read as it shows: the first, and how many there are.
    oddities: BTreeMap<Suspicion, (String, u64)>,
}

impl<'a, 'j> Table<'a, 'j> {
    pub fn open(input: &'a Input<'j>, workbook: &'a mut Workbook<'j>) -> Outcome<Self> {
        let (options, path) = (&input.job.options.text, input.path());
        if options.has_one_header {
            let error = Error::invalid("option \"header\" cannot be \"first\" for format \"xlsx\"");
            return Err(error.with_hint("Set it to true or false, or leave it out.").into());
        }
        let (mut sheet, mut ahead, mut bytes) = (Sheet::choose(input, workbook)?, Vec::new(), 0);
        while ahead.len() < SAMPLE_ROWS
            && bytes < input.max_record_bytes
            && let Some(row) = sheet.next()?
        {
            if row.number > options.skip.unwrap_or(0) {
                bytes += row.bytes();
                ahead.push(row);
            }
        }
        let (titles, signs) = look_at_top(&ahead, options);
        ahead.drain(..titles);
        let used: BTreeSet<_> = ahead.iter().flat_map(Row::filled).map(|cell| cell.0).collect();
        let is_named = options.header.unwrap_or(signs.is_header());
        let mut table = Self {
            input,
            sheet,
            names: Vec::new(),
            is_named,
            positions: vec![None; MAX_COLUMNS],
            left: used.first().copied().unwrap_or(0),
            last: ahead.first().map_or(0, |first| first.number - u64::from(!is_named)),
            ahead: ahead.into(),
            sums: Vec::new(),
            notes: Notes::default(),
            oddities: BTreeMap::new(),
        };
        let header = if is_named { table.ahead.pop_front() } else { None };
        let names: BTreeMap<_, _> = header.into_iter().flat_map(|header| header.cells).collect();
        // Without names, columns go by position, so an empty one between others counts.
        let between = table.left..used.last().copied().filter(|_| !is_named).unwrap_or(0);
        for column in BTreeSet::from_iter(used.into_iter().chain(between)) {
            let name = names.get(&column).map_or("", |cell| cell.text.trim());
            ensure_name_fits(name.len())?;
            table.add_column(column, name);
        }

        if titles > 0 {
            let rows = if titles == 1 { "a row".to_owned() } else { format!("{titles} rows") };
            let hint =
                format!("Set option \"skip\" to {} to silence this, or to the number of rows to skip.", table.last - 1);
            table.warn(Suspicion::Titles, format!("skipped {rows} above the header of file \"{path}\""), &hint);
        }
        if options.header.is_none() && signs.is_doubtful("") {
            let (taken, other) = if is_named { ("a header", "data") } else { ("data", "a header") };
            let message = format!("took the first row of file \"{path}\" for {taken}, but it may be {other}");
            table.warn(Suspicion::Header, message, "Set option \"header\" to true or false.");
        }
        Ok(table)
    }

    fn add_column(&mut self, column: usize, name: &str) -> usize {
        self.names.push(match column.checked_sub(self.left) {
            _ if !name.is_empty() => name.to_owned(),
            Some(index) => format!("column{}", index + 1),
            None => format!("column_{}", letters(column).to_lowercase()),
        });
        self.sums.push((0.0, 0));
        *self.positions[column].insert(self.names.len() - 1)
    }

    /// Its cells go by their positions among the names, and those that option `null` names are left out.
    pub fn next(&mut self) -> Outcome<Option<Row<'a>>> {
        let options = &self.input.job.options.text;
        let Some(mut row) = self.ahead.pop_front().map_or_else(|| self.sheet.next(), |row| Ok(Some(row)))? else {
            return Ok(None);
        };
        if options.keep_empty_rows && row.number > self.last + 1 {
            self.ahead.push_front(row);
            self.last += 1;
            return Ok(Some(Row { number: self.last, cells: Vec::new() }));
        }
        self.notes.empty_rows += row.number - 1 - std::mem::replace(&mut self.last, row.number);
        row.cells.retain_mut(|(column, cell)| {
            let is_null = cell.kind != Kind::Formula && options.nulls.iter().any(|null| *null == cell.text);
            if is_null || (cell.kind == Kind::Blank && self.positions[*column].is_none()) {
                return false;
            }
            self.note_oddity(cell, *column, row.number);
            *column = self.positions[*column].unwrap_or_else(|| self.add_column(*column, ""));
            true
        });
        row.cells.sort_by_key(|cell| cell.0);
        self.note_total(&row);
        Ok(Some(row))
    }

    fn note_oddity(&mut self, cell: &Cell, column: usize, row: u64) {
        let (suspicion, what) = match cell.kind {
            Kind::Error => (Suspicion::ErrorCell, "the error"),
            Kind::Formula => (Suspicion::Formula, "a formula without a stored result"),
            Kind::NoDate => (Suspicion::NoDate, "a date that is not in the calendar"),
            _ => return,
        };
        let first = || {
            let error = if cell.kind == Kind::Error { format!(" {}", excerpt(&cell.text)) } else { String::new() };
            (format!("cell {}{row} of file \"{}\" holds {what}{error}", letters(column), self.input.path()), 0)
        };
        self.oddities.entry(suspicion).or_insert_with(first).1 += 1;
    }

    /// As in CSV, a row of totals has a word that says so and the sum of a column, and no row follows it.
    fn note_total(&mut self, row: &Row) {
        let mut has_sum = false;
        for (position, cell) in row.cells.iter().filter(|(_, cell)| cell.kind == Kind::Number) {
            let ((sum, count), number) = (&mut self.sums[*position], cell.text.parse::<f64>().unwrap_or_default());
            has_sum |= *count > 1 && (*sum - number).abs() < number.abs() * 1e-9;
            (*sum, *count) = (*sum + number, *count + 1);
        }
        self.notes.warnings.remove(&Suspicion::Total);
        if has_sum && is_labelled(row.cells.iter().map(|(_, cell)| &*cell.text)) {
            let message = format!(
                "row {} of file \"{}\" seems to hold totals, and is read as a row",
                row.number,
                self.input.path()
            );
            self.warn(Suspicion::Total, message, "Delete it from the sheet, or leave it out in the query.");
        }
    }

    fn warn(&mut self, suspicion: Suspicion, message: String, hint: &str) {
        self.notes.warnings.insert(suspicion, Error::new(Code::BadFile, message).with_hint(hint));
    }

    /// About the rows so far.
    pub fn notes(&mut self) -> Notes {
        for (suspicion, (first, count)) in std::mem::take(&mut self.oddities) {
            let (reading, hint) = match suspicion {
                Suspicion::ErrorCell => ("NULL", "Correct the cell, or name the error in option \"null\"."),
                Suspicion::Formula => ("NULL", "Open the workbook in a spreadsheet program, and save it."),
                _ => ("a number", "Correct the cell's value or its format."),
            };
            let others = if count > 1 { format!(", like {} more", count - 1) } else { String::new() };
            self.warn(suspicion, format!("{first}, and is read as {reading}{others}"), hint);
        }
        std::mem::take(&mut self.notes)
    }
}

/// How many rows are titles, and what the next one looks like, by CSV's rules.
fn look_at_top(rows: &[Row], options: &TextOptions) -> (usize, HeaderSigns) {
    let used: BTreeSet<_> = rows.iter().flat_map(Row::filled).map(|cell| cell.0).collect();
    let used: Vec<_> = used.into_iter().take(SAMPLE_COLUMNS).collect();
    let sample = |is_title: &dyn Fn(usize) -> bool| {
        Sample::of_cells(rows.iter().enumerate().map(|(index, row)| {
            let mut texts = vec![""; used.len()];
            for (column, cell) in row.filled() {
                let Ok(at) = used.binary_search(column) else { break };
                texts[if is_title(index) { 0 } else { at }] = match cell.kind {
                    Kind::Time | Kind::Duration | Kind::Formula => "0",
                    Kind::Error => "#N/A",
                    _ => &cell.text,
                };
            }
            (texts, index > 0 && rows[index - 1].number + 1 < row.number)
        }))
    };
    // Unlike a line of CSV, a title may stand over any column.
    let lone = rows.iter().take_while(|row| used.len() > 2 && row.filled().count() == 1).count();
    let titles = sample(&|index| index < lone).count_titles(options);
    let rows = sample(&|_| false).rows;
    let signs = rows.get(titles).map(|first| HeaderSigns::of(first, &rows[titles + 1..], options));
    (titles, signs.unwrap_or_default())
}
