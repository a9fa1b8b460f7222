//! Runs a caller's query, a batch of rows at a time, and hands over its values.

use std::ffi::CStr;

use pgrx::pg_sys::{self, Datum, Oid};
use pgrx::{FromDatum, IntoDatum, PgMemoryContexts, PgTupleDesc};
use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::measure::ColumnMeter;
use schema_profile_core::model::scalar::Scalar;
use schema_profile_core::model::{DeclaredType, LogicalType};

use super::datum::{DAYS_FROM_1970_TO_2000, Text, database_is_utf8, from_server, to_server_cstring};
use super::relation::{self, Attribute};
use super::worker::Progress;
use super::{spi, transaction};

/// Few, because each row may be large.
const BATCH_ROWS: std::ffi::c_long = 128;

/// Feeds every row to the meters that `meter` makes for the columns, and counts the rows.
pub fn measure(
    sql: &str,
    meter: impl Fn(usize, Attribute, DeclaredType) -> ColumnMeter,
) -> Result<(Vec<ColumnMeter>, u64)> {
    let begin = |attributes: Vec<Attribute>| -> Vec<_> {
        let declare = |(index, attribute): (usize, Attribute)| {
            let declared = relation::declared_type(attribute.type_id, attribute.type_modifier);
            (Reader::new(attribute.type_id), meter(index, attribute, declared))
        };
        attributes.into_iter().enumerate().map(declare).collect()
    };
    let (columns, rows) = for_each_row(sql, "measured", begin, |columns, values| {
        for ((reader, meter), value) in columns.iter_mut().zip(values) {
            // SAFETY: the value is of the column's type.
            value.inspect(|value| unsafe { reader.read(*value, meter) });
        }
    })?;
    Ok((columns.into_iter().map(|(_, meter)| meter).collect(), rows))
}

/// For a query whose columns are all text. `verb` is for its progress.
pub fn for_each_text_row(sql: &str, verb: &str, mut visit: impl FnMut(&[Option<String>])) -> Result<()> {
    let begin =
        |attributes: Vec<Attribute>| assert!(attributes.iter().all(|attribute| attribute.type_id == pg_sys::TEXTOID));
    // SAFETY: the values are text.
    let text =
        |value: &Option<Datum>| value.and_then(|value| unsafe { Text::from_datum(value, false) }).map(|text| text.0);
    for_each_row(sql, verb, begin, |(), values| visit(&values.iter().map(text).collect::<Vec<_>>())).map(drop)
}

/// The type that an SQL type name stands for, with its modifier.
pub fn resolve_type(name: &str) -> Result<(Oid, i32)> {
    // SAFETY: `to_regtype` takes text, and gives an oid or NULL. It accepts nothing but the name of a type.
    let known: Option<Oid> =
        unsafe { pgrx::direct_function_call(pg_sys::to_regtype, &[Text(name.to_owned()).into_datum()]) };
    let unknown = || {
        Error::new(Code::UndefinedObject, format!("type \"{}\" does not exist", excerpt(name)))
            .with_hint("Write it as in CREATE TABLE.")
    };
    known.ok_or_else(unknown)?;
    let (columns, _) =
        for_each_row(&format!("SELECT CAST(NULL AS {name}\n) WHERE false"), "read", |columns| columns, |_, _| {})?;
    columns.first().map(|column| (column.type_id, column.type_modifier)).ok_or_else(unknown)
}

/// The query cannot write, and whatever else it does in this transaction is undone.
fn for_each_row<S>(
    sql: &str,
    verb: &str,
    begin: impl FnOnce(Vec<Attribute>) -> S,
    mut visit: impl FnMut(&mut S, &[Option<Datum>]),
) -> Result<(S, u64)> {
    let sql = to_server_cstring(sql);
    // SAFETY: connected to SPI. Each batch is read before it is freed. The rollback closes the cursor.
    let run = |_: &spi::Connection| unsafe {
        let plan =
            pg_sys::SPI_prepare_cursor(sql.as_ptr(), 0, std::ptr::null_mut(), pg_sys::CURSOR_OPT_NO_SCROLL as i32);
        if !pg_sys::SPI_is_cursor_plan(plan) {
            return Err(
                Error::invalid("the source must be a single query that gives rows").with_hint("Write one SELECT.")
            );
        }
        let cursor = pg_sys::SPI_cursor_open(std::ptr::null(), plan, std::ptr::null_mut(), std::ptr::null(), false);
        let attributes = relation::describe(&PgTupleDesc::from_pg_unchecked((*cursor).tupDesc));
        let mut names = std::collections::HashSet::new();
        if let Some(twice) = attributes.iter().find(|attribute| !names.insert(&attribute.name)) {
            return Err(Error::invalid(format!("the query gives column \"{}\" more than once", twice.name))
                .with_hint("Give each column its own name with AS."));
        }
        let (mut values, mut nulls, mut row) =
            (vec![Datum::null(); attributes.len()], vec![true; attributes.len()], Vec::new());
        let (mut state, mut rows, mut progress) = (begin(attributes), 0, Progress::default());
        let mut scratch = PgMemoryContexts::new("schema_profile row");
        loop {
            pg_sys::SPI_cursor_fetch(cursor, true, BATCH_ROWS);
            let (batch, count) = (pg_sys::SPI_tuptable, pg_sys::SPI_processed as usize);
            if count == 0 {
                return Ok((state, rows));
            }
            for index in 0..count {
                pg_sys::heap_deform_tuple(
                    *(*batch).vals.add(index),
                    (*batch).tupdesc,
                    values.as_mut_ptr(),
                    nulls.as_mut_ptr(),
                );
                row.clear();
                row.extend(values.iter().zip(&nulls).map(|(value, is_null)| (!is_null).then_some(*value)));
                scratch.switch_to(|_| visit(&mut state, &row));
                scratch.reset();
            }
            rows += count as u64;
            pg_sys::SPI_freetuptable(batch);
            pgrx::check_for_interrupts!();
            progress.tell(|| format!("{verb} {rows} rows"));
        }
    };
    transaction::read_only(|| spi::connect(run))
}

