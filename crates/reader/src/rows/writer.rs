//! Turns Arrow batches of any format into the rows of PostgreSQL's binary COPY.

use std::sync::Arc;

use schema_profile_core::control::Control;
use schema_profile_core::convert::{Cell, Converter, Misfit, Nul, Wire};
use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::fault::{Fault, Outcome};
use schema_profile_core::model::scalar::{Output, Scalar};
use schema_profile_core::source::{self, Form, Reject, Role, RowRequest, SourceFile, Wanted};
use schema_profile_core::stats::{Caution, Layout, ValueBounds};
use schema_profile_core::text::values::{Clue, Topic};

use super::columns::Columns;
use super::direct::{self, Direct};
use super::rejects;
use crate::batch::written::{Kind, Written};
use crate::batch::{Batch, ChooseForm, Shape, Values};
use crate::format::Header;
use crate::measure::general::observe_inside;
use crate::table::PartitionPath;

/// COPY data is handed on in pieces of about this size.
const BATCH_BYTES: usize = 256 << 10;
/// PostgreSQL holds no larger value.
const MAX_ROW_BYTES: usize = (1 << 30) - 1024;

#[derive(Clone)]
pub(super) struct RowWriter<'a> {
    request: &'a RowRequest,
    control: &'a Control,
    pub max_row_bytes: usize,
    /// How many more rows option `limit` allows.
    pub rows_left: u64,
    /// How many more may be set aside, and those of this file that have been.
    pub rejects_left: u64,
    pub misfits: Vec<rejects::Misfit>,
    /// The value at hand and the reason, once it is known not to fit.
    unfit: Option<(Option<String>, String)>,
    pub columns: Columns<'a>,
    layout: Arc<Layout>,
    positions: Vec<Option<usize>>,
    bytes: Vec<u8>,
    row: u64,
    line: Option<u64>,
    first_row: u64,
    has_cut_digits: bool,
}

