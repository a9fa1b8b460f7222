//! The named statements of `sql/store`, prepared once for each connection.
//!
//! They run under the caller's `search_path`, because users' triggers on the tables rely on it. So they
//! qualify every name, and `==` in them stands for `OPERATOR(pg_catalog.=)`.

use std::cell::RefCell;
use std::collections::HashMap;

use pgrx::pg_sys::Oid;

use crate::pg::catalog;
use crate::pg::spi::{Argument, Connection, Plan};

const FILES: [&str; 3] = [
    include_str!("../../sql/store/files.sql"),
    include_str!("../../sql/store/legacy.sql"),
    include_str!("../../sql/store/side.sql"),
];

thread_local! {
    /// By schema name, which a plan holds as text.
    static PLANS: RefCell<HashMap<(String, &'static str), Plan>> = RefCell::default();
}

pub fn plan(connection: &Connection, schema: Oid, name: &'static str, arguments: &[Argument]) -> Plan {
    let key = (catalog::schema_name(schema), name);
    PLANS.with_borrow(|plans| plans.get(&key).copied()).unwrap_or_else(|| {
        let sql =
            text(name).replace("==", "OPERATOR(pg_catalog.=)").replace("@schema@", &catalog::quote_identifier(&key.0));
        let plan = connection.prepare(&sql, arguments);
        PLANS.with_borrow_mut(|plans| plans.insert(key, plan));
        plan
    })
}

fn text(name: &str) -> &'static str {
    let mut sections =
        FILES.iter().flat_map(|file| file.split("-- name: ")).filter_map(|section| section.split_once('\n'));
    sections.find(|(heading, _)| *heading == name).unwrap_or_else(|| panic!("no statement is named {name}")).1
}
