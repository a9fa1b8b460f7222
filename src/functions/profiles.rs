//! Finding and dropping profiles.

use pgrx::pg_sys::FunctionCallInfo;
use pgrx::prelude::*;
use schema_profile_core::error::{Code, Error, excerpt};

use super::arguments::{required, text};
use crate::pg::datum::Text;
use crate::pg::report::boundary;
use crate::store;

#[pg_extern(sql = false)]
fn find_profile(call: FunctionCallInfo, profile_name: Option<Text>) -> i64 {
    boundary(|| {
        let name = text(profile_name, "profile_name")?;
        store::open(call, |store| {
            if let Some(id) = store.find(&name) {
                return Ok(id);
            }
            // A name stored in an unusual spelling, or in none, is still found as the view shows it.
            let all = store.all_names();
            let shown = all.iter().filter(|(_, shown)| *shown == name).map(|(id, _)| *id).max();
            shown.ok_or_else(|| not_found(&name, all.iter().map(|(_, name)| &**name)))
        })
    })
}

fn not_found<'a>(name: &str, names: impl Iterator<Item = &'a str>) -> Error {
    let wanted = excerpt(name).to_lowercase();
    let closeness = |other: &str| {
        pgrx::check_for_interrupts!();
        let other = excerpt(other).to_lowercase();
        let bonus = if !wanted.is_empty() && other.contains(&wanted) { 0.5 } else { 0.0 };
        strsim::normalized_levenshtein(&wanted, &other) + bonus
    };
    let mut near: Vec<_> =
        names.map(|other| (closeness(other), other)).filter(|(closeness, _)| *closeness >= 0.5).collect();
    near.sort_by(|a, b| b.0.total_cmp(&a.0).then(a.1.cmp(b.1)));
    near.dedup();
    let quoted: Vec<_> = near.iter().take(3).map(|(_, other)| format!("\"{other}\"")).collect();
    let hint = match quoted.as_slice() {
        [] => "The view v_sql_profile_table lists all profiles.".to_owned(),
        names => format!("Perhaps you meant {}.", names.join(" or ")),
    };
    Error::new(Code::UndefinedObject, format!("profile \"{}\" does not exist", excerpt(name))).with_hint(hint)
}

#[pg_extern(sql = false)]
fn drop_profile(call: FunctionCallInfo, profile_id: Option<i64>) {
    boundary(|| store::open(call, |store| store.drop_profile(required(profile_id, "profile_id")?)));
}
