//! Two look-ups straight through an index. With each call in its own transaction, the engine's `add_` has
//! to lock a header and look for a row to replace, and as statements these would cost more than its insert.
//!
//! Each gives `None` for anything out of the ordinary, and the caller then uses a statement. Privileges are
//! the caller's to check.

use std::ffi::CStr;

use pgrx::pg_sys::{self, HeapTuple, Oid, Relation};

/// Locks the row whose `key` column is `id`, as `FOR NO KEY UPDATE` does, unless someone else holds it.
pub fn lock_row(table: Oid, key: &CStr, id: i64) -> Option<()> {
    // SAFETY: a plain global, which is also set on a standby. The statement raises the proper error.
    if unsafe { pg_sys::XactReadOnly } {
        return None;
    }
    let lock = |relation: Relation, row: HeapTuple| {
        let (mut locked, mut buffer, mut failure) =
            (pg_sys::HeapTupleData::default(), 0, pg_sys::TM_FailureData::default());
        // SAFETY: the relation is an open heap, and `row` one of its tuples. The buffer comes back pinned.
        unsafe {
            locked.t_self = (*row).t_self;
            let (mode, wait) = (pg_sys::LockTupleMode::LockTupleNoKeyExclusive, pg_sys::LockWaitPolicy::LockWaitSkip);
            let result = pg_sys::heap_lock_tuple(
                relation,
                &mut locked,
                pg_sys::GetCurrentCommandId(true),
                mode,
                wait,
                true,
                &mut buffer,
                &mut failure,
            );
            pg_sys::ReleaseBuffer(buffer);
            (result == pg_sys::TM_Result::TM_Ok).then_some(())
        }
    };
    with_last_row(table, pg_sys::RowShareLock, key, id, None, lock)
}

/// The greatest `column` among the rows whose `key` column is `id`.
pub fn greatest(table: Oid, key: &CStr, id: i64, column: &CStr) -> Option<i64> {
    // SAFETY: `row` is a tuple of the open relation, and the column's type is checked before its value is read.
    let read = |relation: Relation, row: HeapTuple| unsafe {
        let (number, mut is_null) = (pg_sys::get_attnum(table, column.as_ptr()), false);
        let value = pg_sys::SPI_getbinval(row, (*relation).rd_att, number.into(), &mut is_null).value();
        match pg_sys::get_atttype(table, number) {
            pg_sys::INT4OID if !is_null => Some(i64::from(value as i32)),
            pg_sys::INT8OID if !is_null => Some(value as i64),
            _ => None,
        }
    };
    with_last_row(table, pg_sys::AccessShareLock, key, id, Some(column), read)
}

fn with_last_row<T>(
    table: Oid,
    lock: u32,
    key: &CStr,
    id: i64,
    then_by: Option<&CStr>,
    visit: impl FnOnce(Relation, HeapTuple) -> Option<T>,
) -> Option<T> {
    // SAFETY: everything opened here is closed here; after an error, the transaction's abort releases it.
    // The scan key's procedure matches the column's type, and the index is a complete btree that starts with it.
    unsafe {
        pg_sys::CommandCounterIncrement();
        let relation = pg_sys::table_open(table, lock as i32);
        let class = &*(*relation).rd_rel;
        let is_ordinary = class.relam == pg_sys::HEAP_TABLE_AM_OID
            && class.relkind as u8 == pg_sys::RELKIND_RELATION
            && !(class.relrowsecurity || class.relhassubclass)
            && pg_sys::XactIsoLevel == pg_sys::XACT_READ_COMMITTED as i32;
        let columns: Vec<_> =
            [key].into_iter().chain(then_by).map(|name| pg_sys::get_attnum(table, name.as_ptr())).collect();
        let equality = match pg_sys::get_atttype(table, columns[0]) {
            pg_sys::INT4OID => i32::try_from(id).ok().map(|_| pg_sys::F_INT4EQ),
            pg_sys::INT8OID => Some(pg_sys::F_INT8EQ),
            _ => None,
        };
        let found = equality.filter(|_| is_ordinary).and_then(|equality| {
            let index = open_index(relation, &columns)?;
            let mut scan_key = pg_sys::ScanKeyData::default();
            pg_sys::ScanKeyInit(
                &mut scan_key,
                columns[0],
                pg_sys::BTEqualStrategyNumber as u16,
                equality.into(),
                id.into(),
            );
            let snapshot = pg_sys::RegisterSnapshot(pg_sys::GetTransactionSnapshot());
            let scan = pg_sys::systable_beginscan_ordered(relation, index, snapshot, 1, &mut scan_key);
            let row = pg_sys::systable_getnext_ordered(scan, pg_sys::ScanDirection::BackwardScanDirection);
            let found = if row.is_null() { None } else { visit(relation, row) };
            pg_sys::systable_endscan_ordered(scan);
            pg_sys::UnregisterSnapshot(snapshot);
            pg_sys::index_close(index, pg_sys::NoLock as i32);
            found
        });
        pg_sys::table_close(relation, pg_sys::NoLock as i32);
        found
    }
}

/// A valid, complete btree whose leading key columns are `columns`, in ascending order.
///
/// # Safety
/// `relation` is open.
unsafe fn open_index(relation: Relation, columns: &[i16]) -> Option<Relation> {
    // SAFETY: the list is a fresh copy, and an index's arrays have an entry for each key column.
    unsafe {
        let list = pg_sys::RelationGetIndexList(relation).as_ref()?;
        (0..list.length as usize).find_map(|position| {
            let index = pg_sys::index_open((*list.elements.add(position)).oid_value, pg_sys::AccessShareLock as i32);
            let form = &*(*index).rd_index;
            let leads = |(place, column): (usize, &i16)| {
                *form.indkey.values.as_ptr().add(place) == *column && *(*index).rd_indoption.add(place) == 0
            };
            let fits = (*(*index).rd_rel).relam == pg_sys::BTREE_AM_OID
                && form.indisvalid
                && !form.indcheckxmin
                && form.indnkeyatts as usize >= columns.len()
                && columns.iter().enumerate().all(leads)
                && pg_sys::RelationGetIndexPredicate(index).is_null();
            if !fits {
                pg_sys::index_close(index, pg_sys::AccessShareLock as i32);
            }
            fits.then_some(index)
        })
    }
}
