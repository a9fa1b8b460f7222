//! Profiles in their tables. The statements are in `sql/catalog`; nothing else names a table.

mod change_log;
mod eltmaestro;
pub mod encoding;
mod exchange;
mod files;
mod headers;
mod history;
mod legacy_column;
mod names;
mod overview;
mod runs;
mod save;
mod sources;
mod statements;
mod targets;
pub mod tasks;
mod upkeep;
mod versions;
mod workflow;

use std::ffi::CStr;

use pgrx::pg_sys::{self, FunctionCallInfo, Oid};
use schema_profile_core::error::{Code, Error, Result};

pub use headers::HeaderRow;
pub use history::Standing;
pub use legacy_column::LegacyColumn;
pub use overview::{Since, origin};

use crate::pg::spi::{self, Argument, Connection, Row, Rows, Snapshot};
use crate::pg::syscache;

/// The newest layout of the side tables. Format 1 only lacks some of them, and serves until the next setup.
const FORMAT: i32 = 2;

pub struct SqlCatalog<'a> {
    connection: &'a Connection,
    schema: Oid,
    headers: Oid,
    columns: Oid,
    /// The side table that stands for all of them; `None` until `setup_profile_storage` has run.
    state: Option<Oid>,
    snapshot: Snapshot,
}

/// Opens the storage in the schema of the calling function, whatever the `search_path`.
pub fn open<T>(call: FunctionCallInfo, body: impl FnOnce(&SqlCatalog) -> Result<T>) -> Result<T> {
    open_under(Snapshot::Fresh, call, body)
}

/// For a function behind a view, which has to see what the rest of the query sees.
pub fn open_for_query<T>(call: FunctionCallInfo, body: impl FnOnce(&SqlCatalog) -> Result<T>) -> Result<T> {
    open_under(Snapshot::Callers, call, body)
}

fn open_under<T>(snapshot: Snapshot, call: FunctionCallInfo, body: impl FnOnce(&SqlCatalog) -> Result<T>) -> Result<T> {
    let schema = syscache::schema_of(call);
    let (headers, columns) = (required(schema, c"t_sql_profile_table")?, required(schema, c"t_sql_profile_column")?);
    let state = syscache::relation(schema, c"t_sql_profile_state");
    spi::connect(|connection| body(&SqlCatalog { connection, schema, headers, columns, state, snapshot }))
}

pub fn ensure_exists(call: FunctionCallInfo, with_side_tables: bool) -> Result<()> {
    open(
        call,
        |catalog| if with_side_tables { required(catalog.schema, c"t_sql_profile_state").map(drop) } else { Ok(()) },
    )
}

/// For what came after the first format of the storage.
pub fn ensure_has_table(call: FunctionCallInfo, name: &CStr) -> Result<()> {
    required(syscache::schema_of(call), name).map(drop)
}

fn required(schema: Oid, name: &CStr) -> Result<Oid> {
    syscache::relation(schema, name).ok_or_else(|| {
        not_set_up(format!(
            "relation \"{}\" does not exist in schema \"{}\"",
            name.to_string_lossy(),
            syscache::schema_name(schema)
        ))
    })
}

fn not_set_up(message: String) -> Error {
    Error::new(Code::NotReady, message)
        .with_hint("Run SELECT setup_profile_storage() once, as the owner of the profile tables.")
}

fn no_such_profile(id: i64) -> Error {
    Error::new(Code::UndefinedObject, format!("profile {id} does not exist"))
        .with_hint("find_profile gives the id for a name, and v_sql_profile_table lists all profiles.")
}

impl SqlCatalog<'_> {
    fn run(&self, statement: &'static str, arguments: &[Argument]) -> Rows<'_> {
        self.run_under(self.snapshot, statement, arguments)
    }

    fn run_under(&self, snapshot: Snapshot, statement: &'static str, arguments: &[Argument]) -> Rows<'_> {
        self.connection.execute(
            statements::plan(self.connection, self.schema, statement, arguments),
            arguments,
            snapshot,
        )
    }

    /// For a profile's rows that may be very many. The iterator must be run to its end.
    fn stream<T>(
        &self,
        statement: &'static str,
        id: i64,
        read: impl FnMut(Row) -> Option<T>,
    ) -> impl Iterator<Item = T> {
        let arguments = [id.into()];
        let plan = statements::plan(self.connection, self.schema, statement, &arguments);
        self.connection.stream(plan, arguments.into(), self.snapshot, read)
    }

    fn check_format(&self) -> Result<()> {
        if self.state.is_none() {
            return Err(not_set_up("profile storage is not set up".to_owned()));
        }
        match self.run("storage_format", &[]).value::<i32>() {
            Some(1..=FORMAT) => Ok(()),
            Some(format) if format > FORMAT => Err(Error::new(
                Code::NotReady,
                format!("profile storage has format {format}, and this build of schema_profile reads {FORMAT}"),
            )
            .with_hint("Install the newer release again.")),
            _ => Err(not_set_up("profile storage has an older format".to_owned())),
        }
    }

    fn can_read_side_tables(&self) -> bool {
        self.state.is_some_and(|state| syscache::may(state, pg_sys::ACL_SELECT))
    }
}
