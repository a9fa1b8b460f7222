//! CSV files: a survey of their types, and their lengths in other types.

use schema_profile_core::error::{Error, Result};
use schema_profile_core::model::LogicalType;
use schema_profile_core::model::scalar::Scalar;
use schema_profile_core::stats::ColumnStats;
use schema_profile_core::text::values;

use super::chunks::Chunks;
use super::infer::Inference;
use super::table::Table;
use super::{Input, Survey};

/// The file's table and its chunks, with the warnings of the source's decision that are given with this file.
pub(super) fn open<'a>(input: &'a Input<'a>) -> Result<(Table<'a>, Chunks<'a>, Vec<Error>)> {
    let mut chunks = Chunks::open(input)?;
    let (dialect, warnings) = input.job.dialects.of(input, &mut chunks)?;
    Ok((Table::open(input, &dialect, &mut chunks)?, chunks, warnings))
}

pub(crate) fn survey(input: &Input) -> Result<Survey> {
    let (table, chunks, warnings) = open(input)?;
    let (names, point_is_usual, unnamed) = (table.names(), table.point_is_usual(), table.unnamed);
    let mut survey = Survey { compression: chunks.compression(), warnings, ..Survey::default() };
    // With each, how often it is empty in quotes: text if the column is, and else NULL.
    let mut columns: Vec<(Inference, u64)> = names.iter().map(|_| Default::default()).collect();
    let notes = table.for_each_row_in_order(chunks, |fields, line| {
        survey.rows += 1;
        for (field, (column, blanks)) in fields.iter().zip(&mut columns) {
            match field.text {
                "" => *blanks += u64::from(field.is_quoted),
                text => column.add(text, line, values::parse),
            }
        }
        Ok(())
    })?;
    input.job.note(input.file, notes)?;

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
    let (table, chunks, _) = open(input)?;
    table.for_each_row_in_order(chunks, |fields, _| {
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
    })?;
    Ok(())
}
