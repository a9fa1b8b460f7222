//! Saving, refreshing and their gates, on a catalog in memory and a source that is a list of columns.

use std::cell::{Cell, RefCell};

use schema_profile_core::diff::Kind;
use schema_profile_core::error::{Code, Error, Result, Warned};
use schema_profile_core::exchange::Document;
use schema_profile_core::model::{Column, parse_column_list};
use schema_profile_core::options::Options;
use schema_profile_core::source::{FileRequest, Host};
use schema_profile_core::stats::{CachedFiles, Measurement};
use schema_profile_core::workflow::{Catalog, MemoryCatalog, Session, Workflow};
use serde_json::{Value, json};

/// Whatever is measured has the columns that were last put here.
#[derive(Default)]
struct Lake {
    columns: Cell<&'static str>,
    warning: Option<Error>,
    requests: RefCell<Vec<FileRequest>>,
    told: RefCell<Vec<String>>,
}

impl Session for Lake {
    fn host(&self) -> Host {
        Host::unrestricted(1)
    }

    fn parse_time(&self, text: &str) -> Option<i64> {
        ["noon", "1970-01-01T12:00:00Z"].contains(&text).then_some(12 * 3_600_000_000)
    }

    fn parse_interval(&self, _: &str) -> Option<i64> {
        None
    }

    fn digest_files(&self, _: &FileRequest) -> Result<Vec<String>> {
        Ok(Vec::new())
    }

    fn listing_digest(&self, request: &FileRequest) -> Result<i64> {
        if request.format.is_lake_table() { Err(Error::new(Code::BadFile, "the folder has no log")) } else { Ok(0) }
    }

    fn measure_files(&self, request: &FileRequest, _: CachedFiles) -> Result<Warned<Measurement>> {
        self.requests.borrow_mut().push(request.clone());
        let Warned { value: columns, warnings } = self.measure_query("")?;
        Ok(Warned { value: Measurement { columns, ..Measurement::default() }, warnings })
    }

    fn measure_table(&self, name: &str) -> Result<Warned<Vec<Column>>> {
        self.measure_query(name)
    }

    fn measure_query(&self, _: &str) -> Result<Warned<Vec<Column>>> {
        Ok(Warned { value: parse_column_list(self.columns.get())?, warnings: self.warning.iter().cloned().collect() })
    }

    fn warn(&self, warning: &Error) {
        self.told.borrow_mut().push(warning.to_string());
    }

    fn inform(&self, notice: &Error) {
        self.warn(notice);
    }
}

#[derive(Default)]
struct Nights {
    catalog: MemoryCatalog,
    lake: Lake,
}

fn options(value: Value) -> Options {
    Options::new(value).unwrap()
}

impl Nights {
    fn steps(&self) -> Workflow<'_, MemoryCatalog, Lake> {
        Workflow { catalog: &self.catalog, session: &self.lake }
    }

    fn save(&self, columns: &'static str, given: Value) -> Result<i64> {
        self.lake.columns.set(columns);
        self.steps().save_profile("sales.t", "/lake", "parquet", &options(given))
    }

    fn refresh(&self, columns: &'static str, given: Value) -> Result<i64> {
        self.lake.columns.set(columns);
        self.steps().refresh_profile(1, &options(given))
    }

    fn version(&self) -> i32 {
        self.catalog.newest_version(1).unwrap().number
    }

    fn last_changes(&self) -> Vec<(String, Kind)> {
        let changes = self.steps().diff_versions(1, None, None, Options::default()).unwrap();
        changes.into_iter().map(|change| (change.column_name, change.kind)).collect()
    }
}

#[test]
fn only_a_change_makes_a_version_and_types_never_narrow() {
    let nights = Nights::default();
    nights.save("a bigint", json!({})).unwrap();
    nights.refresh("a smallint", json!({})).unwrap();
    assert_eq!(nights.version(), 1);
    nights.refresh("a smallint, b date", json!({})).unwrap();
    assert_eq!((nights.version(), nights.last_changes()), (2, vec![("b".to_owned(), Kind::Added)]));
    let steps = nights.steps().render_alter(1, "duckdb", None, None, Options::default()).unwrap();
    assert_eq!(steps[0].statement, "ALTER TABLE \"t\" ADD COLUMN \"b\" DATE");
    nights.refresh("a smallint, b date", json!({"reset": true})).unwrap();
    assert_eq!(nights.last_changes(), [("a".to_owned(), Kind::TypeNarrowed)]);
}

#[test]
fn a_gate_is_stored_lifted_for_one_call_and_removed() {
    let nights = Nights::default();
    nights.save("a int", json!({"refuse": "alter"})).unwrap();
    assert_eq!(nights.refresh("a int, b int", json!({})).unwrap_err().code, Code::Refused);
    assert_eq!(nights.version(), 1);
    nights.refresh("a int, b int", json!({"refuse": null})).unwrap();
    assert_eq!(nights.refresh("a int", json!({})).unwrap_err().code, Code::Refused);
    nights.refresh("a int", json!({"refuse": "none"})).unwrap();
    nights.refresh("z int", json!({})).unwrap();
    assert_eq!(nights.version(), 4);
}

#[test]
fn a_refresh_replays_the_options_that_outlast_a_call() {
    let nights = Nights::default();
    nights.save("a int", json!({"partitions": false, "threads": 3, "modified_after": "noon"})).unwrap();
    nights.refresh("a int", json!({})).unwrap();
    let replayed = nights.lake.requests.borrow()[1].options.clone();
    assert_eq!((replayed.partitions, replayed.threads), (false, None));
    let stored = nights.catalog.recorded(1).unwrap().options.unwrap();
    assert_eq!(stored, r#"{"modified_after":"1970-01-01T12:00:00Z","partitions":false}"#);
}

#[test]
fn under_strict_a_warning_stores_nothing() {
    let lake = Lake { warning: Some(Error::new(Code::TypeConflict, "odd")), ..Lake::default() };
    let nights = Nights { lake, ..Nights::default() };
    assert_eq!(nights.save("a int", json!({"strict": true})).unwrap_err().code, Code::TypeConflict);
    assert!(nights.catalog.find("sales.t").is_err());
    nights.save("a int", json!({})).unwrap();
    assert_eq!(*nights.lake.told.borrow(), ["odd"]);
}

#[test]
fn recorded_sql_runs_only_when_allowed() {
    let nights = Nights::default();
    nights.lake.columns.set("a int");
    nights.steps().save_profile("t", "SELECT 1", "query", &Options::default()).unwrap();
    assert_eq!(nights.refresh("a int", json!({})).unwrap_err().code, Code::Privilege);
    nights.refresh("a int", json!({"allow_query": true})).unwrap();
    assert_eq!(nights.refresh("a int", json!({})).unwrap_err().code, Code::Privilege);
}

#[test]
fn an_import_keeps_the_source_and_the_gate() {
    let (first, second) = (Nights::default(), Nights::default());
    first.save("a int", json!({"refuse": "breaking"})).unwrap();
    let exported = first.steps().export_profile(1, Options::default()).unwrap().to_json();
    second.steps().import_profile(&Document::parse(&exported.to_string()).unwrap(), Options::default()).unwrap();
    assert_eq!(second.steps().export_profile(1, Options::default()).unwrap().to_json(), exported);
    assert_eq!(second.refresh("b int", json!({})).unwrap_err().code, Code::Refused);
    assert_eq!(second.lake.requests.borrow()[0].source, "/lake");
}
