//! From a plain name to a profile, or to the names that may have been meant.

use schema_profile_core::error::{Code, Error, Result, excerpt};

use super::SqlCatalog;

impl SqlCatalog<'_> {
    pub(super) fn find_or_suggest(&self, name: &str) -> Result<i64> {
        if let Some(id) = self.find_newest(name) {
            return Ok(id);
        }
        // A name stored in an unusual spelling, or in none, is still found as the view shows it.
        let all = self.all_names();
        let shown = all.iter().filter(|(_, shown)| shown == name).map(|(id, _)| *id).max();
        shown.ok_or_else(|| not_found(name, all.iter().map(|(_, name)| &**name)))
    }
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
