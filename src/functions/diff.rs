//! The `diff_*` functions.

use pgrx::pg_sys::{FunctionCallInfo, Oid};
use pgrx::prelude::*;
use schema_profile_core::dialect;
use schema_profile_core::diff::{Change, diff};
use schema_profile_core::error::Result;
use schema_profile_core::render::{RenderOptions, shortfall};

use super::arguments::{self, required};
use crate::measuring::Request;
use crate::pg::datum::{self, Jsonb, Text};
use crate::pg::relation;
use crate::pg::report::{boundary, heed};
use crate::remembering::{self, Earlier};
use crate::store::{self, History, Standing, Store};

macro_rules! gives_changes {
    ($(fn $name:ident($($argument:ident: $type:ty),* $(,)?) $body:block)*) => {$(
        #[pg_extern(sql = false)]
        fn $name($($argument: $type),*) -> TableIterator<'static, (
            name!(column_name, Text),
            name!(change, &'static str),
            name!(old_value, Option<Text>),
            name!(new_value, Option<Text>),
            name!(severity, &'static str),
            name!(first_file, Option<Text>),
        )> {
            let text = |text: String| Text(datum::escaped_if_needed(&text));
            TableIterator::new(boundary(|| $body).into_iter().map(move |change: Change| {
                let Change { column_name, kind, old_value, new_value, first_file } = change;
                (text(column_name), kind.label(), old_value.map(text), new_value.map(text), kind.severity().label(), first_file.map(text))
            }))
        }
    )*};
}

fn only_renames(options: Option<Jsonb>) -> Result<Vec<(String, String)>> {
    let mut options = arguments::options(options)?;
    let renames = options.pairs("renames")?;
    options.finish().map(|()| renames)
}

fn history(store: &Store, id: Option<i64>, name: &str) -> Result<History> {
    let id = required(id, name)?;
    store.ensure_set_up()?;
    store.history(id)
}

fn between_versions(
    store: &Store,
    history: History,
    from: Option<i32>,
    to: Option<i32>,
    renames: &[(String, String)],
) -> Result<Vec<Change>> {
    let new = store.version(&history, to)?;
    if from.is_none() && new.number <= 1 {
        return Ok(Vec::new());
    }
    let old = from.map(|number| store.version(&history, Some(number))).transpose()?;
    // A step's recorded changes know their files, and outlive the version before them.
    if renames.is_empty() && from.is_none_or(|from| from == new.number - 1) {
        let pending = history.pending.filter(|_| new.number == history.newest.number);
        return Ok(pending.unwrap_or_else(|| store.recorded_changes(history.id, new.number)));
    }
    let old = old.map_or_else(|| store.version(&history, Some(new.number - 1)), Ok)?;
    diff(&old.columns, &new.columns, &old.departed, renames)
}

gives_changes! {
    fn diff_versions(call: FunctionCallInfo, profile_id: Option<i64>, from_version: Option<i32>, to_version: Option<i32>, options: Option<Jsonb>) {
        let renames = only_renames(options)?;
        store::open(call, |store| between_versions(store, history(store, profile_id, "profile_id")?, from_version, to_version, &renames))
    }

    fn diff_profiles(call: FunctionCallInfo, old_id: Option<i64>, new_id: Option<i64>, options: Option<Jsonb>) {
        let renames = only_renames(options)?;
        let (old, new) = store::open(call, |store| Ok((history(store, old_id, "old_id")?, history(store, new_id, "new_id")?)))?;
        diff(&old.newest.columns, &new.newest.columns, &[], &renames)
    }

    fn diff_source(call: FunctionCallInfo, profile_id: Option<i64>, source: Option<Text>, format: Option<Text>, options: Option<Jsonb>) {
        let mut options = arguments::options(options)?;
        let request = Request::read(arguments::text(source, "source")?, &arguments::format(format)?, &mut options)?;
        let (renames, reset) = (options.pairs("renames")?, options.flag("reset", false)?);
        let rescan = options.flag("rescan", false)?;
        options.finish()?;
        let History { id, newest: before, .. } = store::open(call, |store| history(store, profile_id, "profile_id"))?;
        let earlier = Some(store::open(call, |store| Earlier::new(store, id, &request, reset, rescan))?);
        let measurement = heed(remembering::measure(call, &request, earlier)?, request.strict)?;
        let (columns, step) = store::open(call, |store| remembering::fold_in(store, &before, &request, &measurement, earlier))?;
        if renames.is_empty() { Ok(step.changes) } else { diff(&before.columns, &columns, &before.departed, &renames) }
    }

    fn diff_files(source: Option<Text>, format: Option<Text>, options: Option<Jsonb>) {
        let mut options = arguments::options(options)?;
        let request = Request::read(arguments::text(source, "source")?, &arguments::format(format)?, &mut options)?;
        options.finish()?;
        request.diff_files()
    }

    fn diff_table(call: FunctionCallInfo, profile_id: Option<i64>, target: Option<Oid>, options: Option<Jsonb>) {
        let mut options = arguments::options(options)?;
        let renames = options.pairs("renames")?;
        let rendering = RenderOptions { partitions: Some(options.flag("partitions", true)?), ..RenderOptions::default() };
        options.finish()?;
        let attributes = relation::attributes(required(target, "target")?)?;
        let history = store::open(call, |store| history(store, profile_id, "profile_id"))?;
        let must_be_given: Vec<_> = attributes.iter().map(|attribute| attribute.not_null && !attribute.has_default).collect();
        let profile = history.profile(history.newest.clone());
        shortfall(&relation::as_profile(&attributes), &must_be_given, &profile, dialect::find("postgresql")?, &rendering, &renames)
    }

    fn pending_changes(call: FunctionCallInfo, profile_id: i64) {
        let current = store::open_for_query(call, |store| store.current(profile_id))?;
        Ok(if current.standing() == Standing::Pending { current.newest().changes } else { Vec::new() })
    }
}