/// How one column of a batch is written.
enum Encoder<'a> {
    Missing,
    Written(Written<'a>),
    Typed(Values<'a>, Option<Direct>),
}

/// JSON that stops growing at a limit, since a few bytes of a file can stand for any amount of it.
struct Bounded {
    bytes: Vec<u8>,
    limit: usize,
}

impl Output for Bounded {
    #[inline]
    fn put(&mut self, bytes: &[u8]) {
        if self.bytes.len() + bytes.len() <= self.limit {
            self.bytes.extend_from_slice(bytes);
        } else {
            self.bytes.resize(self.limit + 1, 0);
        }
    }
}

pub(super) type Emit<'a> = &'a mut dyn FnMut(source::Batch) -> Result<()>;

impl RowWriter<'_> {
    pub fn choose(&mut self, header: Header) -> Outcome<Vec<Option<usize>>> {
        self.layout = header.layout.clone();
        self.positions = self.columns.choose(header)?;
        Ok(self.positions.clone())
    }

    /// Fails after the last row that the limit allows, which is what stops a format's reader.
    pub fn write(&mut self, mut batch: Batch, emit: Emit) -> Outcome<()> {
        self.ensure_wanted()?;
        let (rows, mut choose_form) = (batch.records.num_rows(), batch.choose_form.take());
        let encoders = (0..self.positions.len())
            .map(|column| self.encoder(&batch, column).map_err(|fault| self.explain(fault, column)))
            .collect::<Result<Vec<_>>>()?;
        let mut json = Bounded { bytes: Vec::new(), limit: self.max_row_bytes };
        'rows: for row in 0..rows {
            self.control.check()?;
            if self.bytes.len() >= BATCH_BYTES {
                self.flush(emit)?;
            }
            (self.row, self.line) = (self.row + 1, batch.lines.get(row).copied());
            let start = self.bytes.len();
            self.bytes.extend_from_slice(&(encoders.len() as i16).to_be_bytes());
            for (column, encoder) in encoders.iter().enumerate() {
                let (limit, out) = (BATCH_BYTES + self.max_row_bytes, &mut self.bytes);
                let is_written = match encoder {
                    Encoder::Typed(values @ Values { shape: Shape::Leaf(leaf), .. }, Some(direct)) => {
                        !values.is_null(row) && direct.write(leaf, row, limit, out).is_some()
                    }
                    Encoder::Written(written) => written.text(row).is_some_and(|text| {
                        direct::write_text(text, &self.request.wanted[column].wire, limit, out).is_some()
                    }),
                    _ => false,
                };
                if !is_written && let Err(fault) = self.convert(column, encoder, row, &mut json, &mut choose_form) {
                    self.bytes.truncate(start);
                    self.reject(self.explain(fault, column), column, emit)?;
                    continue 'rows;
                }
            }
            self.rows_left -= 1;
            self.ensure_wanted()?;
        }
        Ok(())
    }

    /// Sets the row aside, if the `error` is about its value and there is room. A batch's rows are consecutive, so one ends.
    #[cold]
    fn reject(&mut self, error: Error, column: usize, emit: Emit) -> Result<()> {
        let (most, row) = (self.request.files.options.text.max_rejects, self.row);
        self.row -= 1;
        let Some((value, reason)) = self.unfit.take().filter(|_| most > 0) else { return Err(error) };
        self.rejects_left = self.rejects_left.checked_sub(1).ok_or_else(|| rejects::too_many(error.clone(), most))?;
        let column = Some(self.request.wanted[column].name.clone());
        self.misfits.push((Reject { file: 0, row, column, value, reason }, error));
        self.flush(emit)?;
        (self.row, self.first_row) = (row, row + 1);
        Ok(())
    }

    /// Hands on rows that were written elsewhere, which are fewer than the limit allows.
    pub fn pass(&mut self, batch: source::Batch, emit: Emit) -> Result<()> {
        self.flush(emit)?;
        (self.row, self.rows_left) = (self.row + batch.rows, self.rows_left - batch.rows);
        emit(source::Batch { first_row: std::mem::replace(&mut self.first_row, self.row + 1), ..batch })
    }

    fn ensure_wanted(&self) -> Result<()> {
        if self.rows_left == 0 { Err(Error::new(Code::Cancelled, "the limit is reached")) } else { Ok(()) }
    }
}

impl<'a> RowWriter<'a> {
    pub fn new(request: &'a RowRequest, control: &'a Control) -> Self {
        Self {
            request,
            control,
            rows_left: request.files.options.limit.unwrap_or(u64::MAX),
            max_row_bytes: (request.files.host.memory_limit / 4).min(MAX_ROW_BYTES),
            rejects_left: 0,
            misfits: Vec::new(),
            unfit: None,
            columns: Columns::new(request),
            layout: Arc::default(),
            positions: Vec::new(),
            bytes: Vec::new(),
            row: 0,
            line: None,
            first_row: 1,
            has_cut_digits: false,
        }
    }

    pub fn begin_file(&mut self, file: &SourceFile, partitions: PartitionPath) {
        self.columns.begin_file(file, partitions);
        (self.row, self.first_row) = (0, 1);
    }

    pub fn flush(&mut self, emit: Emit) -> Result<()> {
        self.finish_batch().map_or(Ok(()), emit)
    }

    pub fn finish_batch(&mut self) -> Option<source::Batch> {
        let rows = Some(self.row + 1 - self.first_row).filter(|rows| *rows > 0)?;
        let room = Vec::with_capacity(if self.bytes.len() < BATCH_BYTES { 0 } else { BATCH_BYTES + 1024 });
        Some(source::Batch {
            bytes: std::mem::replace(&mut self.bytes, room),
            rows,
            file: self.columns.path.clone(),
            first_row: std::mem::replace(&mut self.first_row, self.row + 1),
        })
    }

