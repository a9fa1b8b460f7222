//! Background tasks. Each has a background worker of its own, from `start_task` until it ends.

mod call;

use pgrx::pg_sys::Oid;
use pgrx::{PgSqlErrorCode, ereport};
use schema_profile_core::error::{Code, Error, Result};
use serde::{Deserialize, Serialize};

use crate::catalog::tasks::{Outcome, Tasks};
use crate::pg::background::{self, Failure, transaction};
use crate::pg::datum::escaped_if_needed;
use crate::pg::task_memory::{Phase, TaskMemory};
use crate::pg::task_settings::{self, Setting};
use crate::pg::{spi, syscache};

use call::Call;

/// A cancel that comes late may hit the recording of the failure.
const TRIES_TO_RECORD: usize = 5;
const QUERY_CANCELED: &str = "57014";

#[derive(Serialize, Deserialize)]
struct Request {
    schema: u32,
    call: Call,
    settings: Vec<Setting>,
}

pub fn start(tasks: &Tasks, kind: &str, arguments: &str) -> Result<i64> {
    let call = Call::new(kind, arguments)?;
    let request = Request { schema: tasks.schema.to_u32(), call, settings: task_settings::current() };
    let memory = TaskMemory::create(&serde_json::to_vec(&request).expect("a request is plain data"));
    let id = tasks.add(kind, arguments, memory.handle()).ok_or_else(|| {
        Error::new(Code::NotReady, "the task was not recorded").with_hint("Check the triggers on t_sql_profile_task.")
    })?;
    background::start(&memory, id).map(|()| id)
}

pub fn cancel(tasks: &Tasks, id: i64) -> Result<bool> {
    let handle = tasks.memory(id).ok_or_else(|| {
        Error::new(Code::UndefinedObject, format!("task {id} does not exist"))
            .with_hint("v_sql_profile_task lists the tasks that you may cancel.")
    })?;
    let memory = TaskMemory::find(handle, id).filter(|memory| memory.belongs_to_current_role());
    Ok(memory.is_some_and(|memory| memory.cancel()))
}

#[derive(Default)]
pub struct Status {
    pub is_lost: bool,
    pub is_cancelled: bool,
    pub progress: Option<String>,
}

/// For a task that the caller's snapshot shows as unfinished.
pub fn status(tasks: &Tasks, id: i64, handle: i64) -> Status {
    match TaskMemory::find(handle, id) {
        Some(memory) if memory.belongs_to_current_role() => {
            let progress = memory.progress().map(|text| escaped_if_needed(&text));
            Status { is_lost: false, is_cancelled: memory.is(Phase::CancelledInQueue), progress }
        }
        Some(_) => Status::default(),
        // The worker may have ended well since that snapshot. A standby cannot see its primary's workers.
        None => Status { is_lost: !background::is_standby() && tasks.is_unfinished(id), ..Status::default() },
    }
}

/// The life of the background worker, once the caller has committed.
pub fn run(memory: &TaskMemory) {
    let request: Request = serde_json::from_slice(memory.request()).expect("the caller wrote a request");
    let tasks = Tasks { schema: Oid::from(request.schema) };
    let Err(failure) = work(memory, &tasks, &request) else { return };
    // From here on `cancel_task` is too late, unless it came first.
    let has_failed = memory.advance(Phase::Queued, Phase::Ending)
        || memory.advance(Phase::Running, Phase::Ending)
        || memory.is(Phase::Ending);
    let state = if has_failed && failure.sqlstate != QUERY_CANCELED { "failed" } else { "cancelled" };
    let record = || transaction(memory.role, || record_failure(memory, &tasks, state, &failure));
    if let Some(Err(cause)) = (1..TRIES_TO_RECORD).all(|_| record().is_err()).then(record) {
        let (id, first, second) = (memory.id(), &failure.sqlstate, &cause.sqlstate);
        pgrx::warning!("could not record that task {id} ended with SQLSTATE {first}: SQLSTATE {second}");
    }
}

fn work(memory: &TaskMemory, tasks: &Tasks, request: &Request) -> std::result::Result<(), Failure> {
    let go_on_if = |is_wanted: bool| {
        if !is_wanted {
            ereport!(ERROR, PgSqlErrorCode::ERRCODE_QUERY_CANCELED, "the task was cancelled");
        }
    };
    transaction(memory.role, || request.settings.iter().for_each(Setting::apply))?;
    transaction(memory.role, || {
        go_on_if(memory.advance(Phase::Queued, Phase::Running) && tasks.begin(memory.id()));
        memory.set_progress("started");
    })?;
    transaction(memory.role, || {
        let result = request.call.run(&syscache::quote_identifier(&syscache::schema_name(tasks.schema)));
        // Deferred triggers run now, while a cancel can still stop them.
        spi::run_once("SET CONSTRAINTS ALL IMMEDIATE");
        let outcome = Outcome { state: "succeeded", result: result.as_deref(), ..Outcome::default() };
        go_on_if(tasks.end(memory.id(), outcome) && memory.advance(Phase::Running, Phase::Ending));
    })
}

fn record_failure(memory: &TaskMemory, tasks: &Tasks, state: &str, failure: &Failure) {
    let (texts, progress) = (failure.texts(), memory.progress().map(|text| escaped_if_needed(&text)));
    let (texts, sqlstate) = (texts.each_ref().map(Option::as_deref), Some(&*failure.sqlstate));
    tasks.end(memory.id(), Outcome { state, progress: progress.as_deref(), result: None, sqlstate, texts });
}
