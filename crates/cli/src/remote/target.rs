//! Finds the table that a name means, and keeps other syncs from it, even before it exists.

use schema_profile_core::error::{Code, Error, Result, excerpt};

use super::server::{Server, parsed};
use crate::messages;

/// The first key of our advisory locks. The second is the hash of a name.
const LOCK_CLASS: i32 = 0x5350_5359;
const NAME_PARTS: &str = "SELECT pg_catalog.unnest(pg_catalog.parse_ident($1))";
/// Not `to_regclass`, whose cache may lack a table that was made while this transaction waited.
const FIND: &str = "
    SELECT n.nspname::pg_catalog.text, pg_catalog.format('%I.%I', n.nspname, $2::pg_catalog.name), c.oid::pg_catalog.text
      FROM pg_catalog.unnest(CASE WHEN $1 == '' THEN pg_catalog.current_schemas(false) ELSE ARRAY[$1::pg_catalog.name] END)
           WITH ORDINALITY path (name, position)
      JOIN pg_catalog.pg_namespace n ON n.nspname == path.name
      LEFT JOIN pg_catalog.pg_class c ON c.relnamespace == n.oid AND c.relname == $2::pg_catalog.name
     ORDER BY c.oid IS NULL, path.position LIMIT 1";

#[derive(PartialEq)]
pub struct Target {
    pub schema: String,
    /// With its schema, and quoted.
    pub name: String,
    /// `None` if it has yet to be created.
    pub oid: Option<u32>,
}

impl Target {
    pub fn lock(server: &Server, name: &str) -> Result<Self> {
        let mut target = Self::find(server, name)?;
        loop {
            lock(server, &format!("table {}", target.name))?;
            if target.oid.is_some() {
                // It blocks no reader or writer, and keeps the name and the columns as they are.
                server.execute(&format!("LOCK TABLE {} IN ROW EXCLUSIVE MODE", target.name))?;
            }
            match Self::find(server, name)? {
                now if now == target => return Ok(target),
                now => target = now,
            }
        }
    }

    fn find(server: &Server, name: &str) -> Result<Self> {
        let hint = "Write the table's name as in SQL, with its schema where needed.";
        let parts = server.rows(NAME_PARTS, &[name]).map_err(|error| error.or_hint(hint))?;
        let (schema, table) = match &parts[..] {
            [[table]] => ("", table),
            [[schema], [table]] => (schema.as_str(), table),
            _ => {
                let message = format!("invalid table name \"{}\"", excerpt(name));
                return Err(Error::new(Code::InvalidName, message).with_hint(hint));
            }
        };
        let Some([schema, name, oid]) = server.rows(FIND, &[schema, table])?.pop() else {
            return Err(Error::new(Code::UndefinedObject, format!("there is no schema for table {}", excerpt(name)))
                .with_hint("Name a schema that exists, and that the role may use."));
        };
        Ok(Self { schema, name, oid: (!oid.is_empty()).then(|| parsed(&oid)).transpose()? })
    }
}

/// Until the transaction ends. `what` names it, for every sync alike.
pub fn lock(server: &Server, what: &str) -> Result<()> {
    let call =
        |function| format!("SELECT pg_catalog.{function}({LOCK_CLASS}, pg_catalog.hashtext($1))::pg_catalog.text");
    if server.value(&call("pg_try_advisory_xact_lock"), &[what])? {
        return Ok(());
    }
    messages::tell("notice", &Error::new(Code::Notice, format!("waiting for another sync, which has {what}")));
    server.run(&call("pg_advisory_xact_lock"), &[what]).map(drop)
}
