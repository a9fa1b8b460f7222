//! Loads batches through PostgreSQL's own COPY, which brings its constraints, triggers, defaults and routing.

use std::cell::{Cell, RefCell};
use std::ffi::{CStr, CString, c_int, c_void};
use std::ptr::null_mut;

use pgrx::pg_sys::{self, Oid};
use pgrx::{PgBox, pg_guard};
use schema_profile_core::convert::copy_line_number;
use schema_profile_core::error::{Code, Error, Result};
use schema_profile_core::source::Batch;

use super::datum::to_server_cstring;
use super::destination::Destination;
use super::feed::Feed;
use super::pinned::PinnedSettings;
use super::{relation, report, spi};

const LOCK: c_int = pg_sys::RowExclusiveLock as c_int;

thread_local! {
    /// The `RefCell<Feed>` of the running load, since COPY's callback takes no argument of ours.
    static FEED: Cell<*const c_void> = const { Cell::new(std::ptr::null()) };
}

/// A trigger may start another load, so the outer one's feed is put back.
struct OuterFeed(*const c_void);

impl Drop for OuterFeed {
    fn drop(&mut self) {
        FEED.set(self.0);
    }
}

/// Gives the number of rows loaded. `next` gives `None` after the last batch.
pub fn copy_from(
    table: Oid,
    names: &[&str],
    destinations: &mut [Destination],
    next: &mut dyn FnMut() -> Result<Option<Batch>>,
) -> Result<u64> {
    let columns: Vec<_> = names.iter().map(|name| to_server_cstring(name)).collect();
    let feed = RefCell::new(Feed::new(names, destinations, next));
    let (_outer, is_binary) = (OuterFeed(FEED.replace((&raw const feed).cast())), feed.borrow().is_binary);
    let _settings = (!is_binary).then(PinnedSettings::for_reading_back);
    // SAFETY: the steps of PostgreSQL's DoCopy. `feed` outlives its registration.
    unsafe {
        let (relation, parser) = (pg_sys::table_open(table, LOCK), pg_sys::make_parsestate(null_mut()));
        ensure_permitted(parser, relation, &columns)
            .inspect_err(|_| pg_sys::table_close(relation, pg_sys::NoLock as c_int))?;
        let table_name = CStr::from_ptr((*(*relation).rd_rel).relname.data.as_ptr()).to_string_lossy().into_owned();
        pg_sys::CommandCounterIncrement();
        pg_sys::PushActiveSnapshot(pg_sys::GetTransactionSnapshot());

        let copy = |is_buffered: bool| {
            feed.borrow_mut().begin(is_buffered && is_binary);
            let (condition, options) =
                (if is_buffered { null_mut() } else { always_but_volatile() }, options(is_binary));
            let names = columns.iter().fold(null_mut(), |list, name| pg_sys::lappend(list, string(name).cast()));
            let state = pg_sys::BeginCopyFrom(
                parser,
                relation,
                condition,
                std::ptr::null(),
                false,
                Some(supply),
                names,
                options,
            );
            let origin = |context: &str| feed.borrow().origin(copy_line_number(context, &table_name)?);
            let rows = report::adding_context(|| pg_sys::CopyFrom(state), origin);
            pg_sys::EndCopyFrom(state);
            rows
        };
        // Only text input is buffered by its bytes. Large binary rows end the buffered COPY, and an unbuffered one takes
        // the rest. Triggers could tell that there were two, so a table that has any is never buffered.
        let mut rows = copy(!is_binary || !has_triggers(relation));
        if feed.borrow().has_more() {
            rows += copy(false);
        }

        pg_sys::PopActiveSnapshot();
        pg_sys::table_close(relation, pg_sys::NoLock as c_int);
        pg_sys::CommandCounterIncrement();
        Ok(rows)
    }
}