    /// Also gives the warning that depends on a column's values, which is the one about Spark's legacy calendar.
    fn encoder<'b>(&mut self, batch: &'b Batch, column: usize) -> Outcome<Encoder<'b>> {
        if let Some(written) = Written::of(batch.records.column(column)) {
            return Ok(Encoder::Written(written));
        }
        let Some(position) = self.positions[column] else { return Ok(Encoder::Missing) };
        let own = &self.layout.columns[position];
        let values = batch.values(column, &own.logical, &own.logical)?;
        for caution in &self.layout.cautions {
            if matches!(caution, Caution::LegacyZone { column, .. } if *column == own.name)
                && self.columns.is_news(caution)
            {
                let mut found = ValueBounds::default();
                for row in 0..batch.records.num_rows() {
                    values.for_each_leaf(row, &mut |leaf, at| observe_inside(leaf, at, &mut found))?;
                }
                self.columns.warn_of(caution, found.days);
            }
        }
        let direct = Direct::choose(&values, &self.request.wanted[column].wire);
        Ok(Encoder::Typed(values, direct))
    }

    /// The way for any value and any declared type.
    fn convert(
        &mut self,
        column: usize,
        encoder: &Encoder,
        row: usize,
        json: &mut Bounded,
        choose_form: &mut Option<ChooseForm>,
    ) -> Outcome<()> {
        match encoder {
            Encoder::Missing => self.put_missing(column)?,
            Encoder::Written(written) if written.kind(row) == Kind::Missing => self.put_missing(column)?,
            Encoder::Written(written) => {
                let cell = written.cell(row, &self.request.wanted[column].wire, &mut json.bytes);
                let (text, mut refusal) = (written.text(row).unwrap_or_default(), None);
                // JSON and PostgreSQL's arrays have one way to write a number.
                let has_point =
                    written.kind(row) == Kind::Number || matches!(self.request.wanted[column].wire, Wire::Array { .. });
                let put = self.put_in_form(column, cell, &mut |clue| {
                    if has_point && clue.topic() == Topic::Numbers {
                        return clue.usual_form(None);
                    }
                    choose_form.as_mut()?(column, row, clue, text).map_err(|error| refusal = Some(error)).ok()?
                });
                // A value in doubt is no bad value.
                refusal.inspect(|_| self.unfit = None).map_or(put, Err)?;
            }
            Encoder::Typed(values, _) if values.is_null(row) => self.put_null(column)?,
            Encoder::Typed(Values { shape: Shape::Leaf(leaf), .. }, _) => {
                self.put(column, Some(Cell::Scalar(leaf.scalar(row)?)))?
            }
            Encoder::Typed(values, _) => {
                json.bytes.clear();
                values.print_json(row, self.control, json)?;
                if json.bytes.len() > json.limit {
                    return Err(self.too_large(column).into());
                }
                self.put(column, Some(Cell::Json(&json.bytes)))?;
            }
        }
        Ok(())
    }

    #[inline]
    fn put_null(&mut self, column: usize) -> Result<()> {
        if self.request.wanted[column].role != Role::Key {
            self.bytes.extend_from_slice(&(-1_i32).to_be_bytes());
            return Ok(());
        }
        self.unfit = Some((None, "a key must not be NULL".to_owned()));
        Err(Error::new(Code::NullKey, format!("{} is NULL, and is part of the key", self.error_context(column)))
            .with_hint("Choose a key that every row has, or set such rows aside with option \"max_rejects\"."))
    }

    /// A column that the file lacks: its folder's value, or NULL.
    fn put_missing(&mut self, column: usize) -> Result<()> {
        let folder = self.columns.folders[column].take();
        let text = folder.as_ref().and_then(Option::as_deref);
        let written = self.put(column, text.map(|text| Cell::Scalar(Scalar::Text(text.as_bytes()))));
        self.columns.folders[column] = folder;
        written
    }

    #[inline]
    fn put(&mut self, column: usize, cell: Option<Cell>) -> Result<()> {
        let day_first = self.request.files.options.text.day_first;
        self.put_in_form(column, cell, &mut |clue| clue.usual_form(day_first))
    }

    /// `choose_form` says how to read text whose value depends on the form.
    #[inline]
    fn put_in_form(
        &mut self,
        column: usize,
        cell: Option<Cell>,
        choose_form: &mut dyn FnMut(Clue) -> Option<Form>,
    ) -> Result<()> {
        let (wanted, nul, mut held) = (&self.request.wanted[column], self.request.files.options.nul, Vec::new());
        let cell = match cell.filter(|_| nul != Nul::Error).and_then(|cell| nul.remove(cell, &wanted.wire, &mut held)) {
            // A field of nothing but NULs is then blank, which is NULL unless the column is text.
            Some(Cell::Written("")) if !matches!(wanted.wire, Wire::Text(_)) => None,
            cleaned => cleaned.or(cell),
        };
        if cell.is_none() {
            return self.put_null(column);
        }
        if cell.is_some_and(|cell| self.bytes.len() + cell.size() > BATCH_BYTES + self.max_row_bytes) {
            return Err(self.too_large(column));
        }
        let mut converter = Converter { out: &mut self.bytes, has_cut_digits: false, choose_form };
        let written = converter.write_field(cell, &wanted.wire);
        if converter.has_cut_digits && !std::mem::replace(&mut self.has_cut_digits, true) {
            let message = format!("digits below a microsecond are dropped, first at {}", self.error_context(column));
            self.columns.warnings.push(
                Error::new(Code::DoesNotFit, message)
                    .with_hint("PostgreSQL keeps six fractional digits. Read the column as text to keep all."),
            );
        }
        written.map_err(|misfit| self.misfit(column, cell, &misfit))
    }

    fn explain(&self, fault: Fault, column: usize) -> Error {
        let subject = format!("column \"{}\" of file \"{}\"", self.request.wanted[column].name, self.columns.path);
        fault.about(&subject, self.request.files.host.memory_limit)
    }

    fn error_context(&self, column: usize) -> String {
        let line = self.line.map(|line| format!(" (line {line})")).unwrap_or_default();
        format!(
            "column \"{}\" in row {}{line} of file \"{}\"",
            excerpt(&self.request.wanted[column].name),
            self.row,
            self.columns.path
        )
    }

    #[cold]
    fn misfit(&mut self, column: usize, cell: Option<Cell>, misfit: &Misfit) -> Error {
        let Wanted { wire, type_name, .. } = &self.request.wanted[column];
        let value = cell.map(|cell| Reject::keep(&cell.start(Reject::MAX_VALUE_BYTES + 4)));
        self.unfit = Some((value, format!("it does not fit type {type_name}: {}", misfit.reason)));
        let has_nul = cell.is_some_and(|cell| Nul::Strip.remove(cell, wire, &mut Vec::new()).is_some());
        let hint = match misfit.code {
            Code::InvalidCharacter if has_nul && misfit.reason.contains("NUL") => {
                "Set option \"nul\" to \"strip\" to remove it, or to \"replace\" to put U+FFFD in its place."
            }
            Code::InvalidText if has_nul => "It holds a NUL character. Set option \"nul\" to \"strip\" to remove that.",
            Code::InvalidText if misfit.reason.contains("date_order") => Topic::Dates.hint(),
            Code::InvalidText if misfit.reason.contains("decimal_separator") => Topic::Numbers.hint(),
            _ => {
                "Nothing is cut or rounded. Declare a type that holds it, or read it as text or bytea. \
                Option \"max_rejects\" sets such rows aside."
            }
        };
        Error::new(
            misfit.code,
            format!(
                "{} does not fit type {}: {}",
                self.error_context(column),
                self.request.wanted[column].type_name,
                misfit.reason
            ),
        )
        .with_detail(format!("The value is \"{}\".", cell.map(|cell| cell.excerpt()).unwrap_or_default()))
        .with_hint(hint)
    }

    fn too_large(&self, column: usize) -> Error {
        Error::new(
            Code::Limit,
            format!("{} makes the row larger than {} bytes", self.error_context(column), self.max_row_bytes),
        )
        .with_hint("A row may take a quarter of schema_profile.memory_limit, and at most 1 GB.")
    }
}
