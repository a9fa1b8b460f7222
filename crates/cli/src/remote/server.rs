//! One transaction on a server: statements with text in and out, and its errors in our form.

use std::cell::{RefCell, RefMut};
use std::str::FromStr;

use postgres::Client;
use postgres::error::DbError;
use postgres::fallible_iterator::FallibleIterator;
use postgres::types::Type;
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::pg_text::TEXT_FORMS;
use schema_profile_core::workflow::{Answer, qualified};

/// Each statement must see what the sync that it waited for has committed. The transaction idles while files are measured.
const BEGIN: &str = "BEGIN ISOLATION LEVEL READ COMMITTED; SET LOCAL idle_in_transaction_session_timeout = 0";
const SET: &str = "SELECT pg_catalog.set_config(key, value, true) FROM pg_catalog.json_each_text($1::pg_catalog.json)";
const SHOW: &str = "
    SELECT pg_catalog.json_object_agg(key, pg_catalog.current_setting(key))::pg_catalog.text
      FROM pg_catalog.json_each_text($1::pg_catalog.json)";

/// The server rolls back whatever is not committed when this goes.
pub struct Server {
    client: RefCell<Client>,
    pub is_utf8: bool,
}

impl Server {
    pub fn begin(mut client: Client) -> Result<Self> {
        client.batch_execute(BEGIN).map_err(|cause| failure(&cause))?;
        let server = Self { client: client.into(), is_utf8: false };
        let encoding: String = server.value("SELECT pg_catalog.current_setting('server_encoding')", &[])?;
        Ok(Self { is_utf8: encoding == "UTF8", ..server })
    }

    pub fn commit(&self) -> Result<()> {
        let hint = "Either all of the sync was kept or none of it. Remove the cause, and sync again.";
        self.execute("COMMIT").map_err(|error| error.or_hint(hint))
    }

    pub fn client(&self) -> RefMut<'_, Client> {
        self.client.borrow_mut()
    }

    /// Any number of statements.
    pub fn execute(&self, sql: &str) -> Result<()> {
        self.client().batch_execute(sql).map_err(|cause| failure(&cause))
    }

    pub fn run(&self, sql: &str, parameters: &[&str]) -> Result<Answer> {
        let run = || {
            let mut client = self.client();
            let mut found = client.query_typed_raw(sql, parameters.iter().map(|text| (*text, Type::TEXT)))?;
            let mut rows = Vec::new();
            while let Some(row) = found.next()? {
                rows.push((0..row.len()).map(|column| row.try_get(column)).collect::<std::result::Result<_, _>>()?);
            }
            Ok(Answer { count: found.rows_affected().unwrap_or(rows.len() as u64), rows })
        };
        run().map_err(|cause| failure(&cause))
    }

    /// For our own queries, which have `N` columns, `==` for pg_catalog's equality, and no user's name. NULL is empty.
    pub fn rows<const N: usize>(&self, query: &str, parameters: &[&str]) -> Result<Vec<[String; N]>> {
        self.run(&qualified(query), parameters).map(fields)
    }

    pub fn value<T: FromStr>(&self, query: &str, parameters: &[&str]) -> Result<T> {
        parsed(&self.rows::<1>(query, parameters)?.concat().concat())
    }

    /// With the settings fixed that decide how values are read and printed. Users' triggers must not run meanwhile.
    pub fn with_text_forms<T>(&self, work: impl FnOnce() -> Result<T>) -> Result<T> {
        let forms = TEXT_FORMS.iter().map(|(name, value)| (name.to_string_lossy(), value.to_string_lossy()));
        let forms = forms.collect::<serde_json::Value>().to_string();
        let before: String = self.value(SHOW, &[&forms])?;
        self.run(SET, &[&forms])?;
        let result = work()?;
        self.run(SET, &[&before]).map(|_| result)
    }
}

pub fn fields<const N: usize>(answer: Answer) -> Vec<[String; N]> {
    let row = |row: Vec<Option<String>>| {
        let mut fields = row.into_iter();
        std::array::from_fn(|_| fields.next().flatten().unwrap_or_default())
    };
    answer.rows.into_iter().map(row).collect()
}

pub fn parsed<T: FromStr>(text: &str) -> Result<T> {
    text.parse().map_err(|_| Error::new(Code::Unsupported, "the server does not answer as PostgreSQL does"))
}

pub fn failure(cause: &postgres::Error) -> Error {
    match cause.as_db_error() {
        Some(error) => reported(error, format!("{} (SQLSTATE {})", error.message(), error.code().code())),
        None => {
            let causes = std::iter::successors(Some(cause as &dyn std::error::Error), |cause| cause.source());
            Error::new(Code::Io, causes.map(ToString::to_string).collect::<Vec<_>>().join(": "))
        }
    }
}

/// With the server's detail, context and hint.
pub fn reported(report: &DbError, message: String) -> Error {
    let context = report.where_().map(|context| format!("Context: {context}"));
    let details: Vec<_> = report.detail().into_iter().chain(context.as_deref()).collect();
    let error = Error::new(Code::Io, message);
    let error = if details.is_empty() { error } else { error.with_detail(details.join("\n")) };
    report.hint().into_iter().fold(error, Error::with_hint)
}
