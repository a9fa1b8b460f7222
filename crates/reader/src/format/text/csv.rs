//! CSV files: their rows, a survey of their types, and their lengths in other types.

use std::borrow::Cow;

use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::model::LogicalType;
use schema_profile_core::model::scalar::Scalar;
use schema_profile_core::stats::ColumnStats;
use schema_profile_core::text::values;

use super::detect::{Shape, detect};
use super::infer::Inference;
use super::records::Buffered;
pub(crate) use super::records::Field;
use super::{Input, Survey};

/// Enough for a title, a header and some rows of any usual width.
const SAMPLE_BYTES: usize = 200 << 10;

pub(crate) struct Reader<'a> {
    input: &'a Input<'a>,
    shape: Shape,
    text: Buffered<'a>,
}

impl<'a> Reader<'a> {
    pub fn open(input: &'a Input<'a>) -> Result<Self> {
        let mut text = Buffered::open(input)?;
        let shape = loop {
            let has_sample = text.is_last || text.text.len() >= SAMPLE_BYTES;
            let shape = detect(&text.text, text.is_last, input.options())
                .map_err(|(reason, hint)| input.malformed(1, reason, hint));
            match shape {
                Ok(shape) if has_sample && (shape.width > 0 || text.is_last) => break shape,
                Err(error) if has_sample => return Err(error),
                _ => text.advance(input, 0)?,
            }
        };
        if input.options().delimiter.is_none() && text.text.trim_start().starts_with("{\"") {
            return Err(input.malformed(1, "it holds JSON, not CSV", "Use the format \"ndjson\"."));
        }
        if text
            .text
            .chars()
            .take(1000)
            .filter(|c| c.is_control() && !c.is_whitespace() && *c != char::from(shape.marks.delimiter))
            .count()
            > 30
        {
            return Err(input.malformed(
                1,
                "it is not text",
                "Select the data files with a glob, or set option \"encoding\".",
            ));
        }
        text.text.drain(..shape.start.0);
        text.line += shape.start.1;
        Ok(Self { input, shape, text })
    }

    pub fn has_header(&self) -> bool {
        self.shape.names.is_some()
    }

    /// Where the semicolon delimits, `1.234` may well be more than a thousand.
    pub fn point_is_usual(&self) -> bool {
        self.shape.marks.delimiter != b';'
    }

    pub fn names(&self) -> Vec<String> {
        let name =
            |index: usize| self.shape.names.as_ref().map(|names| names[index].clone()).filter(|name| !name.is_empty());
        (0..self.shape.width).map(|index| name(index).unwrap_or_else(|| format!("column{}", index + 1))).collect()
    }

    pub fn warning(&self) -> Option<Error> {
        if self.shape.is_header_doubtful && self.shape.titles == 0 {
            let (taken, other) = if self.has_header() { ("a header", "data") } else { ("data", "a header") };
            let path = self.input.path();
            let message = format!("took the first row of file \"{path}\" for {taken}, but it may be {other}");
            return Some(Error::new(Code::BadFile, message).with_hint("Set option \"header\" to true or false."));
        }
        let message = format!(
            "skipped {} above the header of file \"{}\"",
            if self.shape.titles == 1 { "a line".to_owned() } else { format!("{} lines", self.shape.titles) },
            self.input.path()
        );
        (self.shape.titles > 0).then(|| {
            Error::new(Code::BadFile, message)
                .with_hint("Option \"skip\" says how many lines to skip, and silences this.")
        })
    }

