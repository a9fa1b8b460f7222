//! `discover_sources`.

use pgrx::prelude::*;
use schema_profile_core::source::{DataSet, FileFormat, FileRequest};

use super::arguments;
use crate::pg::datum::{self, Jsonb, Text};
use crate::pg::report::boundary;
use crate::{settings, worker};

#[pg_extern(sql = false)]
#[expect(clippy::type_complexity, reason = "pgrx reads the columns from the type")]
fn discover_sources(
    root: Option<Text>,
    options: Option<Jsonb>,
) -> TableIterator<
    'static,
    (
        name!(name, Text),
        name!(source, Text),
        name!(format, Option<Text>),
        name!(files, i64),
        name!(bytes, i64),
        name!(note, Option<Text>),
    ),
> {
    let found = boundary(|| {
        let root = arguments::text(root, "root")?;
        arguments::options(options)?.finish()?;
        worker::discover(FileRequest::new(root, FileFormat::Auto, settings::host()))
    });
    let text = |text: String| Text(datum::escaped_if_needed(&text));
    TableIterator::new(found.into_iter().map(move |DataSet { name, source, format, files, bytes, note }| {
        (text(name), text(source), format.map(Text), files as i64, bytes as i64, note.map(text))
    }))
}