struct Reader {
    base: Oid,
    output: Oid,
}

impl Reader {
    fn new(type_id: Oid) -> Self {
        let (mut output, mut is_varlena) = (Oid::INVALID, false);
        // SAFETY: cache look-ups by id.
        unsafe {
            let base = pg_sys::getBaseType(type_id);
            pg_sys::getTypeOutputInfo(base, &mut output, &mut is_varlena);
            Self { base, output }
        }
    }

    /// # Safety
    /// `datum` is a value of the reader's type.
    unsafe fn read(&self, datum: Datum, meter: &mut ColumnMeter) {
        // SAFETY: each arm reads the datum as the type that it matched.
        let bytes = |datum| unsafe { <&[u8]>::from_datum(datum, false) }.unwrap_or_default();
        let printed =
            || from_server(unsafe { CStr::from_ptr(pg_sys::OidOutputFunctionCall(self.output, datum)) }.to_bytes());
        let (word, days) = (datum.value(), DAYS_FROM_1970_TO_2000);
        match self.base {
            pg_sys::BOOLOID => meter.add(Scalar::Boolean(word as u8 != 0)),
            pg_sys::INT2OID => meter.add(Scalar::integer(word as i16)),
            pg_sys::INT4OID => meter.add(Scalar::integer(word as i32)),
            pg_sys::INT8OID => meter.add(Scalar::integer(word as i64)),
            pg_sys::OIDOID => meter.add(Scalar::integer(word as u32)),
            pg_sys::FLOAT4OID => meter.add(Scalar::Float(f32::from_bits(word as u32))),
            pg_sys::FLOAT8OID => meter.add(Scalar::Double(f64::from_bits(word as u64))),
            pg_sys::NUMERICOID => meter.add_decimal(&printed()),
            pg_sys::BYTEAOID => meter.add(Scalar::Bytes(bytes(datum))),
            pg_sys::TEXTOID | pg_sys::VARCHAROID | pg_sys::BPCHAROID if database_is_utf8() => {
                meter.add(Scalar::Text(bytes(datum)))
            }
            pg_sys::DATEOID if matches!(word as i32, i32::MIN | i32::MAX) => meter.add_infinity(),
            pg_sys::DATEOID => meter.add(Scalar::Date(i64::from(word as i32) + days)),
            pg_sys::TIMESTAMPOID | pg_sys::TIMESTAMPTZOID if matches!(word as i64, i64::MIN | i64::MAX) => {
                meter.add_infinity()
            }
            pg_sys::TIMESTAMPOID | pg_sys::TIMESTAMPTZOID => {
                let (seconds, nanos) = Scalar::split_seconds(word as i64, 6);
                meter.add(Scalar::Timestamp { seconds: seconds + days * 86_400, nanos });
            }
            pg_sys::JSONOID | pg_sys::JSONBOID => meter.add_json(&printed()),
            _ if matches!(meter.logical_type(), LogicalType::List(_) | LogicalType::Variant) => {
                let to_json: unsafe fn(_) -> _ =
                    if meter.logical_type().is_nested() { pg_sys::array_to_json } else { pg_sys::row_to_json };
                let json = unsafe { pgrx::direct_function_call_as_datum(to_json, &[Some(datum)]) };
                meter.add_json(&json.map(|json| from_server(bytes(json))).unwrap_or_default());
            }
            _ => meter.add(Scalar::Text(printed().as_bytes())),
        }
    }
}
