//! CSV files: the evidence that their rows give.

use std::ops::ControlFlow;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use schema_profile_core::error::{Error, Result};
use schema_profile_core::stats::{CsvLayout, Evidence, TextLayout};

use super::chunks::{Chunk, Chunks};
use super::table::Table;
use super::{Input, Survey};

/// The file's table and its chunks, with the warnings of the source's decision that are given with this file.
pub(super) fn open<'a>(input: &'a Input<'a>) -> Result<(Table<'a>, Chunks<'a>, Vec<Error>)> {
    let mut chunks = Chunks::open(input)?;
    let (dialect, warnings) = input.job.dialects.of(input, &mut chunks)?;
    Ok((Table::open(input, &dialect, &mut chunks)?, chunks, warnings))
}

pub(crate) fn survey(input: &Input) -> Result<Survey> {
    // The decision's warnings are the source's, and are not cached with a file.
    let (table, chunks, _) = open(input)?;
    let (names, mut notes) = (table.names(), table.notes.clone());
    let mut survey = Survey { compression: chunks.compression(), ..Survey::default() };
    let blank = Evidence::between(table.delimiter().as_bytes());
    let (has_byte_order_mark, has_quoted_null) = (chunks.has_byte_order_mark(), AtomicBool::new(false));
    let nulls = &input.options().nulls;
    // A thread keeps its evidence from chunk to chunk, and so what it has ruled out.
    let gather = |columns: &mut Vec<Evidence>, chunk: Chunk| {
        columns.resize(names.len(), blank.clone());
        let mut rows = 0;
        let notes = table.for_each_row(chunk, |fields, line| {
            rows += 1;
            if !nulls.is_empty()
                && fields.iter().any(|field| field.is_quoted && nulls.iter().any(|null| null == field.text))
            {
                has_quoted_null.store(true, Relaxed);
            }
            for (field, column) in fields.iter().zip(&mut *columns) {
                match field.text {
                    "" if field.is_quoted => column.add_blank(),
                    "" => {}
                    text => column.add(text, line),
                }
            }
            Ok(())
        })?;
        Ok((rows, notes))
    };
    let count = |(rows, later): (u64, _)| {
        survey.rows += rows;
        notes.append(later, input.options().max_rejects).map(ControlFlow::Continue)
    };
    let mut columns = vec![blank.clone(); names.len()];
    for gathered in chunks.for_each(|bytes| table.last_end(bytes), gather, count)? {
        columns.iter_mut().zip(&gathered).for_each(|(column, evidence)| column.merge(evidence));
    }
    let (has_quoted_null, has_empty_rows) = (has_quoted_null.into_inner(), notes.empty_rows > 0);
    let csv = Some(CsvLayout { has_quoted_null, has_empty_rows, ..table.layout.clone() });
    survey.text = Some(TextLayout { has_byte_order_mark, csv, ..TextLayout::default() });
    input.job.note(input.file, notes)?;

    // Spreadsheets end each line with the delimiters of columns that were once in use.
    let unused = columns.iter().rev().take(table.unnamed).take_while(|column| !column.has_values()).count();
    columns.truncate(columns.len() - unused);
    survey.columns = names.into_iter().zip(columns).collect();
    Ok(survey)
}
