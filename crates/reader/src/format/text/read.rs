//! The rows of CSV and NDJSON files.

use std::collections::HashMap;

use schema_profile_core::convert::{Cell, Doubt, Wire};
use schema_profile_core::error::Result;
use schema_profile_core::model::LogicalType;
use schema_profile_core::model::scalar::Scalar;
use schema_profile_core::stats::MAX_WARNINGS;
use schema_profile_core::text::json::Json;
use schema_profile_core::text::values::Style;

use super::{Input, Survey, csv, ndjson};
use crate::measure::Job;
use crate::rows::RowWriter;

/// Surveys the file, but only once a value has turned up that can be read in two ways.
struct Styles<'a> {
    input: &'a Input<'a>,
    survey: fn(&Input) -> Result<Survey>,
    found: Option<HashMap<String, Style>>,
}

impl Styles<'_> {
    fn choose_style(&mut self, name: &str, doubt: Doubt, point_is_usual: bool) -> Option<Style> {
        let options = self.input.options();
        let given = if let Doubt::Date = doubt { options.day_first } else { options.decimal_comma };
        given.map(|is_second| Style::BOTH[usize::from(is_second)]).or_else(|| {
            let styles = self.found.get_or_insert_with(|| {
                let columns = (self.survey)(self.input).map(|survey| survey.columns).unwrap_or_default();
                // Of two columns with one name, the first counts.
                let typed = columns.into_iter().rev().filter(|column| !column.logical.is_text());
                typed.map(|column| (column.name, column.style)).collect()
            });
            styles.get(name).copied().or(doubt.usual_style(None).filter(|_| point_is_usual))
        })
    }
}

pub(crate) fn csv(job: &Job, file: usize, writer: &mut RowWriter) -> Result<()> {
    let input = Input::new(job, file, 1);
    let reader = csv::Reader::open(&input)?;
    let (names, point_is_usual, wanted) = (reader.names(), reader.point_is_usual(), writer.wanted());
    let borrowed: Vec<_> = names.iter().map(String::as_str).collect();
    // A profile of such files calls their columns column1, column2 and so on.
    let has_their_names = (0..wanted.len()).all(|column| {
        writer.is_from_folder(column)
            || wanted[column].name.strip_prefix("column").is_some_and(|number| number.parse::<u32>().is_ok())
    });
    let positions = if reader.has_header() || has_their_names {
        writer.by_name(&borrowed)?
    } else {
        writer.by_position(&borrowed)?
    };
    if reader.has_header()
        && positions.iter().all(Option::is_none)
        && !(0..wanted.len()).any(|column| writer.is_from_folder(column))
    {
        return Err(input.malformed(
            1,
            "its header names none of the declared columns",
            "If its first row is data, set option \"header\" to false.",
        ));
    }
    writer.warnings.extend(reader.warning().filter(|_| writer.warnings.len() < MAX_WARNINGS));
    let mut styles = Styles { input: &input, survey: csv::survey, found: None };
    reader.for_each_row(|fields, line| {
        writer.begin_row(Some(line))?;
        for (column, position) in positions.iter().enumerate() {
            let Some(position) = *position else {
                writer.put_missing(column)?;
                continue;
            };
            let field = &fields[position];
            let is_null = field.is_null()
                || (!matches!(wanted[column].wire, Wire::Text(_) | Wire::Bytes) && field.text.trim().is_empty());
            let choose_style = &mut |doubt| styles.choose_style(&names[position], doubt, point_is_usual);
            writer.put_in_style(column, (!is_null).then_some(Cell::Written(&field.text)), choose_style)?;
        }
        Ok(())
    })
}

pub(crate) fn ndjson(job: &Job, file: usize, writer: &mut RowWriter) -> Result<()> {
    let input = Input::new(job, file, 1);
    let mut styles = Styles { input: &input, survey: ndjson::survey, found: None };
    let (mut keys, mut positions, mut json) = (None::<Vec<String>>, Vec::new(), Vec::new());
    let visit = |members: &ndjson::Row, line| {
        let names = || members.iter().map(|(name, _)| &**name);
        if !keys.as_ref().is_some_and(|keys| names().eq(keys)) {
            ndjson::ensure_distinct(&input, names(), line)?;
            positions = writer.by_name(&names().collect::<Vec<_>>())?;
            keys = Some(names().map(str::to_owned).collect());
        }
        writer.begin_row(Some(line))?;
        for (column, position) in positions.iter().enumerate() {
            let Some((name, value)) = position.map(|position| &members[position]) else {
                writer.put_missing(column)?;
                continue;
            };
            let wants_json = matches!(writer.wanted()[column].wire, Wire::Json { .. });
            let holds_json = |text: &str| {
                text.trim_start().starts_with(['{', '['])
                    && serde_json::from_str::<&serde_json::value::RawValue>(text).is_ok()
            };
            let cell = match value {
                Json::Null => None,
                Json::String(text) if !wants_json || holds_json(text) => {
                    Some(Cell::Scalar(Scalar::Text(text.as_bytes())))
                }
                other => {
                    json.clear();
                    other.print(&LogicalType::Variant, &mut json);
                    Some(if matches!(other, Json::Array(_)) {
                        Cell::Scalar(Scalar::Text(&json))
                    } else {
                        Cell::Json(&json)
                    })
                }
            };
            let is_number = matches!(value, Json::Number(_));
            writer.put_in_style(column, cell, &mut |doubt| {
                if is_number { Some(Style::BOTH[0]) } else { styles.choose_style(name, doubt, true) }
            })?;
        }
        Ok(())
    };
    ndjson::for_each_row(&input, visit).map(drop)
}
