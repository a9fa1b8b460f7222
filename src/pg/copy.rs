//! Loads batches through PostgreSQL's own COPY, which brings its constraints, triggers, defaults and routing.

use std::cell::Cell;
use std::ffi::{CStr, CString, c_int, c_void};
use std::ptr::null_mut;

use pgrx::pg_sys::{self, Oid};
use pgrx::{PgMemoryContexts, pg_guard};
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::measure::{Batch, Wire};

use super::datum::{from_server, to_server_cstring};
use super::receive::{Receiver, Utf8Client, next_field};
use super::{relation, report};

const SIGNATURE: &[u8] = b"PGCOPY\n\xFF\r\n\0\0\0\0\0\0\0\0\0";

struct Feed<'a> {
    next: &'a mut dyn FnMut() -> Result<Option<Batch>>,
    receivers: &'a mut [Receiver],
    bytes: Vec<u8>,
    taken: usize,
    rows: u64,
    /// Each file, with the number of rows before it.
    files: Vec<(u64, String)>,
    /// COPY's own account of where the last error or notice arose. pgrx does not pass it on.
    context: String,
}

thread_local! {
    /// COPY's callback takes no argument of ours. A trigger may start another load, so the old value is kept.
    static FEED: Cell<*mut c_void> = const { Cell::new(null_mut()) };
}

struct Restore(*mut c_void, *mut pg_sys::ErrorContextCallback);

impl Drop for Restore {
    fn drop(&mut self) {
        FEED.set(self.0);
        // SAFETY: puts back the entry that was on top before ours.
        unsafe { pg_sys::error_context_stack = self.1 };
    }
}

/// The checks that the COPY statement makes before it begins.
fn ensure_permitted(table: Oid, columns: &[CString]) -> Result<()> {
    let (insert, name) = (pg_sys::ACL_INSERT as pg_sys::AclMode, relation::qualified_name(table));
    // SAFETY: cache look-ups, and checks that raise an error.
    unsafe {
        pg_sys::PreventCommandIfReadOnly(c"load_profile".as_ptr());
        let may_insert = |column: &CString| {
            pg_sys::pg_attribute_aclcheck(
                table,
                pg_sys::get_attnum(table, column.as_ptr()),
                pg_sys::GetUserId(),
                insert,
            ) == pg_sys::AclResult::ACLCHECK_OK
        };
        if !super::catalog::may(table, pg_sys::ACL_INSERT) && !columns.iter().all(may_insert) {
            return Err(Error::new(Code::Privilege, format!("permission denied for table {name}"))
                .with_hint("Loading needs INSERT on it."));
        }
        if pg_sys::check_enable_rls(table, Oid::INVALID, false) == pg_sys::CheckEnableRlsResult::RLS_ENABLED as c_int {
            return Err(Error::new(
                Code::Unsupported,
                format!("cannot load table {name}, since row-level security applies to it"),
            )
            .with_hint("As with COPY, use INSERT instead: INSERT INTO ... SELECT * FROM scan_source_as(...)."));
        }
    }
    Ok(())
}

/// Gives the number of rows loaded. `next` gives `None` after the last batch.
pub fn copy_from(
    table: Oid,
    columns: &[&str],
    receivers: &mut [Receiver],
    next: &mut dyn FnMut() -> Result<Option<Batch>>,
) -> Result<u64> {
    let columns: Vec<_> = columns.iter().map(|name| to_server_cstring(name)).collect();
    let mut feed = Feed {
        next,
        receivers,
        bytes: SIGNATURE.to_vec(),
        taken: 0,
        rows: 0,
        files: Vec::new(),
        context: String::new(),
    };
    let feed = (&raw mut feed).cast::<c_void>();
    let lock = pg_sys::RowExclusiveLock as c_int;
    // SAFETY: the steps of PostgreSQL's DoCopy. `feed` and `callback` outlive their registration, which `Restore` ends.
    unsafe {
        let relation = pg_sys::table_open(table, lock);
        ensure_permitted(table, &columns).inspect_err(|_| pg_sys::table_close(relation, pg_sys::NoLock as c_int))?;
        let table_name = from_server(CStr::from_ptr((*(*relation).rd_rel).relname.data.as_ptr()).to_bytes());
        let mut callback = pg_sys::ErrorContextCallback {
            previous: pg_sys::error_context_stack,
            callback: Some(note_context),
            arg: feed,
        };
        let (_restore, _client) = (Restore(FEED.replace(feed), callback.previous), Utf8Client::begin());
        pg_sys::error_context_stack = &mut callback;
        pg_sys::CommandCounterIncrement();
        pg_sys::PushActiveSnapshot(pg_sys::GetTransactionSnapshot());

        let text = |text: &CStr| pg_sys::makeString(pg_sys::pstrdup(text.as_ptr()));
        let names = columns.iter().fold(null_mut(), |list, name| pg_sys::lappend(list, text(name).cast()));
        let options = pg_sys::lappend(
            null_mut(),
            pg_sys::makeDefElem(pg_sys::pstrdup(c"format".as_ptr()), text(c"binary").cast(), -1).cast(),
        );
        let parser = pg_sys::make_parsestate(null_mut());
        pg_sys::addRangeTableEntryForRelation(parser, relation, lock, null_mut(), false, false);
        let state =
            pg_sys::BeginCopyFrom(parser, relation, null_mut(), std::ptr::null(), false, Some(supply), names, options);
        let rows = report::naming_place(|| pg_sys::CopyFrom(state), || (*feed.cast::<Feed>()).place(&table_name));
        pg_sys::EndCopyFrom(state);

        pg_sys::PopActiveSnapshot();
        pg_sys::table_close(relation, pg_sys::NoLock as c_int);
        pg_sys::CommandCounterIncrement();
        Ok(rows)
    }
}

