//! Two look-ups straight through an index or the heap. With each call in its own transaction, the engine's `add_` has
//! to lock a header and look for a row to replace, and as statements these would cost more than its insert.
//!
//! Each gives `None` for anything out of the ordinary, and the caller then uses a statement. Privileges are
//! the caller's to check.

use std::ffi::CStr;

use pgrx::pg_sys::{self, HeapTuple, Oid, Relation};

/// Where a row was last seen. Only a hint: whatever is there now is checked.
#[derive(Clone, Copy)]
pub struct Place(pg_sys::ItemPointerData);

/// Locks the row whose `key` column is `id`, as `FOR NO KEY UPDATE` does, unless someone else holds it.
pub fn lock_row(table: Oid, key: &CStr, id: i64, last_seen: Option<Place>) -> Option<Place> {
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
            (result == pg_sys::TM_Result::TM_Ok).then_some(Place((*row).t_self))
        }
    };
    with_heap(table, pg_sys::RowShareLock, |heap| {
        let lock_if_same = |row| (heap.integer(row, key) == Some(id)).then(|| lock(heap.relation, row))?;
        last_seen
            .and_then(|place| heap.with_row_at(place, lock_if_same))
            .or_else(|| heap.with_last_row(key, id, None, |row| lock(heap.relation, row)))
    })
}

/// The greatest `column` among the rows whose `key` column is `id`. It takes the lock of the insert that follows.
pub fn greatest(table: Oid, key: &CStr, id: i64, column: &CStr) -> Option<i64> {
    with_heap(table, pg_sys::RowExclusiveLock, |heap| {
        heap.with_last_row(key, id, Some(column), |row| heap.integer(row, column))
    })
}

/// An open, ordinary table, as a new statement would see it.
struct Heap {
    relation: Relation,
    lock: u32,
    snapshot: pg_sys::Snapshot,
}

fn with_heap<T>(table: Oid, lock: u32, visit: impl FnOnce(&Heap) -> Option<T>) -> Option<T> {
    // SAFETY: everything opened here is closed here; after an error, the transaction's abort releases it.
    unsafe {
        // Also set on a standby. The statement raises the proper error.
        if pg_sys::XactReadOnly || pg_sys::XactIsoLevel != pg_sys::XACT_READ_COMMITTED as i32 {
            return None;
        }
        pg_sys::CommandCounterIncrement();
        let relation = pg_sys::table_open(table, lock as i32);
        let class = &*(*relation).rd_rel;
        let is_ordinary = class.relam == pg_sys::HEAP_TABLE_AM_OID
            && class.relkind as u8 == pg_sys::RELKIND_RELATION
            && !(class.relrowsecurity || class.relhassubclass);
        let snapshot = pg_sys::RegisterSnapshot(pg_sys::GetTransactionSnapshot());
        let found = if is_ordinary { visit(&Heap { relation, lock, snapshot }) } else { None };
        pg_sys::UnregisterSnapshot(snapshot);
        pg_sys::table_close(relation, pg_sys::NoLock as i32);
        found
    }
}

impl Heap {
    /// A column's number and type.
    fn column(&self, name: &CStr) -> (i16, Oid) {
        // SAFETY: the descriptor is that of an open relation, and a number that it gave is within it.
        unsafe {
            let descriptor = (*self.relation).rd_att;
            match pg_sys::SPI_fnumber(descriptor, name.as_ptr()) {
                number @ 1.. => (number as i16, pg_sys::SPI_gettypeid(descriptor, number)),
                _ => (0, Oid::INVALID),
            }
        }
    }

    fn integer(&self, row: HeapTuple, column: &CStr) -> Option<i64> {
        let ((number, kind), mut is_null) = (self.column(column), false);
        // SAFETY: `row` is a tuple of the relation, which has this column.
        let mut read = || unsafe { pg_sys::SPI_getbinval(row, (*self.relation).rd_att, number.into(), &mut is_null) };
        let value = match kind {
            pg_sys::INT4OID => i64::from(read().value() as i32),
            pg_sys::INT8OID => read().value() as i64,
            _ => return None,
        };
        (!is_null).then_some(value)
    }

