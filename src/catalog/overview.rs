//! What the report shows.

use std::collections::HashMap;
use std::ffi::CStr;

use pgrx::pg_sys;
use schema_profile_core::diff::{Change, Kind, Severity};
use schema_profile_core::error::{Error, Result};
use schema_profile_core::exchange::AgentArgs;
use schema_profile_core::model::calendar::format_instant;
use schema_profile_core::report::{
    AlertInfo, Details, FailedTask, MAX_VERSIONS, Moment, Origin, Rejects, RunInfo, Sight, Summary, TargetInfo,
    VersionInfo,
};
use schema_profile_core::workflow::Catalog;

use super::targets::target_record;
use super::{SqlCatalog, statements};
use crate::pg::spi::{self, Row, Snapshot};
use crate::pg::syscache;

/// Those that the report reads beside the profiles.
const SIDE_TABLES: [&CStr; 10] = [
    c"t_sql_profile_state",
    c"t_sql_profile_version",
    c"t_sql_profile_change",
    c"t_sql_profile_file",
    c"t_sql_profile_run",
    c"t_sql_profile_alert",
    c"t_sql_profile_reject",
    c"t_sql_profile_target",
    c"t_sql_profile_target_file",
    c"t_sql_profile_task",
];

/// The start of the report's period, in microseconds.
#[derive(Clone, Copy)]
pub enum Since {
    Ago(i64),
    At(i64),
}

/// It needs no storage, so that an empty database can be told how to begin.
pub fn origin(since: Since, sight: Sight) -> Result<Origin> {
    spi::connect(|connection| {
        let ask = |instant: Option<&str>| {
            let arguments = [instant.into()];
            let plan = statements::plan(connection, pg_sys::PG_CATALOG_NAMESPACE.into(), "report_origin", &arguments);
            let rows = connection.execute(plan, &arguments, Snapshot::Fresh);
            rows.first().and_then(|row| row.text(0).zip(moment(&row, 1))).unwrap_or_default()
        };
        let (database, now) = ask(None);
        let micros = match since {
            Since::Ago(micros) => now.micros.saturating_sub(micros),
            Since::At(micros) => micros,
        };
        let since = Moment { micros, ..ask(Some(&format_instant(micros))).1 };
        if micros > now.micros {
            return Err(Error::invalid(format!("option \"since\" is in the future: {}", since.text))
                .with_hint("Give an earlier time, or an interval such as \"7 days\"."));
        }
        Ok(Origin { database, now, since, role: (!syscache::is_superuser()).then(syscache::current_user), sight })
    })
}

/// A time takes two columns: its seconds since 1970, and its text.
fn moment(row: &Row, column: usize) -> Option<Moment> {
    Some(Moment { micros: (row.get::<f64>(column)? * 1e6).round() as i64, text: row.text(column + 1)? })
}

fn count(row: &Row, column: usize) -> u64 {
    row.get::<i64>(column).unwrap_or(0).max(0) as u64
}

