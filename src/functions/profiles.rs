//! Finding and dropping profiles.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;
use schema_profile_core::workflow::Catalog;

use super::arguments::{required, text};
use crate::catalog;
use crate::pg::datum::Text;
use crate::pg::report::boundary;

#[pg_extern(sql = false)]
fn find_profile(call: FunctionCallInfo, profile_name: Option<Text>) -> i64 {
    boundary(|| {
        let name = text(profile_name, "profile_name")?;
        catalog::open(call, |catalog| catalog.find(&name))
    })
}

#[pg_extern(sql = false)]
fn drop_profile(call: FunctionCallInfo, profile_id: Option<i64>) {
    boundary(|| catalog::open(call, |catalog| catalog.drop_profile(required(profile_id, "profile_id")?)));
}