    /// Calls `visit` with each row that is not empty, and its line. A NULL is an empty field that is not quoted.
    pub fn for_each_row(self, mut visit: impl FnMut(&[Field], u64) -> Result<()>) -> Result<()> {
        let (input, shape, nulls) = (self.input, self.shape, &self.input.options().nulls);
        let is_touched_up = shape.is_padded || shape.quotes_all || !nulls.is_empty();
        self.text.for_each_record(input, shape.marks, |fields, line| {
            // The last byte of files from DOS is Control-Z.
            if fields
                .iter()
                .all(|field| (!field.is_quoted || fields.len() > 1) && matches!(field.text.trim_ascii(), "" | "\u{1A}"))
            {
                return Ok(());
            }
            if fields.len() != shape.width
                && !(fields.len() > shape.width && fields[shape.width..].iter().all(Field::is_null))
            {
                let reason = format!(
                    "it has {} {}, and the first row has {}",
                    fields.len(),
                    if fields.len() == 1 { "field" } else { "fields" },
                    shape.width
                );
                return Err(input.malformed(
                    line,
                    &reason,
                    "Quote the fields that hold the delimiter, or set option \"delimiter\", \"quote\" or \"skip\".",
                ));
            }
            for field in fields.iter_mut().filter(|_| is_touched_up) {
                if let (true, false, Cow::Borrowed(text)) = (shape.is_padded, field.is_quoted, &field.text) {
                    field.text = Cow::Borrowed(text.trim_matches(' '));
                }
                if (shape.quotes_all || !field.is_quoted)
                    && (field.text.is_empty() || nulls.iter().any(|null| *null == field.text))
                {
                    *field = Field { text: Cow::Borrowed(""), is_quoted: false };
                }
            }
            visit(&fields[..shape.width], line)
        })
    }
}

impl Field<'_> {
    #[inline]
    pub fn is_null(&self) -> bool {
        self.text.is_empty() && !self.is_quoted
    }
}

pub(crate) fn survey(input: &Input) -> Result<Survey> {
    let reader = Reader::open(input)?;
    let (names, point_is_usual) = (reader.names(), reader.point_is_usual());
    let unnamed =
        reader.shape.names.as_ref().map_or(0, |names| names.iter().rev().take_while(|name| name.is_empty()).count());
    let mut survey = Survey {
        compression: reader.text.decoded.compression,
        warnings: reader.warning().into_iter().collect(),
        ..Survey::default()
    };
    // With each, how often it is empty in quotes: text if the column is, and else NULL.
    let mut columns: Vec<(Inference, u64)> = names.iter().map(|_| Default::default()).collect();
    reader.for_each_row(|fields, line| {
        survey.rows += 1;
        for (field, (column, blanks)) in fields.iter().zip(&mut columns) {
            match &*field.text {
                "" => *blanks += u64::from(field.is_quoted),
                text => column.add(text, line, values::parse),
            }
        }
        Ok(())
    })?;

    // Spreadsheets end each line with the delimiters of columns that were once in use.
    let unused = columns.iter().rev().take(unnamed).take_while(|(column, _)| column.values == 0).count();
    columns.truncate(columns.len() - unused);
    let evidence = Inference::evidence(columns.iter().map(|(column, _)| column));
    for (name, (column, blanks)) in names.iter().zip(&columns) {
        let mut surveyed = column.infer_type(name, input, evidence, point_is_usual, &mut survey.warnings)?;
        if surveyed.logical == LogicalType::Text {
            surveyed.values += blanks;
        }
        survey.columns.push(surveyed);
    }
    Ok(survey)
}

pub(super) fn measure(
    input: &Input,
    survey: &Survey,
    targets: &[Option<&LogicalType>],
    stats: &mut [ColumnStats],
) -> Result<()> {
    Reader::open(input)?.for_each_row(|fields, _| {
        for (((field, target), surveyed), ColumnStats { value_bounds, .. }) in
            fields.iter().zip(targets).zip(&survey.columns).zip(&mut *stats)
        {
            let Some(target) = target.filter(|_| !field.text.is_empty()) else { continue };
            match values::parse(field.text.trim(), surveyed.style).filter(|_| !target.is_text()) {
                Some(value) => value.with_scalar(target, |scalar| value_bounds.observe(scalar, target)),
                None => value_bounds.observe(Scalar::Text(field.text.as_bytes()), target),
            }
        }
        Ok(())
    })
}
