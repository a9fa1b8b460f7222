//! What the report shows.

use std::collections::HashMap;

use schema_profile_core::diff::Severity;
use schema_profile_core::error::Result;
use schema_profile_core::exchange::AgentArgs;
use schema_profile_core::report::{Details, MAX_VERSIONS, Origin, Summary, VersionInfo};
use schema_profile_core::workflow::Catalog;

use super::{SqlCatalog, statements};
use crate::pg::spi::{self, Snapshot};

/// It needs no storage, so that an empty database can be told how to begin.
pub fn origin() -> Origin {
    spi::connect(|connection| {
        let plan = statements::plan(connection, pgrx::pg_sys::PG_CATALOG_NAMESPACE.into(), "report_origin", &[]);
        let rows = connection.execute(plan, &[], Snapshot::Fresh);
        let text = |column| rows.first().and_then(|row| row.text(column)).unwrap_or_default();
        Origin { database: text(0), made_at: text(1) }
    })
}

impl SqlCatalog<'_> {
    /// The list entries of one profile, or of all.
    pub fn summaries(&self, id: Option<i64>) -> Result<Vec<Summary>> {
        id.map(|id| self.header_row(id)).transpose()?;
        let mut latest = HashMap::new();
        if id.is_none() && self.can_read_side_tables() {
            for row in self.run("report_latest_changes", &[]).iter() {
                let severity = [Severity::Info, Severity::Alter, Severity::Breaking]
                    .into_iter()
                    .find(|known| Some(known.label()) == row.text(1).as_deref());
                let (worst, _) = latest.entry(row.get::<i64>(0)).or_insert((severity, row.text(2)));
                *worst = severity.max(*worst);
            }
        }
        let rows = self.run("report_headers", &[id.into()]);
        let summaries = rows.iter().filter_map(|row| {
            let (severity, changed_at) = latest.remove(&row.get(0)).unwrap_or_default();
            let source = AgentArgs::parse(&row.text(3).unwrap_or_default()).source.or(row.text(4)).unwrap_or_default();
            Some(Summary {
                id: row.get(0)?,
                name: row.text(1).unwrap_or_default(),
                kind: row.text(2).unwrap_or_default(),
                source,
                severity,
                changed_at,
            })
        });
        Ok(summaries.collect())
    }

    pub fn details(&self, id: i64) -> Result<Details> {
        let mut history = self.history_quietly(id)?;
        let newest = history.newest.number;
        let (mut versions, mut previous) = (Vec::new(), None);
        if self.can_read_side_tables() {
            let rows = self.run("report_versions", &[id.into(), (newest - MAX_VERSIONS).into()]);
            let recorded = rows.iter().filter_map(|row| {
                Some(VersionInfo {
                    number: row.get(0)?,
                    created_at: row.text(1),
                    author: row.text(2),
                    changes: self.recorded_changes(id, row.get(0)?),
                })
            });
            versions = recorded.filter(|version| version.number < newest || history.pending.is_none()).collect();
            versions.extend(history.pending.take().map(|changes| VersionInfo {
                number: newest,
                created_at: None,
                author: None,
                changes,
            }));
            previous = self.older_version(id, newest - 1)?.map(|version| history.profile(version));
        }
        Ok(Details { profile: history.newest_profile(), previous, versions, is_unfinished: history.is_unfinished })
    }
}
