//! Tries the conversions of a change list on a table's rows.

use std::borrow::Cow;

use pgrx::pg_sys::Oid;
use schema_profile_core::error::Result;

use super::conversion::Conversion;
use crate::pg::expression::TextExpression;
use crate::pg::receive::Utf8Client;
use crate::pg::syscache::quote_identifier;
use crate::pg::{query, relation, transaction};
use crate::settings;

const MAX_OFFENDERS: usize = 100;

pub struct Offender {
    pub column_name: String,
    pub row_id: String,
    pub value: Option<String>,
    pub reason: String,
}

#[derive(Default)]
pub struct Verdict {
    pub offenders: Vec<Offender>,
    pub total: i64,
}

/// The conversions that the values of one of the table's columns go through.
pub struct Chain {
    pub column: String,
    pub steps: Vec<Conversion>,
}

/// Each chain has a step, and the settings are pinned. `schema` is the extension's, quoted.
pub fn check(table: Oid, chains: &mut [Chain], schema: &str) -> Result<Verdict> {
    let mut verdict = Verdict::default();
    if chains.is_empty() {
        return Ok(verdict);
    }
    let first_text = |(number, chain): (usize, &Chain)| {
        format!("{} AS v{number}", chain.steps[0].text_of(&quote_identifier(&chain.column)))
    };
    let values: Vec<_> = chains.iter().enumerate().map(first_text).collect();
    let sql = format!("SELECT ctid::pg_catalog.text, {} FROM {}", values.join(", "), relation::qualified_name(table));
    let link = |pair: &[Conversion]| TextExpression::prepare(&pair[1].text_of(&pair[0].value_of("$1", schema)));
    let links: Vec<Vec<_>> = chains.iter().map(|chain| chain.steps.windows(2).map(link).collect()).collect();
    // The offenders' values together take at most a twentieth of the limit.
    let most_bytes = settings::host().memory_limit / (20 * MAX_OFFENDERS);
    let shortened = |text: &str| match text.floor_char_boundary(most_bytes) {
        end if end < text.len() => format!("{}...", &text[..end]),
        _ => text.to_owned(),
    };
    query::for_each_text_row(&sql, "checked", |row| {
        for ((chain, links), value) in chains.iter_mut().zip(&links).zip(&row[1..]) {
            let Err(reason) = try_value(&mut chain.steps, links, value.as_deref()) else { continue };
            verdict.total += 1;
            if verdict.offenders.len() < MAX_OFFENDERS {
                verdict.offenders.push(Offender {
                    column_name: chain.column.clone(),
                    row_id: row[0].clone().unwrap_or_default(),
                    value: value.as_deref().map(shortened),
                    reason,
                });
            }
        }
    })?;
    Ok(verdict)
}

/// Each of `links` leads from one step's text to the next one's, by the SQL that the rewrite of the table runs.
fn try_value(
    steps: &mut [Conversion],
    links: &[TextExpression],
    value: Option<&str>,
) -> std::result::Result<(), String> {
    let mut text = value.map(Cow::Borrowed);
    for (index, Conversion { receiver, .. }) in steps.iter_mut().enumerate() {
        let field = text.as_deref().map(|text| receiver.convert(text)).transpose()?;
        if let Some(link) = links.get(index) {
            text = transaction::attempt(|| Ok(link.evaluate(text.as_deref())))?.map(Cow::Owned);
        } else if receiver.may_refuse {
            let _client = Utf8Client::begin();
            transaction::attempt(|| Ok(receiver.receive(field.as_deref())))?;
        }
    }
    Ok(())
}
