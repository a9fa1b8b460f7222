//! The rows of background tasks. They are only a record: no worker takes its orders from one.

use pgrx::pg_sys::{FunctionCallInfo, Oid};
use schema_profile_core::error::Result;

use super::statements;
use crate::pg::spi::{self, Argument, Rows, Snapshot};
use crate::pg::syscache;

pub struct Tasks {
    pub schema: Oid,
}

#[derive(Default)]
pub struct Outcome<'a> {
    pub state: &'a str,
    pub progress: Option<&'a str>,
    pub result: Option<&'a str>,
    pub sqlstate: Option<&'a str>,
    /// The error's message, detail and hint.
    pub texts: [Option<&'a str>; 3],
}

impl Tasks {
    pub fn open(call: FunctionCallInfo) -> Result<Self> {
        super::ensure_has_table(call, c"t_sql_profile_task")?;
        Ok(Self { schema: syscache::schema_of(call) })
    }

    pub fn add(&self, kind: &str, arguments: &str, memory: u32) -> Option<i64> {
        let arguments = [kind.into(), arguments.into(), i64::from(memory).into()];
        self.run(Snapshot::Fresh, "add_task", &arguments, |rows| rows.value())
    }

    /// `None` unless the current role may see the task.
    pub fn memory(&self, id: i64) -> Option<i64> {
        self.run(Snapshot::Fresh, "task_memory", &[id.into()], |rows| rows.value())
    }

    /// By all that is committed, whatever the caller's snapshot.
    pub fn is_unfinished(&self, id: i64) -> bool {
        self.run(Snapshot::Latest, "unfinished_task", &[id.into()], |rows| rows.count > 0)
    }

    /// Whether the task still has its row.
    pub fn begin(&self, id: i64) -> bool {
        self.run(Snapshot::Fresh, "begin_task", &[id.into()], |rows| rows.count > 0)
    }

    /// Whether the task still has its row.
    pub fn end(&self, id: i64, Outcome { state, progress, result, sqlstate, texts }: Outcome) -> bool {
        let values = [Some(state), progress, result, sqlstate].into_iter().chain(texts).map(Argument::from);
        let arguments: Vec<_> = [id.into()].into_iter().chain(values).collect();
        self.run(Snapshot::Fresh, "end_task", &arguments, |rows| rows.count > 0)
    }

    fn run<T>(&self, snapshot: Snapshot, name: &'static str, arguments: &[Argument], read: fn(Rows) -> T) -> T {
        spi::connect(|connection| {
            read(connection.execute(statements::plan(connection, self.schema, name, arguments), arguments, snapshot))
        })
    }
}
