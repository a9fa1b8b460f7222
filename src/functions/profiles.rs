//! Finding and dropping profiles.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;

use super::arguments::{required, text};
use crate::pg::datum::Text;
use crate::pg::report::boundary;
use crate::store;

#[pg_extern(sql = false)]
fn find_profile(call: FunctionCallInfo, profile_name: Option<Text>) -> i64 {
    boundary(|| {
        let name = text(profile_name, "profile_name")?;
        store::open(call, |store| store.find_or_suggest(&name))
    })
}

#[pg_extern(sql = false)]
fn drop_profile(call: FunctionCallInfo, profile_id: Option<i64>) {
    boundary(|| store::open(call, |store| store.drop_profile(required(profile_id, "profile_id")?)));
}
