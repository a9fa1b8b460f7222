//! Prepared statements. pgrx's own SPI picks the snapshot by whether the transaction has written yet, so a
//! look-up after a lock wait can miss a row, and its writers cannot run on a standby.

use std::ffi::{c_char, c_int};
use std::marker::PhantomData;

use pgrx::pg_sys::{self, Oid};
use pgrx::{FromDatum, IntoDatum};

use super::datum::{Text, to_server, to_server_cstring};

/// A statement's parameter.
pub struct Argument {
    oid: Oid,
    datum: Option<pg_sys::Datum>,
}

macro_rules! arguments_from {
    ($($type:ty),*) => {$(
        impl From<$type> for Argument {
            fn from(value: $type) -> Self {
                Self { oid: <$type>::type_oid(), datum: value.into_datum() }
            }
        }
    )*};
}

arguments_from!(
    bool,
    i32,
    i64,
    Oid,
    pgrx::datum::Interval,
    Option<i32>,
    Option<i64>,
    Vec<i64>,
    Vec<i32>,
    Vec<Option<i64>>,
    Vec<Option<i32>>,
    Vec<Text>,
    Vec<Option<Text>>
);

impl Argument {
    /// An `integer` where that is wanted and will do. A cast in a statement is set up anew for each run of it.
    pub fn number(value: Option<i64>, as_integer: bool) -> Self {
        match value.map(i32::try_from).transpose() {
            Ok(integer) if as_integer => integer.into(),
            _ => value.into(),
        }
    }
}

impl From<Option<&str>> for Argument {
    fn from(text: Option<&str>) -> Self {
        Self { oid: pg_sys::TEXTOID, datum: text.and_then(|text| to_server(text, |bytes| bytes.into_datum())) }
    }
}

impl From<&str> for Argument {
    fn from(text: &str) -> Self {
        Some(text).into()
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Snapshot {
    /// That of a new statement, as in a volatile function.
    Fresh,
    /// That of the calling query, as in a stable function. Only for reading.
    Callers,
    /// All that is committed, whatever the isolation level. Only for reading.
    Latest,
}

/// A plan that lasts as long as the connection. PostgreSQL replans it when a table changes.
#[derive(Clone, Copy)]
pub struct Plan(pg_sys::SPIPlanPtr, &'static [Oid]);

impl Plan {
    pub fn takes(&self, arguments: &[Argument]) -> bool {
        arguments.iter().map(|argument| &argument.oid).eq(self.1)
    }
}

/// An SPI connection. What its statements allocate is freed when it ends.
pub struct Connection(PhantomData<*const ()>);

pub fn connect<T>(body: impl FnOnce(&Connection) -> T) -> T {
    // SAFETY: if `body` raises an error, the aborting (sub)transaction closes the connection.
    unsafe {
        pg_sys::SPI_connect();
        let result = body(&Connection(PhantomData));
        pg_sys::SPI_finish();
        result
    }
}

/// Frees the arguments and rows of the statements in `body` as it ends. `'static` keeps rows from outliving that.
pub fn briefly<T: 'static>(body: impl FnOnce() -> T) -> T {
    connect(|_| body())
}

/// For a statement that has no parameters and gives no rows.
pub fn run_once(sql: &str) {
    let sql = to_server_cstring(sql);
    // SAFETY: connected. A faulty statement raises an error.
    connect(|_| unsafe { pg_sys::SPI_execute(sql.as_ptr(), false, 0) });
}

/// Whether a query without parameters gives a row, among all that is committed, whatever the isolation level.
pub fn holds(sql: &str) -> bool {
    let (sql, none) = (to_server_cstring(&format!("{sql} LIMIT 1")), std::ptr::null_mut());
    // SAFETY: connected, and the plan ends with the connection. A faulty statement raises an error.
    connect(|_| unsafe {
        pg_sys::CommandCounterIncrement();
        let (plan, snapshot) =
            (pg_sys::SPI_prepare(sql.as_ptr(), 0, std::ptr::null_mut()), pg_sys::GetLatestSnapshot());
        pg_sys::SPI_execute_snapshot(plan, std::ptr::null_mut(), std::ptr::null(), snapshot, none, true, false, 0);
        pg_sys::SPI_processed > 0
    })
}

impl Connection {
    pub fn prepare(&self, sql: &str, arguments: &[Argument]) -> Plan {
        let mut types: Vec<_> = arguments.iter().map(|argument| argument.oid).collect();
        let sql = to_server_cstring(sql);
        // SAFETY: connected, and `types` has the length given. A faulty statement raises an error.
        unsafe {
            let plan = pg_sys::SPI_prepare_cursor(
                sql.as_ptr(),
                types.len() as c_int,
                types.as_mut_ptr(),
                pg_sys::CURSOR_OPT_GENERIC_PLAN as c_int,
            );
            pg_sys::SPI_keepplan(plan);
            Plan(plan, types.leak())
        }
    }

    /// `arguments` are of the types that the plan was prepared with.
    pub fn execute(&self, plan: Plan, arguments: &[Argument], snapshot: Snapshot) -> Rows<'_> {
        let (mut values, nulls) = values_and_nulls(arguments);
        assert!(plan.takes(arguments));
        // SAFETY: connected, and the arguments are checked against the plan.
        unsafe {
            let chosen = if snapshot == Snapshot::Latest { pg_sys::GetLatestSnapshot() } else { std::ptr::null_mut() };
            let is_read_only = snapshot != Snapshot::Fresh;
            let status = pg_sys::SPI_execute_snapshot(
                plan.0,
                values.as_mut_ptr(),
                nulls.as_ptr(),
                chosen,
                std::ptr::null_mut(),
                is_read_only,
                true,
                0,
            );
            self.rows(status)
        }
    }

    /// What `read` makes of a query's rows, of which only a few are held at a time. The query ends with its last row.
    pub fn stream<T>(
        &self,
        plan: Plan,
        arguments: Vec<Argument>,
        snapshot: Snapshot,
        mut read: impl FnMut(Row) -> Option<T>,
    ) -> impl Iterator<Item = T> {
        const ROWS_AT_A_TIME: usize = 1000;
        let (mut values, nulls) = values_and_nulls(&arguments);
        assert!(plan.takes(&arguments) && snapshot != Snapshot::Latest);
        let is_read_only = snapshot == Snapshot::Callers;
        // SAFETY: connected, and the arguments are checked against the plan. An error closes the cursor.
        let mut open = Some(unsafe {
            pg_sys::SPI_cursor_open(std::ptr::null(), plan.0, values.as_mut_ptr(), nulls.as_ptr(), is_read_only)
        });
        // SAFETY: the cursor is open, and no row outlives its table.
        let fetch = move || unsafe {
            pg_sys::SPI_cursor_fetch(open?, true, ROWS_AT_A_TIME as _);
            let rows = self.rows(pg_sys::SPI_OK_FETCH as c_int);
            let found: Vec<_> = rows.iter().filter_map(&mut read).collect();
            pg_sys::SPI_freetuptable(rows.table);
            if let Some(cursor) = open.take_if(|_| rows.count < ROWS_AT_A_TIME) {
                pg_sys::SPI_cursor_close(cursor);
            }
            Some(found)
        };
        std::iter::from_fn(fetch).flatten()
    }

    /// For a statement that is planned for these very arguments, under a new snapshot.
    pub fn execute_once(&self, sql: &str, arguments: &[Argument]) -> Rows<'_> {
        let (sql, (mut values, nulls)) = (to_server_cstring(sql), values_and_nulls(arguments));
        let (mut types, count) = (Vec::from_iter(arguments.iter().map(|it| it.oid)), arguments.len() as c_int);
        // SAFETY: connected, and the three arrays have the length given. A faulty statement raises an error.
        self.rows(unsafe {
            pg_sys::SPI_execute_with_args(
                sql.as_ptr(),
                count,
                types.as_mut_ptr(),
                values.as_mut_ptr(),
                nulls.as_ptr(),
                false,
                0,
            )
        })
    }

