//! Mode `upsert`: the due files go to a temporary table in their order, and the last row of each key from there.

use super::database::{Database, LoadColumn, Loaded, qualified, quoted};
use super::plan::Plan;
use super::table::{Table, array, list};
use super::{Load, Synced};
use crate::error::Result;
use crate::source::Role;
use crate::workflow::Session;

const INCOMING: &str = "pg_temp.schema_profile_incoming";
const LATER: &str = "pg_temp.schema_profile_later";
const FILE: &str = "schema_profile file";
const ROW: &str = "\"schema_profile row\"";

pub(super) fn run<D: Database>(
    table: &Table<D>,
    load: &Load<impl Session, D>,
    plan: &Plan,
    columns: &[LoadColumn],
    synced: &mut Synced,
) -> Result<Loaded> {
    let (name, run) = (&table.found.name, |sql: &str| table.database.run(sql, &[]));
    let stage = |staged: &str, columns: &[LoadColumn], files: Vec<usize>| {
        let names = list(columns.iter().map(|column| &*column.name));
        run(&format!("CREATE TABLE {staged} AS SELECT {names} FROM {name} WITH NO DATA"))?;
        let row = format!("{ROW} pg_catalog.int8 GENERATED ALWAYS AS IDENTITY (CACHE 100000)");
        run(&format!("ALTER TABLE {staged} ADD {} pg_catalog.text, ADD {row}", quoted(FILE)))?;
        let file = (!plan.later.is_empty()).then(|| LoadColumn::for_file(FILE));
        load.copy(staged, &columns.iter().cloned().chain(file).collect::<Vec<_>>(), files, staged == LATER)
    };
    let key_columns: Vec<_> = columns.iter().filter(|column| column.role == Role::Key).cloned().collect();
    let key = list(key_columns.iter().map(|column| &*column.name));
    // The equality of the key's own type, which need not be in pg_catalog.
    let has_same_key = key_columns.iter().map(|column| format!("i.{0} = other.{0}", quoted(&column.name)));
    let has_same_key = has_same_key.collect::<Vec<_>>().join(" AND ");

    let loaded = stage(INCOMING, columns, plan.due_files())?;
    if !plan.later.is_empty() {
        stage(LATER, &key_columns, plan.later.iter().map(|(file, _)| *file).collect())?;
        let due = plan.due.iter().map(|(file, _)| (*file, plan.files[*file].modified_ns()));
        let mut ranked: Vec<_> =
            due.chain(plan.later.iter().copied()).map(|(file, time)| plan.rank(file, time)).collect();
        ranked.sort_unstable();
        let (file, equals) = (quoted(FILE), qualified("=="));
        let outranked = format!(
            "WITH ranks AS (SELECT * FROM pg_catalog.unnest($1::pg_catalog.text[]) WITH ORDINALITY r (file, rank))
             DELETE FROM {INCOMING} i USING {LATER} other, ranks own, ranks others
              WHERE {has_same_key} AND own.file {equals} i.{file} AND others.file {equals} other.{file}
                AND others.rank OPERATOR(pg_catalog.>) own.rank"
        );
        run(&format!("ANALYZE {INCOMING}, {LATER}"))?;
        table.database.run(&outranked, &[&array(ranked.into_iter().map(|(_, name)| name))])?;
        run(&format!("DROP TABLE {LATER}"))?;
    }

    // The offset keeps the planner from a join, which would scan the table.
    let replaced = run(&format!(
        "SELECT pg_catalog.count(*)::pg_catalog.text FROM (SELECT DISTINCT {key} FROM {INCOMING}) i
          WHERE EXISTS (SELECT FROM {name} other WHERE {has_same_key} OFFSET 0)"
    ))?;
    synced.rows_removed +=
        replaced.rows.into_iter().flatten().flatten().filter_map(|count| count.parse::<u64>().ok()).sum::<u64>();
    let names = list(columns.iter().map(|column| &*column.name));
    let is_set = |column: &&LoadColumn| column.role != Role::Key || columns.len() == key_columns.len();
    let updates = columns.iter().filter(is_set).map(|column| format!("{0} = excluded.{0}", quoted(&column.name)));
    synced.rows_added = run(&format!(
        "INSERT INTO {name} ({names}) OVERRIDING SYSTEM VALUE
         SELECT DISTINCT ON ({key}) {names} FROM {INCOMING} ORDER BY {key}, {ROW} DESC
             ON CONFLICT ({key}) DO UPDATE SET {}",
        updates.collect::<Vec<_>>().join(", ")
    ))?
    .count;
    run(&format!("DROP TABLE {INCOMING}")).map(|_| loaded)
}