/// The checks that the COPY statement makes before it begins, which permission hooks see too.
///
/// # Safety
/// `relation` is open, and `parser` is new.
unsafe fn ensure_permitted(
    parser: *mut pg_sys::ParseState,
    relation: pg_sys::Relation,
    columns: &[CString],
) -> Result<()> {
    // SAFETY: cache look-ups, and checks that raise an error.
    unsafe {
        let table = (*relation).rd_id;
        let item = pg_sys::addRangeTableEntryForRelation(parser, relation, LOCK, null_mut(), false, false);
        #[cfg(feature = "pg15")]
        let request = (*item).p_rte;
        #[cfg(not(feature = "pg15"))]
        let request = (*item).p_perminfo;
        (*request).requiredPerms = pg_sys::ACL_INSERT as pg_sys::AclMode;
        for column in columns {
            let member =
                c_int::from(pg_sys::get_attnum(table, column.as_ptr())) - pg_sys::FirstLowInvalidHeapAttributeNumber;
            (*request).insertedCols = pg_sys::bms_add_member((*request).insertedCols, member);
        }
        #[cfg(feature = "pg15")]
        pg_sys::ExecCheckRTPerms((*parser).p_rtable, true);
        #[cfg(not(feature = "pg15"))]
        pg_sys::ExecCheckPermissions((*parser).p_rtable, (*parser).p_rteperminfos, true);

        if pg_sys::check_enable_rls(table, Oid::INVALID, false) == pg_sys::CheckEnableRlsResult::RLS_ENABLED as c_int {
            let name = relation::qualified_name(table);
            return Err(Error::new(
                Code::Unsupported,
                format!("cannot load table {name}, since row-level security applies to it"),
            )
            .with_hint("As with COPY, use INSERT instead: INSERT INTO ... SELECT * FROM scan_source_as(...)."));
        }
        pg_sys::PreventCommandIfReadOnly(c"load_profile".as_ptr());
    }
    Ok(())
}

/// Counts those of its partitions, and those that enforce foreign keys and deferred constraints.
///
/// # Safety
/// `relation` is open.
unsafe fn has_triggers(relation: pg_sys::Relation) -> bool {
    // SAFETY: as the caller promises.
    let (table, kind, own) = unsafe { ((*relation).rd_id, (*(*relation).rd_rel).relkind as u8, (*relation).trigdesc) };
    let in_partitions = || {
        spi::holds(&format!(
            "WITH RECURSIVE tree (id) AS (
                 SELECT '{}'::pg_catalog.oid
                 UNION SELECT inhrelid FROM pg_catalog.pg_inherits JOIN tree ON inhparent OPERATOR(pg_catalog.=) id)
             SELECT FROM pg_catalog.pg_trigger JOIN tree ON tgrelid OPERATOR(pg_catalog.=) id",
            table.to_u32()
        ))
    };
    !own.is_null() || (kind == pg_sys::RELKIND_PARTITIONED_TABLE && in_partitions())
}

/// `WHERE clock_timestamp() IS NOT NULL`. Under a volatile condition, COPY inserts each row as it comes.
fn always_but_volatile() -> *mut pg_sys::Node {
    // SAFETY: the nodes are those that the parser would make, in the current memory context.
    unsafe {
        let (function, form) = (Oid::from(pg_sys::F_CLOCK_TIMESTAMP), pg_sys::CoercionForm::COERCE_EXPLICIT_CALL);
        let mut test = PgBox::<pg_sys::NullTest>::alloc_node(pg_sys::NodeTag::T_NullTest);
        test.arg =
            pg_sys::makeFuncExpr(function, pg_sys::TIMESTAMPTZOID, null_mut(), Oid::INVALID, Oid::INVALID, form).cast();
        test.nulltesttype = pg_sys::NullTestType::IS_NOT_NULL;
        pg_sys::lappend(null_mut(), test.into_pg().cast()).cast()
    }
}

fn options(is_binary: bool) -> *mut pg_sys::List {
    // SAFETY: the encoding's name is a constant, and the node owns copies of both strings.
    unsafe {
        let encoding = CStr::from_ptr(pg_sys::GetDatabaseEncodingName());
        let (name, value) = if is_binary { (c"format", c"binary") } else { (c"encoding", encoding) };
        let option = pg_sys::makeDefElem(pg_sys::pstrdup(name.as_ptr()), string(value).cast(), -1);
        pg_sys::lappend(null_mut(), option.cast())
    }
}

fn string(text: &CStr) -> *mut pg_sys::String {
    // SAFETY: the node owns a copy of the string.
    unsafe { pg_sys::makeString(pg_sys::pstrdup(text.as_ptr())) }
}

#[pg_guard]
unsafe extern "C-unwind" fn supply(into: *mut c_void, _at_least: c_int, at_most: c_int) -> c_int {
    // SAFETY: `copy_from` has registered its feed, and COPY's buffer holds `at_most` bytes.
    let (feed, into) = unsafe {
        (&*FEED.get().cast::<RefCell<Feed>>(), std::slice::from_raw_parts_mut(into.cast::<u8>(), at_most as usize))
    };
    report::boundary(|| feed.borrow_mut().read(into)) as c_int
}
