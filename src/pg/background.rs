//! A task's background worker: how it is started, whose rights it has, and its transactions.

use std::cell::OnceCell;
use std::ffi::{c_char, c_int, c_long};
use std::os::unix::ffi::OsStrExt;
use std::sync::atomic::Ordering::SeqCst;
use std::time::{Duration, Instant};

use pgrx::pg_sys::panic::{CaughtError, ErrorReport};
use pgrx::pg_sys::{self, GucContext, Oid};
use pgrx::{PgLogLevel, PgSqlErrorCode, pg_guard};
use schema_profile_core::error::{Code, Error, Result};

use super::caught::catch;
use super::datum::from_server;
use super::task_memory::{Phase, TaskMemory};
use super::task_settings;
use super::worker::library_path;

/// A task that has just ended holds its slot a moment longer.
const WAIT_FOR_SLOT: Duration = Duration::from_secs(1);
const POLL_MS: c_long = 2;

thread_local! {
    static OWN_TASK: OnceCell<&'static TaskMemory> = const { OnceCell::new() };
}

/// The task that this process runs, if it is a background worker.
pub fn own_task() -> Option<&'static TaskMemory> {
    OWN_TASK.with(|task| task.get().copied())
}

pub fn is_standby() -> bool {
    // SAFETY: reads the server's state.
    unsafe { pg_sys::RecoveryInProgress() }
}

/// Raises PostgreSQL's own error on a standby.
pub fn refuse_on_standby(function: &std::ffi::CStr) {
    // SAFETY: the name only goes into the message.
    unsafe { pg_sys::PreventCommandDuringRecovery(function.as_ptr()) };
}

/// Returns once the worker is connected and holds the memory, so that a task that commits is sure of its slot.
pub fn start(memory: &TaskMemory, task_id: i64) -> Result<()> {
    memory.task_id.store(task_id, SeqCst);
    let (mut worker, mut handle, began) = (describe(memory), std::ptr::null_mut(), Instant::now());
    // SAFETY: the description is whole, and PostgreSQL copies it.
    while !unsafe { pg_sys::RegisterDynamicBackgroundWorker(&mut worker, &mut handle) } {
        if began.elapsed() > WAIT_FOR_SLOT {
            let message = "no background worker slot is free for the task";
            ErrorReport::new(PgSqlErrorCode::ERRCODE_CONFIGURATION_LIMIT_EXCEEDED, message, "schema_profile")
                .set_hint("Start it when another task has ended, or raise max_worker_processes.")
                .report(PgLogLevel::ERROR);
        }
        pause();
    }
    while memory.is(Phase::Starting) {
        // SAFETY: the handle is the one just registered.
        if unsafe { pg_sys::GetBackgroundWorkerPid(handle, &mut 0) } == pg_sys::BgwHandleStatus::BGWH_STOPPED {
            return Err(Error::new(Code::NotReady, "could not start a background worker for the task").with_hint(
                "The server's log has the reason. The role that you logged in as must still be able to connect.",
            ));
        }
        pause();
    }
    Ok(())
}

fn describe(memory: &TaskMemory) -> pg_sys::BackgroundWorker {
    let fill = |field: &mut [c_char], text: &[u8]| {
        field.iter_mut().zip(text).for_each(|(place, byte)| *place = *byte as c_char);
    };
    let mut worker = pg_sys::BackgroundWorker {
        bgw_flags: (pg_sys::BGWORKER_SHMEM_ACCESS | pg_sys::BGWORKER_BACKEND_DATABASE_CONNECTION) as c_int,
        bgw_start_time: pg_sys::BgWorkerStartTime::BgWorkerStart_RecoveryFinished,
        bgw_restart_time: pg_sys::BGW_NEVER_RESTART,
        bgw_main_arg: memory.handle().into(),
        // SAFETY: set once, when the backend starts.
        bgw_notify_pid: unsafe { pg_sys::MyProcPid },
        ..Default::default()
    };
    let path = library_path();
    let library = Some(path.as_os_str().as_bytes()).filter(|path| path.len() < worker.bgw_library_name.len());
    fill(&mut worker.bgw_library_name, library.unwrap_or(b"schema_profile"));
    fill(&mut worker.bgw_function_name, b"schema_profile_task_main");
    fill(&mut worker.bgw_type, b"schema_profile task");
    fill(&mut worker.bgw_name, format!("schema_profile task {}", memory.id()).as_bytes());
    worker
}

fn pause() {
    let events = (pg_sys::WL_LATCH_SET | pg_sys::WL_TIMEOUT | pg_sys::WL_EXIT_ON_PM_DEATH) as c_int;
    // SAFETY: the backend's own latch.
    unsafe {
        pg_sys::WaitLatch(pg_sys::MyLatch, events, POLL_MS, pg_sys::PG_WAIT_EXTENSION);
        pg_sys::ResetLatch(pg_sys::MyLatch);
    }
    pgrx::check_for_interrupts!();
}

