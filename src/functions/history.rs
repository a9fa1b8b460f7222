//! What the two history views stand on, and the upkeep of history.

use pgrx::datum::Interval;
use std::ffi::CStr;

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;
use schema_profile_core::workflow::Catalog;

use super::arguments::required;
use crate::catalog::{self, Standing};
use crate::pg::report::boundary;

#[pg_extern(sql = false)]
fn require_storage(call: FunctionCallInfo, with_side_tables: bool) -> bool {
    boundary(|| catalog::ensure_exists(call, with_side_tables).map(|()| true))
}

#[pg_extern(sql = false)]
fn require_table(call: FunctionCallInfo, name: &CStr) -> bool {
    boundary(|| catalog::ensure_has_table(call, name).map(|()| true))
}

#[pg_extern(sql = false)]
fn profile_standing(call: FunctionCallInfo, profile_id: i64) -> &'static str {
    match boundary(|| catalog::open_for_query(call, |catalog| Ok(catalog.current(profile_id)?.standing()))) {
        Standing::Recorded => "recorded",
        Standing::Pending => "pending",
        Standing::Unfinished => "unfinished",
    }
}

#[pg_extern(sql = false)]
fn record_profile_versions(call: FunctionCallInfo) -> i64 {
    boundary(|| {
        let ids = catalog::open(call, |catalog| catalog.ensure_set_up().map(|()| catalog.all_ids()))?;
        // A connection for each, so that memory does not grow with the profiles.
        ids.into_iter().map(|id| catalog::open(call, |catalog| catalog.record_pending(id)).map(i64::from)).sum()
    })
}

#[pg_extern(sql = false)]
fn prune_profile_history(call: FunctionCallInfo, older_than: Option<Interval>) -> i64 {
    boundary(|| {
        let older_than = required(older_than, "older_than")?;
        catalog::open(call, |catalog| catalog.ensure_set_up().map(|()| catalog.prune(older_than)))
    })
}
