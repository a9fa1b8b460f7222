//! The tables in which the command keeps what the extension keeps in its storage. They lie beside the synced table.

use std::collections::{HashMap, HashSet};

use schema_profile_core::error::Result;
use schema_profile_core::stats::digest;
use schema_profile_core::workflow::{KeptProfile, SyncTable, qualified, quoted};
use serde_json::{Value, json};

use super::server::{Server, fields, parsed};
use super::target::{self, Target};

const TABLES: &str = include_str!("record.sql");
const ENTRIES_PER_STATEMENT: usize = 1000;
/// The schemas that have a record, the table's own first. Any other counts only if the role or the table's owner made it.
const SCHEMAS: &str = "
    SELECT n.nspname::pg_catalog.text FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid == c.relnamespace
     WHERE c.relname == 'schema_profile_profile' AND c.relkind == 'r' AND c.relpersistence == 'p'
       AND (n.nspname == $1::pg_catalog.name
            OR pg_catalog.has_schema_privilege(n.oid, 'USAGE') AND pg_catalog.has_table_privilege(c.oid, 'SELECT')
               AND (pg_catalog.pg_get_userbyid(c.relowner) == current_user
                    OR c.relowner == (SELECT relowner FROM pg_catalog.pg_class WHERE oid == $2::pg_catalog.oid)))
     ORDER BY n.nspname == $1::pg_catalog.name DESC, n.nspname";
const ROW_OF_PROFILE: &str = "target == $1::pg_catalog.oid AND profile_name == $2";

pub struct Record<'a> {
    server: &'a Server,
    pub prefix: String,
}

impl<'a> Record<'a> {
    /// Creates it on first use.
    pub fn open(server: &'a Server, target: &Target) -> Result<Self> {
        let of = |schema: &str| Self { server, prefix: format!("{}.schema_profile_", quoted(schema)) };
        let oid = target.oid.unwrap_or(0).to_string();
        let schemas = || server.rows::<1>(SCHEMAS, &[&target.schema, &oid]).map(|rows| rows.concat());
        let found = schemas()?;
        // A table that has moved to another schema keeps the record that it had.
        for record in found.iter().map(|schema| of(schema)) {
            if !record.rows::<0>("SELECT FROM @prefix@profile WHERE target == $1::pg_catalog.oid", &[&oid])?.is_empty()
            {
                return Ok(record);
            }
        }
        let record = of(&target.schema);
        if !found.contains(&target.schema) {
            target::lock(server, &format!("the new record in schema {}", quoted(&target.schema)))?;
            if !schemas()?.contains(&target.schema) {
                let hint = "The first sync into a schema creates the record of files there, so it needs CREATE on it.";
                server.execute(&TABLES.replace("@prefix@", &record.prefix)).map_err(|error| error.or_hint(hint))?;
            }
        }
        Ok(record)
    }

    /// `None` before the first sync.
    pub fn read(&self, target: &Target, name: &str) -> Result<Option<KeptProfile>> {
        let Some(oid) = target.oid else { return Ok(None) };
        let query = format!(
            "SELECT profile_id::pg_catalog.text, profile::pg_catalog.text FROM @prefix@profile WHERE {ROW_OF_PROFILE}"
        );
        let Some([id, profile]) = self.rows(&query, &[&oid.to_string(), name])?.pop() else { return Ok(None) };
        let cache = self.rows("SELECT figures FROM @prefix@cache WHERE profile_id == $1::pg_catalog.int8", &[&id])?;
        Ok(Some(KeptProfile { profile, cache: cache.into_iter().map(|[figures]| figures).collect() }))
    }

    /// Gives the profile's id. A dropped table's record goes, so that a table which later gets its oid starts afresh.
    pub fn enrol(&self, table: &SyncTable, name: &str) -> Result<i64> {
        let oid = table.oid.to_string();
        let dropped = "
            DELETE FROM @prefix@profile WHERE profile_id == ANY (ARRAY(
                SELECT profile_id FROM @prefix@profile
                 WHERE NOT EXISTS (SELECT FROM pg_catalog.pg_class c WHERE c.oid == target)
                    OR $2::pg_catalog.bool AND target == $1::pg_catalog.oid
                   FOR UPDATE SKIP LOCKED))";
        self.rows::<0>(dropped, &[&oid, &table.is_new.to_string()])?;
        let enrolled = format!(
            "WITH old AS (SELECT profile_id FROM @prefix@profile WHERE {ROW_OF_PROFILE}),
                  new AS (INSERT INTO @prefix@profile (target, profile_name)
                          SELECT $1::pg_catalog.oid, $2 WHERE NOT EXISTS (SELECT FROM old) RETURNING profile_id)
             SELECT profile_id::pg_catalog.text FROM (TABLE old UNION ALL TABLE new) either"
        );
        parsed(&self.rows::<1>(&enrolled, &[&oid, name])?.concat().concat())
    }

    /// Of the cache, only the entries that have changed.
    pub fn write(&self, id: i64, kept: KeptProfile) -> Result<()> {
        let (id, own) = (id.to_string(), "profile_id == $1::pg_catalog.int8");
        let update = format!("UPDATE @prefix@profile SET profile = $2::pg_catalog.json WHERE {own}");
        self.rows::<0>(&update, &[&id, &kept.profile])?;
        let stored = self.rows(&format!("SELECT digest::pg_catalog.text FROM @prefix@cache WHERE {own}"), &[&id])?;
        let stored: HashSet<_> = stored.into_iter().map(|[digest]| digest).collect();
        let wanted: HashMap<_, _> = kept.cache.iter().map(|entry| (digest(entry).to_string(), entry)).collect();

        let gone: Vec<_> = stored.iter().filter(|digest| !wanted.contains_key(*digest)).map(String::as_str).collect();
        let delete = format!("DELETE FROM @prefix@cache WHERE {own} AND digest == ANY ($2::pg_catalog.int8[])");
        self.rows::<0>(&delete, &[&id, &format!("{{{}}}", gone.join(","))])?;
        let insert = "
            INSERT INTO @prefix@cache (profile_id, digest, figures)
            SELECT $1::pg_catalog.int8, key::pg_catalog.int8, value FROM pg_catalog.json_each_text($2::pg_catalog.json)";
        let new: Vec<_> = wanted.iter().filter(|(digest, _)| !stored.contains(*digest)).collect();
        new.chunks(ENTRIES_PER_STATEMENT).try_for_each(|entries| {
            let entries: Value = entries.iter().map(|(digest, entry)| (digest.as_str(), json!(entry))).collect();
            self.rows::<0>(insert, &[&id, &entries.to_string()]).map(drop)
        })
    }

    fn rows<const N: usize>(&self, query: &str, parameters: &[&str]) -> Result<Vec<[String; N]>> {
        let hint =
            "The role needs SELECT, INSERT, UPDATE and DELETE on the tables schema_profile_* in the table's schema.";
        self.server
            .run(&qualified(query).replace("@prefix@", &self.prefix), parameters)
            .map(fields)
            .map_err(|error| error.or_hint(hint))
    }
}