    /// Those of the statement that has just run.
    fn rows(&self, status: c_int) -> Rows<'_> {
        assert!(status > 0, "SPI failed with status {status}");
        // SAFETY: SPI has set its globals, and the table is null or lives as long as the connection.
        unsafe {
            let table = pg_sys::SPI_tuptable;
            let columns = table.as_ref().map_or(0, |table| (*table.tupdesc).natts);
            let types = (1..=columns).map(|column| pg_sys::SPI_gettypeid((*table).tupdesc, column)).collect();
            Rows { table, types, count: pg_sys::SPI_processed as usize, connection: PhantomData }
        }
    }
}

fn values_and_nulls(arguments: &[Argument]) -> (Vec<pg_sys::Datum>, Vec<c_char>) {
    let value =
        |it: &Argument| it.datum.map_or((pg_sys::Datum::null(), b'n' as c_char), |datum| (datum, b' ' as c_char));
    arguments.iter().map(value).unzip()
}

/// The rows that a statement gave, or the count of those that it changed.
pub struct Rows<'a> {
    table: *mut pg_sys::SPITupleTable,
    types: Vec<Oid>,
    pub count: usize,
    connection: PhantomData<&'a Connection>,
}

impl Rows<'_> {
    pub fn iter(&self) -> impl Iterator<Item = Row<'_>> {
        (0..if self.table.is_null() { 0 } else { self.count }).map(|index| {
            pgrx::check_for_interrupts!();
            let (mut values, mut nulls) = (vec![pg_sys::Datum::null(); self.types.len()], vec![true; self.types.len()]);
            // SAFETY: the table lives as long as the connection, `index` is within it, and there is room for each column.
            unsafe {
                pg_sys::heap_deform_tuple(
                    *(*self.table).vals.add(index),
                    (*self.table).tupdesc,
                    values.as_mut_ptr(),
                    nulls.as_mut_ptr(),
                )
            };
            Row { types: &self.types, values, nulls }
        })
    }

    pub fn first(&self) -> Option<Row<'_>> {
        self.iter().next()
    }

    /// The first column of the first row.
    pub fn value<T: FromDatum + IntoDatum>(&self) -> Option<T> {
        self.first()?.get(0)
    }
}

pub struct Row<'a> {
    types: &'a [Oid],
    values: Vec<pg_sys::Datum>,
    nulls: Vec<bool>,
}

impl Row<'_> {
    /// Columns count from 0. Statements cast them to the type that is asked for here.
    pub fn get<T: FromDatum + IntoDatum>(&self, column: usize) -> Option<T> {
        assert_eq!(self.types[column], T::type_oid(), "column {column} is of another type");
        // SAFETY: the datum is of that type, and lives as long as the connection.
        unsafe { T::from_datum(self.values[column], self.nulls[column]) }
    }

    pub fn width(&self) -> usize {
        self.types.len()
    }

    pub fn text(&self, column: usize) -> Option<String> {
        self.get::<Text>(column).map(|text| text.0)
    }
}