    fn with_row_at<T>(&self, Place(place): Place, visit: impl FnOnce(HeapTuple) -> Option<T>) -> Option<T> {
        let block = u32::from(place.ip_blkid.bi_hi) << 16 | u32::from(place.ip_blkid.bi_lo);
        let (mut row, mut buffer) = (pg_sys::HeapTupleData { t_self: place, ..Default::default() }, 0);
        // SAFETY: the table cannot shrink while it is locked, and a row that is found stays pinned until it is released.
        unsafe {
            // The size last seen is forgotten when the table shrinks, and asking anew is a system call.
            let seen = (*self.relation).rd_smgr.as_ref().map(|files| files.smgr_cached_nblocks[0]);
            let exists = seen.is_some_and(|blocks| block < blocks && blocks != pg_sys::InvalidBlockNumber)
                || block < pg_sys::RelationGetNumberOfBlocksInFork(self.relation, pg_sys::ForkNumber::MAIN_FORKNUM);
            if !exists || !pg_sys::heap_fetch(self.relation, self.snapshot, &mut row, &mut buffer, false) {
                return None;
            }
            let found = visit(&mut row);
            pg_sys::ReleaseBuffer(buffer);
            found
        }
    }

    fn with_last_row<T>(
        &self,
        key: &CStr,
        id: i64,
        then_by: Option<&CStr>,
        visit: impl FnOnce(HeapTuple) -> Option<T>,
    ) -> Option<T> {
        let (number, kind) = self.column(key);
        let equality = match kind {
            pg_sys::INT4OID if i32::try_from(id).is_ok() => pg_sys::F_INT4EQ,
            pg_sys::INT8OID => pg_sys::F_INT8EQ,
            _ => return None,
        };
        let columns: Vec<_> = [number].into_iter().chain(then_by.map(|name| self.column(name).0)).collect();
        // SAFETY: the scan key's procedure matches the column's type, and the index is a complete btree that starts
        // with that column.
        unsafe {
            let index = open_index(self.relation, &columns, self.lock)?;
            let mut scan_key = pg_sys::ScanKeyData::default();
            pg_sys::ScanKeyInit(
                &mut scan_key,
                number,
                pg_sys::BTEqualStrategyNumber as u16,
                equality.into(),
                id.into(),
            );
            let scan = pg_sys::systable_beginscan_ordered(self.relation, index, self.snapshot, 1, &mut scan_key);
            let row = pg_sys::systable_getnext_ordered(scan, pg_sys::ScanDirection::BackwardScanDirection);
            let found = if row.is_null() { None } else { visit(row) };
            pg_sys::systable_endscan_ordered(scan);
            pg_sys::index_close(index, pg_sys::NoLock as i32);
            found
        }
    }
}

/// A valid, complete btree whose leading key columns are `columns`, in ascending order.
///
/// # Safety
/// `relation` is open.
unsafe fn open_index(relation: Relation, columns: &[i16], lock: u32) -> Option<Relation> {
    // SAFETY: the list is a fresh copy, and an index's arrays have an entry for each key column.
    unsafe {
        let list = pg_sys::RelationGetIndexList(relation).as_ref()?;
        (0..list.length as usize).find_map(|position| {
            let index = pg_sys::index_open((*list.elements.add(position)).oid_value, lock as i32);
            let form = &*(*index).rd_index;
            let leads = |(place, column): (usize, &i16)| {
                *column > 0
                    && *form.indkey.values.as_ptr().add(place) == *column
                    && *(*index).rd_indoption.add(place) == 0
                    && *(*index).rd_opfamily.add(place) == pg_sys::INTEGER_BTREE_FAM_OID
            };
            let fits = (*(*index).rd_rel).relam == pg_sys::BTREE_AM_OID
                && form.indisvalid
                && !form.indcheckxmin
                && form.indnkeyatts as usize >= columns.len()
                && columns.iter().enumerate().all(leads)
                && pg_sys::RelationGetIndexPredicate(index).is_null();
            if !fits {
                pg_sys::index_close(index, lock as i32);
            }
            fits.then_some(index)
        })
    }
}
