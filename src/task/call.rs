//! The functions that a task may call, and their arguments by name.

use schema_profile_core::error::{Code, Error, Result, excerpt};
use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use crate::pg::{relation, spi, transaction};

#[derive(Clone, Copy)]
enum Type {
    Id,
    Table,
    TableName,
    Changes,
    Options,
}

type Parameters = &'static [(&'static str, Type)];

const OPTIONS: (&str, Type) = ("options", Type::Options);
const OF_CHANGES: Parameters = &[("target", Type::Table), ("changes", Type::Changes), OPTIONS];
const KINDS: [(&str, Parameters); 4] = [
    ("validate_changes", OF_CHANGES),
    ("apply_changes", OF_CHANGES),
    ("refresh_profile", &[("profile_id", Type::Id), OPTIONS]),
    ("sync_profile", &[("profile_id", Type::Id), ("table_name", Type::TableName), OPTIONS]),
];

/// A checked call. Its SQL holds only words from this file, and takes the arguments as one parameter.
#[derive(Serialize, Deserialize)]
pub struct Call {
    sql: String,
    arguments: String,
}

impl Call {
    pub fn new(kind: &str, arguments: &str) -> Result<Self> {
        let (kind, parameters) = KINDS.into_iter().find(|(name, _)| *name == kind).ok_or_else(|| {
            Error::invalid(format!("unknown kind of task \"{}\"", excerpt(kind)))
                .with_hint(format!("The kinds are: {}.", KINDS.map(|(name, _)| name).join(", ")))
        })?;
        let names: Vec<_> = parameters.iter().map(|(name, _)| *name).collect();
        let invalid = |message: String| {
            Error::invalid(message).with_hint(format!("{kind} takes these, by name: {}.", names.join(", ")))
        };
        let given: Map<String, Value> = serde_json::from_str(arguments)
            .map_err(|_| invalid("a task's arguments must be a JSON object, less than 128 levels deep".to_owned()))?;
        if let Some(unknown) = given.keys().find(|name| !names.contains(&name.as_str())) {
            return Err(invalid(format!("unknown argument \"{}\"", excerpt(unknown))));
        }
        let mut passed = Vec::new();
        for (name, of_type) in parameters {
            match (given.get(*name).filter(|value| !value.is_null()), of_type) {
                (None, Type::Options) => {}
                (None, _) => return Err(invalid(format!("argument \"{name}\" is missing"))),
                (Some(value), _) => {
                    of_type.check(value).map_err(|wanted| invalid(format!("argument \"{name}\" must be {wanted}")))?;
                    value.as_str().filter(|_| !matches!(of_type, Type::Id)).map_or(Ok(()), refuse_temporary)?;
                    passed.push(of_type.pass(name));
                }
            }
        }
        Ok(Self { sql: format!("{kind}({})", passed.join(", ")), arguments: arguments.to_owned() })
    }

    /// The function's rows, as a JSON array. `schema` is the extension's, quoted.
    pub fn run(&self, schema: &str) -> Option<String> {
        let sql = format!(
            "SELECT coalesce(pg_catalog.jsonb_agg(r.*), '[]')::pg_catalog.text FROM (SELECT * FROM {schema}.{}) r",
            self.sql
        );
        spi::connect(|connection| connection.execute_once(&sql, &[self.arguments.as_str().into()]).first()?.text(0))
    }
}

impl Type {
    fn check(self, value: &Value) -> std::result::Result<(), &'static str> {
        let (fits, wanted) = match self {
            Self::Id => {
                (value.is_i64() || value.as_str().is_some_and(|id| id.parse::<i64>().is_ok()), "a whole number")
            }
            Self::Table | Self::TableName => (value.is_string(), "the name of a table"),
            Self::Changes => (value.is_array(), "a JSON array"),
            Self::Options => (value.is_object(), "a JSON object"),
        };
        if fits { Ok(()) } else { Err(wanted) }
    }

    fn pass(self, name: &str) -> String {
        let (operator, sql_type) = match self {
            Self::Id => ("->>", "int8"),
            Self::Table => ("->>", "regclass"),
            Self::TableName => ("->>", "text"),
            Self::Changes | Self::Options => ("->", "jsonb"),
        };
        format!("{name} => ($1::pg_catalog.jsonb OPERATOR(pg_catalog.{operator}) '{name}')::pg_catalog.{sql_type}")
    }
}

/// In the worker the name would mean another table, or none. Any other fault in it is the task's to report.
fn refuse_temporary(table: &str) -> Result<()> {
    let sql = "SELECT FROM pg_catalog.pg_class WHERE relpersistence OPERATOR(pg_catalog.=) 't' AND oid OPERATOR(pg_catalog.=) $1";
    let found = transaction::attempt(|| Ok(relation::find(table))).ok().flatten();
    if found.is_some_and(|id| spi::connect(|connection| connection.execute_once(sql, &[id.into()]).count > 0)) {
        return Err(Error::new(Code::Unsupported, format!("a task cannot use temporary table \"{}\"", excerpt(table)))
            .with_hint("Only this connection can reach it. Call the function itself."));
    }
    Ok(())
}
