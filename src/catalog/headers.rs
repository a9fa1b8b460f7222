//! The header row of a profile: finding, creating, locking and removing it.

use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::exchange::Heading;

use super::{SqlCatalog, encoding, no_such_profile, required, statements};
use crate::pg::datum::Text;
use crate::pg::spi::{Argument, Snapshot};
use crate::pg::{name_lock, syscache};

/// As stored: `name`, `path` and `object` are in base64.
pub struct HeaderRow {
    pub kind: Option<String>,
    pub name: String,
    pub path: Option<String>,
    pub object: Option<String>,
    pub created_by: Option<String>,
    pub updated_by: Option<String>,
    pub agent_args: Option<String>,
}

impl SqlCatalog<'_> {
    /// The newest profile of a plain name.
    pub(super) fn find_newest(&self, name: &str) -> Option<i64> {
        self.find_stored(&encoding::encode(name), self.snapshot)
    }

    fn find_stored(&self, name: &str, snapshot: Snapshot) -> Option<i64> {
        let spellings: Vec<_> = encoding::spellings(name).into_iter().map(Text).collect();
        self.run_under(snapshot, "find_name", &[spellings.into()]).iter().filter_map(|row| row.get(0)).max()
    }

    /// As `v_sql_profile_table` shows them.
    pub fn all_names(&self) -> Vec<(i64, String)> {
        self.run("all_names", &[]).iter().filter_map(|row| Some((row.get(0)?, encoding::shown(row.text(1)?)))).collect()
    }

    pub(super) fn read_heading(&self, id: i64) -> Result<Heading> {
        let row = self.header_row(id)?;
        Ok(Heading {
            profile_name: Some(encoding::decode(row.name)),
            profile_type: row.kind,
            object_path: row.path.map(encoding::decode),
            object_name: row.object.map(encoding::decode),
            agent_args: row.agent_args,
            created_by: row.created_by,
            updated_by: row.updated_by,
        })
    }

    pub(super) fn header_row(&self, id: i64) -> Result<HeaderRow> {
        let rows = self.run("read_header", &[id.into()]);
        let row = rows.first().ok_or_else(|| no_such_profile(id))?;
        Ok(HeaderRow {
            kind: row.text(0),
            name: row.text(1).unwrap_or_default(),
            path: row.text(2),
            object: row.text(3),
            created_by: row.text(4),
            updated_by: row.text(5),
            agent_args: row.text(6),
        })
    }

    /// Every writer of a profile holds this lock. Gives the name as it is stored, if the profile exists.
    pub(super) fn lock_header(&self, id: i64) -> Option<String> {
        self.run("lock_header", &[id.into()]).first().map(|row| row.text(0).unwrap_or_default())
    }

    pub fn upsert_header(&self, id: i64, header: &HeaderRow) -> Result<i64> {
        let id = if id == 0 { self.lock_name(&header.name)?.map(|(id, _)| id) } else { Some(id) };
        let id = self.put_header(id, header)?;
        if let Some(agent_args) = header.agent_args.as_deref().filter(|stored| stored.contains("source")) {
            self.beside_legacy_rows(id, || {
                self.write_storer(id, agent_args);
                Ok(())
            });
        }
        Ok(id)
    }

    /// Updates the profile `id`, or without one creates a profile.
    pub(super) fn put_header(&self, id: Option<i64>, header: &HeaderRow) -> Result<i64> {
        match id {
            Some(id) => self.update_header(id, header).map(|()| id),
            None => self.insert_header(header),
        }
    }

    /// Locks the profile of a stored name, and gives its id and its own spelling. Where there is none, the
    /// caller is the only one who may create it.
    pub(super) fn lock_name(&self, name: &str) -> Result<Option<(i64, String)>> {
        let lock = |id| Some((id, self.lock_header(id)?));
        if let Some(found) = self.find_stored(name, Snapshot::Fresh).and_then(lock) {
            return Ok(Some(found));
        }
        let hashes = self.run("hash_name", &[encoding::unwrap(name).as_str().into()]);
        let (space, key) = hashes.first().and_then(|row| row.get(0).zip(row.get(1))).unwrap_or_default();
        name_lock::acquire(space, key);
        let Some(id) = self.find_stored(name, Snapshot::Latest) else { return Ok(None) };
        // Above READ COMMITTED, a row that another transaction has just created stays out of reach.
        lock(id).map(Some).ok_or_else(|| {
            Error::new(Code::Serialization, "could not serialize access due to a concurrent write of the same profile")
                .with_hint("Retry the transaction.")
        })
    }

    fn insert_header(&self, header: &HeaderRow) -> Result<i64> {
        let sequence = required(self.schema, c"seq_profile_id")?;
        let mut arguments = header.arguments(sequence.into());
        arguments.push(header.created_by.as_deref().into());
        let id = self.run("insert_header", &arguments).value().ok_or_else(|| {
            Error::new(Code::NotReady, "a trigger or rule on t_sql_profile_table discarded the new profile")
                .with_hint("Let it return the new row.")
        })?;
        statements::note_new_profile();
        // Users empty the legacy tables and restart the sequence; what an earlier profile left must not return.
        self.beside_legacy_rows(id, || {
            self.run("forget_profile", &[id.into()]);
            self.forget_format_2(id);
            Ok(())
        });
        Ok(id)
    }

    pub(super) fn update_header(&self, id: i64, header: &HeaderRow) -> Result<()> {
        let statement =
            match [c"last_upd_ts", c"upd_by_user"].map(|audit| syscache::column_type(self.headers, audit).is_some()) {
                [true, true] => "update_audited_header",
                [true, false] => "update_timed_header",
                _ => "update_header",
            };
        if self.run(statement, &header.arguments(id.into())).count == 0 { Err(no_such_profile(id)) } else { Ok(()) }
    }

    pub fn drop_profile(&self, id: i64) -> Result<()> {
        self.lock_header(id).ok_or_else(|| no_such_profile(id))?;
        if self.state.is_some() {
            self.run("forget_profile", &[id.into()]);
            self.forget_format_2(id);
        }
        self.run("delete_columns", &[id.into()]);
        self.run("delete_header", &[id.into()]);
        Ok(())
    }
}

impl HeaderRow {
    fn arguments(&self, first: Argument) -> Vec<Argument> {
        let texts = [
            self.kind.as_deref(),
            Some(&self.name),
            self.path.as_deref(),
            self.object.as_deref(),
            self.updated_by.as_deref(),
            self.agent_args.as_deref(),
        ];
        [first].into_iter().chain(texts.map(Argument::from)).collect()
    }
}
