//! Runs a caller's query, and hands over each row's values as the executor gives them, so that one row is held at a time.

use std::ffi::{CStr, c_int, c_long};

use pgrx::pg_sys::{self, Datum, Oid};
use pgrx::{FromDatum, IntoDatum, PgMemoryContexts, PgTupleDesc, pg_guard};
use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::model::scalar::Scalar;
use schema_profile_core::model::{DeclaredType, LogicalType};
use schema_profile_core::stats::ColumnMeter;

use super::datum::{DAYS_FROM_1970_TO_2000, Text, database_is_utf8, from_server, to_server_cstring};
use super::pinned::PinnedSettings;
use super::relation::{self, Attribute};
use super::types::BaseType;
use super::worker::Progress;
use super::{spi, transaction};

/// Types that are measured without their text, or whose text follows no setting.
const SETTING_FREE: [Oid; 19] = [
    pg_sys::BOOLOID,
    pg_sys::BPCHAROID,
    pg_sys::BYTEAOID,
    pg_sys::DATEOID,
    pg_sys::FLOAT4OID,
    pg_sys::FLOAT8OID,
    pg_sys::INT2OID,
    pg_sys::INT4OID,
    pg_sys::INT8OID,
    pg_sys::JSONBOID,
    pg_sys::JSONOID,
    pg_sys::NUMERICOID,
    pg_sys::OIDOID,
    pg_sys::TEXTOID,
    pg_sys::TIMEOID,
    pg_sys::TIMESTAMPOID,
    pg_sys::TIMESTAMPTZOID,
    pg_sys::UUIDOID,
    pg_sys::VARCHAROID,
];

/// Feeds every row to the meters that `meter` makes for the columns, and counts the rows.
pub fn measure(
    sql: &str,
    meter: impl Fn(usize, Attribute, DeclaredType) -> ColumnMeter,
) -> Result<(Vec<ColumnMeter>, u64)> {
    let begin = |attributes: Vec<Attribute>| -> Vec<_> {
        let declare = |(index, attribute): (usize, Attribute)| {
            let declared = relation::pg_type(attribute.type_id, attribute.type_modifier).declared();
            (Reader::new(attribute.type_id), meter(index, attribute, declared))
        };
        attributes.into_iter().enumerate().map(declare).collect()
    };
    let (columns, rows) = for_each_row(sql, "measured", begin, |columns, values| {
        // The query itself runs under the caller's settings, between these calls.
        let has_names = columns.iter().any(|(reader, _)| reader.has_object_names);
        let is_printed = columns.iter().any(|(reader, _)| !SETTING_FREE.contains(&reader.base));
        let _settings = is_printed.then(|| PinnedSettings::begin().with_search_path(has_names));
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
    // SAFETY: connected to SPI. A row has a value for each attribute, and is read before the next is made. The rollback closes the cursor.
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
        let (width, mut row) = (attributes.len(), Vec::new());
        let (mut state, mut rows, mut progress) = (begin(attributes), 0_u64, Progress::default());
        let mut scratch = PgMemoryContexts::new("schema_profile row");
        let mut take_row = |slot: *mut pg_sys::TupleTableSlot| {
            if usize::try_from((*slot).tts_nvalid).is_ok_and(|valid| valid < width) {
                pg_sys::slot_getsomeattrs_int(slot, width as c_int);
            }
            row.clear();
            row.extend((0..width).map(|at| (!*(*slot).tts_isnull.add(at)).then(|| *(*slot).tts_values.add(at))));
            scratch.switch_to(|_| visit(&mut state, &row));
            scratch.reset();
            rows += 1;
            pgrx::check_for_interrupts!();
            progress.tell(|| format!("{verb} {rows} rows"));
        };
        // The other callbacks do nothing. Under the kind `DestNone`, a fetch may skip rows instead of sending them.
        let callbacks = pg_sys::DestReceiver {
            receiveSlot: Some(receive_row),
            mydest: pg_sys::CommandDest::DestTuplestore,
            ..*pg_sys::None_Receiver
        };
        let mut destination = Destination { callbacks, take_row: &mut take_row };
        let (forward, all) = (pg_sys::FetchDirection::FETCH_FORWARD, c_long::MAX);
        pg_sys::PortalRunFetch(cursor, forward, all, (&raw mut destination).cast());
        Ok((state, rows))
    };
    transaction::read_only(|| spi::connect(run))
}

/// Where the executor sends rows. PostgreSQL knows only the first field.
#[repr(C)]
struct Destination<'a> {
    callbacks: pg_sys::DestReceiver,
    take_row: &'a mut dyn FnMut(*mut pg_sys::TupleTableSlot),
}

#[pg_guard]
unsafe extern "C-unwind" fn receive_row(
    slot: *mut pg_sys::TupleTableSlot,
    destination: *mut pg_sys::DestReceiver,
) -> bool {
    // SAFETY: this is the callback of a `Destination` alone.
    unsafe { ((*destination.cast::<Destination>()).take_row)(slot) };
    true
}

struct Reader {
    base: Oid,
    output: Oid,
    has_object_names: bool,
}

impl Reader {
    fn new(type_id: Oid) -> Self {
        let (mut output, mut is_varlena) = (Oid::INVALID, false);
        // SAFETY: cache look-ups by id.
        unsafe {
            let base = pg_sys::getBaseType(type_id);
            pg_sys::getTypeOutputInfo(base, &mut output, &mut is_varlena);
            Self { base, output, has_object_names: BaseType::of(base, -1).holds_object_names() }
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
