//! The named statements of `sql/catalog`, prepared once for each connection.
//!
//! They run under the caller's `search_path`, because users' triggers on the tables rely on it. So they
//! qualify every name, and `==` in them stands for `OPERATOR(pg_catalog.=)`.

use std::cell::{Cell, RefCell};
use std::collections::BTreeMap;

use pgrx::pg_sys::Oid;

use crate::pg::spi::{self, Argument, Connection, Plan};
use crate::pg::syscache;

const FILES: &[&str] = &[
    include_str!("../../sql/catalog/report.sql"),
    include_str!("../../sql/catalog/files.sql"),
    include_str!("../../sql/catalog/legacy.sql"),
    include_str!("../../sql/catalog/runs.sql"),
    include_str!("../../sql/catalog/side.sql"),
    include_str!("../../sql/catalog/sources.sql"),
    include_str!("../../sql/catalog/targets.sql"),
    include_str!("../../sql/catalog/tasks.sql"),
    include_str!("../../sql/catalog/upkeep.sql"),
];

thread_local! {
    /// For each statement, its plans by the name of their schema, which a plan holds as text.
    static PLANS: RefCell<BTreeMap<&'static str, Vec<(String, Plan)>>> = RefCell::default();
    static NEW_PROFILES: Cell<u64> = const { Cell::new(0) };
}

/// A plan that was made for a small table scans it, and no statistics arrive within a transaction to replace that plan.
/// So plans are made anew each time that the profiles which this connection has created have doubled.
pub fn note_new_profile() {
    let count = NEW_PROFILES.get() + 1;
    NEW_PROFILES.set(count);
    if count >= 128 && count.is_power_of_two() {
        spi::run_once("DISCARD PLANS");
    }
}

pub fn plan(connection: &Connection, schema: Oid, name: &'static str, arguments: &[Argument]) -> Plan {
    let schema = syscache::schema_name(schema);
    let suits = |(known, plan): &(String, Plan)| (*known == schema && plan.takes(arguments)).then_some(*plan);
    PLANS.with_borrow(|plans| plans.get(name)?.iter().find_map(suits)).unwrap_or_else(|| {
        let sql = text(name)
            .replace("==", "OPERATOR(pg_catalog.=)")
            .replace("@schema@", &syscache::quote_identifier(&schema));
        let plan = connection.prepare(&sql, arguments);
        PLANS.with_borrow_mut(|plans| plans.entry(name).or_default().push((schema.clone(), plan)));
        plan
    })
}

fn text(name: &str) -> &'static str {
    let mut sections =
        FILES.iter().flat_map(|file| file.split("-- name: ")).filter_map(|section| section.split_once('\n'));
    sections.find(|(heading, _)| *heading == name).unwrap_or_else(|| panic!("no statement is named {name}")).1
}
