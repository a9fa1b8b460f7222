//! Turns staged text into the types that have no binary form here. Their input functions may round, guess or look at
//! the clock, so each value that prints otherwise than it was written is checked.

use std::cell::RefCell;

use schema_profile_core::convert::{PgType, RowOrigins, oid};
use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::pg_text::{has_stray_marks, is_whole_interval, words};
use schema_profile_core::workflow::{qualified, quoted};

use super::columns::Attribute;
use super::server::{Server, fields, parsed};

pub const STAGED: &str = "pg_temp.schema_profile_staged";
pub const ROW: &str = "\"schema_profile staged row\"";
/// Values that are whole by their form: an interval without stray marks whose only fraction is microseconds, and a
/// time of day.
const PLAIN_INTERVAL: &str = concat!(
    r"^(?!,|.*([0-9.][ex]|[^a-z],|[^-+.:@, a-z0-9]))",
    r"([^.]*|[^.]*:\d\d\.\d{1,6}0*|[^.]*\.\d{1,6}0* *(s|secs?|seconds?))$"
);
const PLAIN_TIME: &str = r"^\d\d:\d\d(:[0-5]\d(\.\d{1,6}0*)?)?(z|[-+]\d\d(:?\d\d)?)?$";
/// With months of 30 days, as PostgreSQL compares intervals.
const MICROSECONDS: &str = "
    SELECT pg_catalog.concat_ws(' ', pg_catalog.date_part('year', i), pg_catalog.date_part('month', i),
           pg_catalog.date_part('day', i), pg_catalog.date_part('hour', i), pg_catalog.date_part('minute', i),
           pg_catalog.date_part('microseconds', i)) FROM CAST($1 AS pg_catalog.interval) i";
const UNITS: [i128; 6] = [360 * DAY, 30 * DAY, DAY, 3_600_000_000, 60_000_000, 1];
const DAY: i128 = 86_400_000_000;

/// Leaves the `columns` in their base types. Modifiers and domains are enforced when the rows are inserted.
pub fn convert(server: &Server, columns: &[&Attribute], origins: &RowOrigins) -> Result<()> {
    let mut actions = Vec::new();
    for column in columns {
        let base = column.pg_type.base.to_string();
        let plain: String = server.value("SELECT pg_catalog.format_type($1::pg_catalog.oid, -1)", &[&base])?;
        if !oid::STRICT.contains(&column.pg_type.base) {
            check(server, column, &plain, origins)?;
        }
        actions.push(format!("ALTER {0} TYPE {plain} USING {0}::{plain}", quoted(&column.name)));
    }
    server.execute(&format!("ALTER TABLE {STAGED} {}", actions.join(", ")))
}

/// `plain` names the column's base type without its modifier.
fn check(server: &Server, column: &Attribute, plain: &str, origins: &RowOrigins) -> Result<()> {
    let (PgType { base, base_name, .. }, name) = (&*column.pg_type, quoted(&column.name));
    let (equals, printed) = (qualified("=="), format!("{name}::{base_name}::pg_catalog.text"));
    let fits = format!("{printed} {equals} {name}::{plain}::pg_catalog.text");
    let form = match *base {
        oid::INTERVAL => PLAIN_INTERVAL,
        oid::TIMETZ => PLAIN_TIME,
        _ => "$.",
    };
    let doubtful = format!(
        "DECLARE doubtful CURSOR FOR
         SELECT {ROW}::pg_catalog.text, {name}, {printed}, ({fits})::pg_catalog.text FROM {STAGED}
          WHERE NOT ({printed} {equals} {name} OR {fits} AND {name} OPERATOR(pg_catalog.~*) $1)"
    );
    server.run(&doubtful, &[form])?;
    loop {
        let fetched = server.run("FETCH 1000 FROM doubtful", &[]).map_err(|cause| {
            let error = Error::new(cause.code, format!("could not read column \"{}\": {cause}", column.name));
            cause.detail.iter().fold(error, Error::with_detail)
        });
        let rows = fields(fetched?);
        if rows.is_empty() {
            return server.execute("CLOSE doubtful");
        }
        for [row, text, printed, fits] in rows {
            let is_whole = match *base {
                _ if fits != "true" => false,
                oid::INTERVAL => !has_stray_marks(&text) && is_whole_on(server, &text)?,
                _ => words(&text) == words(&printed),
            };
            if !is_whole {
                let origin = origins.of(parsed(&row)?).unwrap_or_default();
                let (text, printed) = (excerpt(&text), excerpt(&printed));
                return Err(Error::new(
                    Code::OutOfRange,
                    format!("could not read column \"{}\" in {origin}", column.name),
                )
                .with_detail(format!("Type {} would make \"{printed}\" of \"{text}\".", column.type_name))
                .with_hint("Nothing is cut, rounded or guessed. Load the column as text, and cast it."));
            }
        }
    }
}

fn is_whole_on(server: &Server, text: &str) -> Result<bool> {
    let microseconds = |text: &str| {
        let parts: String = server.value(MICROSECONDS, &[text])?;
        parts
            .split(' ')
            .zip(UNITS)
            .map(|(part, unit)| Ok(parsed::<f64>(part)?.round() as i128 * unit))
            .sum::<Result<i128>>()
    };
    let failed = RefCell::new(None);
    let is_whole = is_whole_interval(text, |text| {
        microseconds(text).unwrap_or_else(|error: Error| {
            failed.borrow_mut().get_or_insert(error);
            0
        })
    });
    failed.into_inner().map_or(Ok(is_whole), Err)
}