#[pg_guard]
unsafe extern "C-unwind" fn supply(into: *mut c_void, _at_least: c_int, at_most: c_int) -> c_int {
    // SAFETY: `copy_from` has registered its feed, and COPY's buffer holds `at_most` bytes.
    let (feed, into) = unsafe {
        (&mut *FEED.get().cast::<Feed>(), std::slice::from_raw_parts_mut(into.cast::<u8>(), at_most as usize))
    };
    if feed.taken == feed.bytes.len() {
        report::boundary(|| feed.refill());
    }
    let length = into.len().min(feed.bytes.len() - feed.taken);
    into[..length].copy_from_slice(&feed.bytes[feed.taken..][..length]);
    feed.taken += length;
    length as c_int
}

#[pg_guard]
unsafe extern "C-unwind" fn note_context(feed: *mut c_void) {
    // SAFETY: the argument is the feed, and PostgreSQL is building a report, which must be copied out of its own memory.
    unsafe {
        let report = PgMemoryContexts::TopTransactionContext.switch_to(|_| pg_sys::CopyErrorData());
        let context = (*report).context.as_ref().map(|text| CStr::from_ptr(text).to_string_lossy().into_owned());
        (*feed.cast::<Feed>()).context = context.unwrap_or_default();
        pg_sys::FreeErrorData(report);
    }
}

impl Feed<'_> {
    /// In every language, COPY's context ends with the table's name and then the number of the line.
    fn place(&self, table: &str) -> Option<String> {
        let (_, after) = self.context.lines().last()?.split_once("COPY")?.1.split_once(table)?;
        let line: u64 = after.split(|c: char| !c.is_ascii_digit()).find(|digits| !digits.is_empty())?.parse().ok()?;
        let (before, file) = self.files.iter().rfind(|(before, _)| *before < line)?;
        Some(format!("could not load row {} of file \"{file}\"", line - before))
    }

    fn refill(&mut self) -> Result<()> {
        (self.bytes, self.taken) = (Vec::new(), 0);
        let Some(batch) = (self.next)()? else { return Ok(()) };
        if batch.first_row == 1 {
            self.files.push((self.rows, batch.file.clone()));
        }
        self.rows += batch.rows;
        let has_text = self.receivers.iter().any(|receiver| receiver.wire == Wire::Input);
        self.bytes = if has_text { self.all_binary(&batch) } else { batch.bytes };
        Ok(())
    }

    /// Workers write types that they do not know as text, and COPY takes one form for all columns.
    fn all_binary(&mut self, batch: &Batch) -> Vec<u8> {
        let (mut bytes, mut rest, row) = (Vec::new(), &batch.bytes[..], Cell::new(0));
        let mut rewrite = |_: &mut PgMemoryContexts| {
            for number in batch.first_row..batch.first_row + batch.rows {
                row.set(number);
                bytes.extend_from_slice(rest.split_off(..2).unwrap_or_default());
                for receiver in &mut *self.receivers {
                    let field = next_field(&mut rest);
                    let resent = field.filter(|_| receiver.wire == Wire::Input).map(|text| receiver.resend(text));
                    let field = resent.as_deref().or(field);
                    bytes.extend(field.map_or(-1, |field| field.len() as i32).to_be_bytes());
                    bytes.extend_from_slice(field.unwrap_or_default());
                }
            }
        };
        // SAFETY: nothing that PostgreSQL allocates in there is kept.
        report::naming_place(
            || unsafe { PgMemoryContexts::new("schema_profile batch").switch_to(&mut rewrite) },
            || Some(format!("could not read row {} of file \"{}\"", row.get(), batch.file)),
        );
        bytes
    }
}
