//! Tells when no row can have changed between two transactions of this connection, so that a look can be spared.
//! Two calls of ELTMaestro are one round trip apart, so this mostly holds on a working server too.

use std::cell::Cell;
use std::ffi::c_void;
use std::sync::Once;

use pgrx::{pg_guard, pg_sys};

use super::transaction::{self, Moment};

#[derive(Clone, Copy, PartialEq, Eq)]
enum Watch {
    Running(Moment),
    Committing(Moment),
    Committed(Moment),
}

thread_local! {
    static WATCH: Cell<Option<Watch>> = const { Cell::new(None) };
}

/// The present moment, of which `was_committed_at` can be asked later.
pub fn watch() -> Moment {
    static REGISTER: Once = Once::new();
    // SAFETY: the library is never unloaded.
    REGISTER.call_once(|| unsafe { pg_sys::RegisterXactCallback(Some(follow), std::ptr::null_mut()) });
    let moment = transaction::now();
    WATCH.set(Some(Watch::Running(moment)));
    moment
}

#[pg_guard]
unsafe extern "C-unwind" fn follow(event: pg_sys::XactEvent::Type, _argument: *mut c_void) {
    WATCH.set(match (event, WATCH.take()) {
        (pg_sys::XactEvent::XACT_EVENT_PRE_COMMIT, Some(Watch::Running(moment))) => {
            // SAFETY: the transaction still runs. This counts its last statement, if that wrote.
            unsafe { pg_sys::CommandCounterIncrement() };
            (moment == transaction::now()).then_some(Watch::Committing(moment))
        }
        (pg_sys::XactEvent::XACT_EVENT_COMMIT, Some(Watch::Committing(moment))) => Some(Watch::Committed(moment)),
        _ => None,
    });
}

/// Whether this connection's last transaction committed all that it had at `moment`, and has written nothing since.
pub fn was_committed_at(moment: Moment) -> bool {
    WATCH.get() == Some(Watch::Committed(moment)) && moment.has_written() && !transaction::now().has_written()
}

/// How many transactions that wrote have ended on the server. `None` where the snapshot is not the newest.
pub fn ended_writers() -> Option<u64> {
    // SAFETY: the snapshot is read before another is taken.
    unsafe {
        (pg_sys::XactIsoLevel == pg_sys::XACT_READ_COMMITTED as i32)
            .then(|| (*pg_sys::GetTransactionSnapshot()).snapXactCompletionCount)
    }
}