#[pg_guard]
#[unsafe(no_mangle)]
pub extern "C-unwind" fn schema_profile_task_main(handle: pg_sys::Datum) {
    // Without the memory, the caller has given up.
    let Some(memory) = TaskMemory::attach(handle.value() as u32) else { return };
    let memory: &TaskMemory = Box::leak(Box::new(memory));
    OWN_TASK.with(|task| task.set(memory).ok());
    connect(memory);
    memory.advance(Phase::Starting, Phase::Queued);
    if caller_commits(memory) {
        crate::task::run(memory);
    }
}

fn connect(memory: &TaskMemory) {
    // pgrx's `die` is a Rust function around it, and no signal handler.
    unsafe extern "C-unwind" {
        fn die(signal: c_int);
    }
    #[cfg(not(feature = "pg18"))]
    use pg_sys::pqsignal;
    #[cfg(feature = "pg18")]
    use pg_sys::pqsignal_be as pqsignal;
    // SAFETY: the first steps of a background worker, in PostgreSQL's order. The role is looked up in a transaction.
    unsafe {
        pqsignal(libc::SIGTERM, Some(die));
        pg_sys::BackgroundWorkerUnblockSignals();
        pg_sys::BackgroundWorkerInitializeConnectionByOid(memory.database, memory.login, 0);
        memory.process.store(pg_sys::MyProcPid, SeqCst);
        task_settings::set(c"default_transaction_isolation", c"read committed", GucContext::PGC_USERSET);
        task_settings::set(c"default_transaction_read_only", c"off", GucContext::PGC_USERSET);
        pg_sys::StartTransactionCommand();
        pg_sys::SetSessionAuthorization(memory.role, pg_sys::superuser_arg(memory.role));
        pg_sys::SetCurrentRoleId(Oid::INVALID, false);
        pg_sys::CommitTransactionCommand();
        let name = (*pg_sys::MyBgworkerEntry).bgw_name.as_ptr();
        pg_sys::pgstat_report_activity(pg_sys::BackendState::STATE_RUNNING, name);
    }
}

/// Waits without a snapshot, for as long as the caller's transaction lasts.
fn caller_commits(memory: &TaskMemory) -> bool {
    // SAFETY: a lock is waited for in a transaction, and no row is named.
    unsafe {
        pg_sys::StartTransactionCommand();
        task_settings::set(c"lock_timeout", c"0", GucContext::PGC_USERSET);
        let (table, row) = (std::ptr::null_mut(), std::ptr::null_mut());
        pg_sys::XactLockTableWait(memory.transaction, table, row, pg_sys::XLTW_Oper::XLTW_None);
        let has_committed = pg_sys::TransactionIdDidCommit(memory.transaction);
        // This gives `lock_timeout` its value back.
        pg_sys::AbortCurrentTransaction();
        has_committed
    }
}

/// The error that ended a transaction.
pub struct Failure {
    pub sqlstate: String,
    texts: [Vec<u8>; 3],
}

impl Failure {
    /// The message, the detail and the hint. Converting them needs a transaction.
    pub fn texts(&self) -> [Option<String>; 3] {
        self.texts.each_ref().map(|text| (!text.is_empty()).then(|| from_server(text)))
    }
}

/// Runs `work` and commits, or rolls back. As in a SECURITY DEFINER function, nothing in it can change or reset the role.
pub fn transaction(role: Oid, work: impl FnOnce()) -> std::result::Result<(), Failure> {
    // SAFETY: no transaction is open. The commit comes before the role is freed, since it runs deferred triggers.
    let outcome = catch(|| unsafe {
        pg_sys::SetCurrentStatementStartTimestamp();
        pg_sys::StartTransactionCommand();
        pg_sys::SetUserIdAndSecContext(role, pg_sys::SECURITY_LOCAL_USERID_CHANGE as c_int);
        pg_sys::PushActiveSnapshot(pg_sys::GetTransactionSnapshot());
        work();
        pg_sys::PopActiveSnapshot();
        pg_sys::CommitTransactionCommand();
        pg_sys::SetUserIdAndSecContext(role, 0);
    });
    outcome.map_err(|failure| {
        // SAFETY: the error has been caught, and nothing of its transaction is used again.
        unsafe { pg_sys::AbortOutOfAnyTransaction() };
        let (caught, whole) = *failure;
        let (CaughtError::PostgresError(report)
        | CaughtError::ErrorReport(report)
        | CaughtError::RustPanic { ereport: report, .. }) = &caught;
        let (code, texts) = match &whole {
            Some(error) => (error.code(), [error.message(), error.detail(), error.hint()]),
            None => (
                report.sql_error_code() as c_int,
                [Some(report.message()), report.detail(), report.hint()].map(|text| text.unwrap_or("").as_bytes()),
            ),
        };
        // Each of the five characters takes six bits.
        let sqlstate = (0..5).map(|place| char::from(b'0' + ((code >> (6 * place)) & 63) as u8)).collect();
        Failure { sqlstate, texts: texts.map(<[u8]>::to_vec) }
    })
}
