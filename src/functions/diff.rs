//! The `diff_*` functions.

use pgrx::pg_sys::{FunctionCallInfo, Oid};
use pgrx::prelude::*;
use schema_profile_core::dialect;
use schema_profile_core::diff::Change;
use schema_profile_core::render::{self, RenderOptions};

use super::arguments::{self, required, text};
use crate::catalog::{self, Standing};
use crate::pg::datum::{self, Jsonb, Text};
use crate::pg::relation;
use crate::pg::report::boundary;
use crate::session::{Backend, workflow};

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

gives_changes! {
    fn diff_versions(call: FunctionCallInfo, profile_id: Option<i64>, from_version: Option<i32>, to_version: Option<i32>, options: Option<Jsonb>) {
        let (id, options) = (required(profile_id, "profile_id")?, arguments::options(options)?);
        workflow(call, |steps| steps.diff_versions(id, from_version, to_version, options))
    }

    fn diff_profiles(call: FunctionCallInfo, old_id: Option<i64>, new_id: Option<i64>, options: Option<Jsonb>) {
        let (old, new, options) = (required(old_id, "old_id")?, required(new_id, "new_id")?, arguments::options(options)?);
        workflow(call, |steps| steps.diff_profiles(old, new, options))
    }

    fn diff_source(call: FunctionCallInfo, profile_id: Option<i64>, source: Option<Text>, format: Option<Text>, options: Option<Jsonb>) {
        let (id, source) = (required(profile_id, "profile_id")?, text(source, "source")?);
        let (format, options) = (arguments::format(format)?, arguments::options(options)?);
        workflow(call, |steps| steps.diff_source(id, source, &format, options))
    }

    fn diff_files(source: Option<Text>, format: Option<Text>, options: Option<Jsonb>) {
        let (source, format) = (text(source, "source")?, arguments::format(format)?);
        schema_profile_core::workflow::diff_files(&Backend, source, &format, arguments::options(options)?)
    }

    fn diff_table(call: FunctionCallInfo, profile_id: Option<i64>, target: Option<Oid>, options: Option<Jsonb>) {
        let mut options = arguments::options(options)?;
        let renames = options.pairs("renames")?;
        let rendering = RenderOptions { partitions: Some(options.flag("partitions", true)?), ..RenderOptions::default() };
        options.finish()?;
        let attributes = relation::attributes(required(target, "target")?)?;
        let profile = workflow(call, |steps| steps.full_history(required(profile_id, "profile_id")?))?.newest_profile();
        let must_be_given: Vec<_> = attributes.iter().map(|attribute| attribute.not_null && !attribute.has_default).collect();
        render::diff_table(&relation::as_profile(&attributes), &must_be_given, &profile, dialect::find("postgresql")?, &rendering, &renames)
    }

    fn pending_changes(call: FunctionCallInfo, profile_id: i64) {
        let current = catalog::open_for_query(call, |catalog| catalog.current(profile_id))?;
        Ok(if current.standing() == Standing::Pending { current.newest().changes } else { Vec::new() })
    }
}
