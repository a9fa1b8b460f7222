//! `start_task`, `cancel_task`, and what `v_sql_profile_task` asks of a live worker.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;

use super::arguments::{self, required};
use crate::catalog::tasks::Tasks;
use crate::pg::background::refuse_on_standby;
use crate::pg::datum::{Jsonb, Text};
use crate::pg::report::boundary;
use crate::task;

#[pg_extern(sql = false)]
fn start_task(call: FunctionCallInfo, kind: Option<Text>, by_name: Option<Jsonb>) -> i64 {
    boundary(|| {
        refuse_on_standby(c"start_task()");
        let (kind, by_name) = (arguments::text(kind, "kind")?, arguments::short_json(by_name, "arguments")?);
        task::start(&Tasks::open(call)?, &kind, &by_name)
    })
}

#[pg_extern(sql = false)]
fn cancel_task(call: FunctionCallInfo, task_id: Option<i64>) -> bool {
    boundary(|| {
        refuse_on_standby(c"cancel_task()");
        task::cancel(&Tasks::open(call)?, required(task_id, "task_id")?)
    })
}

#[pg_extern(sql = false)]
fn task_status(
    call: FunctionCallInfo,
    task_id: i64,
    memory: i64,
) -> TableIterator<'static, (name!(is_lost, bool), name!(is_cancelled, bool), name!(progress, Option<Text>))> {
    let status = boundary(|| Ok(task::status(&Tasks::open(call)?, task_id, memory)));
    TableIterator::once((status.is_lost, status.is_cancelled, status.progress.map(Text)))
}