impl SqlCatalog<'_> {
    pub fn sight(&self) -> Sight {
        let mut tables = SIDE_TABLES.iter().filter_map(|name| syscache::relation(self.schema, name));
        match tables.find(|table| !syscache::may(*table, pg_sys::ACL_SELECT)) {
            Some(table) => {
                let owner = self.run("report_owner", &[table.into()]).first().and_then(|row| row.text(0));
                Sight::Hidden { owner: owner.unwrap_or_default() }
            }
            None if self.state.is_none() => Sight::NotKept,
            None if !self.has_format_2() => Sight::OnlyVersions,
            None => Sight::Everything,
        }
    }

    /// The list entries of one profile, or of all.
    pub fn summaries(&self, id: Option<i64>) -> Result<Vec<Summary>> {
        id.map(|id| self.header_row(id)).transpose()?;
        let mut tasks = if self.sight() == Sight::Everything { self.failed_tasks() } else { HashMap::new() };
        let rows = self.run("report_headers", &[id.into()]);
        let summaries = rows.iter().filter_map(|row| {
            let id = row.get(0)?;
            Some(Summary {
                id,
                name: row.text(1).unwrap_or_default(),
                kind: row.text(2).unwrap_or_default(),
                source: AgentArgs::parse(&row.text(3).unwrap_or_default()).source.or(row.text(4)).unwrap_or_default(),
                failed_tasks: tasks.remove(&id).unwrap_or_default(),
            })
        });
        Ok(summaries.collect())
    }

    fn failed_tasks(&self) -> HashMap<i64, Vec<FailedTask>> {
        let task = |row: Row| {
            let task = FailedTask { id: row.get(1)?, kind: row.text(2)?, sqlstate: row.text(3)?, at: moment(&row, 4) };
            Some((row.text(0)?.trim().parse().ok()?, task))
        };
        let mut tasks = HashMap::<_, Vec<_>>::new();
        for (profile_id, task) in self.run("report_failed_tasks", &[]).iter().filter_map(task) {
            tasks.entry(profile_id).or_default().push(task);
        }
        tasks
    }

    pub fn details(&self, id: i64, origin: &Origin) -> Result<Details> {
        let mut history = self.history_quietly(id)?;
        let mut details =
            Details { profile: history.newest_profile(), is_unfinished: history.is_unfinished, ..Details::default() };
        if !matches!(origin.sight, Sight::Everything | Sight::OnlyVersions) {
            return Ok(details);
        }
        let (newest, since) = (history.newest.number, format_instant(origin.since.micros));
        let (mut versions, start) = self.versions_shown(id, newest, &since);
        if let Some(changes) = history.pending.take() {
            let at = self.run("report_opened", &[id.into()]).first().and_then(|row| moment(&row, 0));
            versions.retain(|version| version.number < newest);
            versions.push(VersionInfo { number: newest, at, author: None, changes });
            details.is_pending = true;
        }
        let has_changed =
            versions.last().is_some_and(|it| it.at.as_ref().is_none_or(|at| at.micros >= origin.since.micros));
        if let Some(start) = start.filter(|start| *start < newest && has_changed) {
            details.start = self.older_version(id, start)?.map(|version| (start, history.profile(version)));
        }
        details.versions = versions;
        if origin.sight == Sight::Everything {
            self.add_runs(id, &since, &mut details);
            details.targets = self.targets_shown(id)?;
        }
        Ok(details)
    }

    /// Also the version that the period began with, or else the oldest.
    fn versions_shown(&self, id: i64, newest: i32, since: &str) -> (Vec<VersionInfo>, Option<i32>) {
        let rows = self.run("report_versions", &[id.into(), (newest - MAX_VERSIONS).into(), since.into()]);
        let mut versions = Vec::<VersionInfo>::new();
        for row in rows.iter() {
            let number = row.get(0).unwrap_or_default();
            if versions.last().is_none_or(|last| last.number != number) {
                versions.push(VersionInfo { number, at: moment(&row, 1), author: row.text(3), changes: Vec::new() });
            }
            let kind = row.text(5).and_then(|label| Kind::from_label(&label));
            if let (Some(version), Some(name), Some(kind)) = (versions.last_mut(), row.text(4), kind) {
                version
                    .changes
                    .push(Change { first_file: row.text(8), ..Change::new(&name, kind, row.text(6), row.text(7)) });
            }
        }
        (versions, self.run("report_start", &[id.into(), since.into()]).value())
    }

    fn add_runs(&self, id: i64, since: &str, details: &mut Details) {
        let run = |row: Row| {
            let (values, nulls) = (count(&row, 5), count(&row, 6));
            Some(RunInfo {
                number: row.get(0)?,
                at: moment(&row, 1)?,
                files: count(&row, 3),
                rows: count(&row, 4),
                null_share: (values > 0).then(|| nulls as f64 / values as f64),
                error: row.text(7),
            })
        };
        let alert = |row: Row| {
            let is_breaking = row.text(4)? == Severity::Breaking.label();
            Some(AlertInfo { at: moment(&row, 0), column_name: row.text(2), detail: row.text(3)?, is_breaking })
        };
        let rejects = |row: Row| {
            Some(Rejects {
                table: row.text(0)?,
                column_name: row.text(1),
                rows: count(&row, 2),
                last_at: moment(&row, 3),
            })
        };
        let arguments = || [id.into(), since.into()];
        let runs = self.run("report_runs", &[id.into(), since.into(), MAX_VERSIONS.into()]);
        details.runs = runs.iter().filter_map(run).collect();
        details.alerts = self.run("report_alerts", &arguments()).iter().filter_map(alert).collect();
        details.rejects = self.run("report_rejects", &arguments()).iter().filter_map(rejects).collect();
    }

    fn targets_shown(&self, id: i64) -> Result<Vec<TargetInfo>> {
        let target = |row: Row| {
            Ok(TargetInfo {
                record: target_record(&row, id)?,
                dialect: row.text(5).unwrap_or_default(),
                versions_behind: count(&row, 6),
                files_behind: count(&row, 7),
                synced_at: moment(&row, 8).unwrap_or_default(),
            })
        };
        self.run("report_targets", &[id.into()]).iter().map(target).collect()
    }
}
