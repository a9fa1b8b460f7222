//! What the two history views stand on, and the upkeep of history.

use pgrx::datum::Interval;
use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;

use super::arguments::required;
use crate::pg::report::boundary;
use crate::store::{self, Standing};

#[pg_extern(sql = false)]
fn require_storage(call: FunctionCallInfo, with_side_tables: bool) -> bool {
    boundary(|| store::ensure_exists(call, with_side_tables).map(|()| true))
}

#[pg_extern(sql = false)]
fn profile_standing(call: FunctionCallInfo, profile_id: i64) -> &'static str {
    match boundary(|| store::open_for_query(call, |store| Ok(store.current(profile_id)?.standing()))) {
        Standing::Recorded => "recorded",
        Standing::Pending => "pending",
        Standing::Unfinished => "unfinished",
    }
}

#[pg_extern(sql = false)]
fn record_profile_versions(call: FunctionCallInfo) -> i64 {
    boundary(|| {
        let ids = store::open(call, |store| store.ensure_set_up().map(|()| store.all_ids()))?;
        // A connection for each, so that memory does not grow with the profiles.
        ids.into_iter().map(|id| store::open(call, |store| store.record_pending(id)).map(i64::from)).sum()
    })
}

#[pg_extern(sql = false)]
fn prune_profile_history(call: FunctionCallInfo, older_than: Option<Interval>) -> i64 {
    boundary(|| {
        let older_than = required(older_than, "older_than")?;
        store::open(call, |store| store.ensure_set_up().map(|()| store.prune(older_than)))
    })
}
