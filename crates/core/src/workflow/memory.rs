//! A catalog that lasts as long as its process, for the command and for tests. It has one writer and no roles.

mod kept;

use std::cell::{Cell, RefCell};

pub use kept::KeptProfile;

use super::{Catalog, History, Revision, Save, Storer, Target};
use crate::diff::{Change, Severity, Step, Version};
use crate::error::{Code, Error, Result, excerpt};
use crate::exchange::{AgentArgs, Document, Heading};
use crate::gate::{Alert, Arrivals, Baseline, Run, SeenFile};
use crate::model::Column;
use crate::render::KnownFile;
use crate::report::{self, AlertInfo, Details, Origin, ReportOptions, VersionInfo};
use crate::stats::{CachedFiles, FileRecord, Measurement, Summary};

#[derive(Default)]
pub struct MemoryCatalog {
    /// A profile's id is its position, from 1.
    profiles: RefCell<Vec<Stored>>,
}

#[derive(Default)]
struct Stored {
    heading: Heading,
    /// Oldest first.
    steps: Vec<Step>,
    files: Vec<FileRecord>,
    summary: Option<Summary>,
    baseline: Option<Baseline>,
    /// Of the last run.
    alerts: Vec<Alert>,
}

impl MemoryCatalog {
    /// `render_report`, of every profile. Versions have no times or authors here.
    pub fn render_report(&self, origin: &Origin, options: &ReportOptions) -> Result<String> {
        let summary = |(id, stored): (i64, &Stored)| {
            let Heading { profile_name, profile_type, agent_args, object_path, .. } = stored.heading.clone();
            report::Summary {
                id,
                name: profile_name.unwrap_or_default(),
                kind: profile_type.unwrap_or_default(),
                source: AgentArgs::parse(&agent_args.unwrap_or_default()).source.or(object_path).unwrap_or_default(),
                failed_tasks: Vec::new(),
            }
        };
        let summaries: Vec<_> = (1..).zip(self.profiles.borrow().iter()).map(summary).collect();
        let is_single = summaries.len() == 1;
        report::render_report(origin, summaries, is_single, options, |id| self.details(id))
    }

    /// Those of the last run.
    pub fn alerts(&self, id: i64) -> Result<Vec<Alert>> {
        self.read(id, |stored| stored.alerts.clone())
    }

    fn details(&self, id: i64) -> Result<Details> {
        let history = self.history(id)?;
        let newest = history.newest.number;
        let version = |number| VersionInfo { number, changes: self.recorded_changes(id, number), ..Default::default() };
        let alert = |alert: Alert| AlertInfo {
            at: None,
            is_breaking: alert.kind.severity() == Severity::Breaking,
            column_name: alert.column_name,
            detail: alert.detail,
        };
        let first = if newest > 1 { self.older_version(id, 1)? } else { None };
        Ok(Details {
            profile: history.newest_profile(),
            start: first.map(|version| (version.number, history.profile(version))),
            versions: (1..=newest).map(version).collect(),
            alerts: self.alerts(id)?.into_iter().map(alert).collect(),
            ..Details::default()
        })
    }

    fn read<T>(&self, id: i64, take: impl FnOnce(&Stored) -> T) -> Result<T> {
        let missing = || Error::new(Code::UndefinedObject, format!("profile {id} does not exist"));
        self.profiles.borrow().get((id as usize).wrapping_sub(1)).map(take).ok_or_else(missing)
    }

    /// Stores nothing unless `fold_in` succeeds.
    fn write(
        &self,
        target: Target,
        fold_in: impl FnOnce(&Version) -> Result<(Vec<Column>, Step)>,
        update: impl FnOnce(&mut Stored),
    ) -> Result<i64> {
        let id = self.revision(target).map(|revision| revision.id);
        let (columns, mut step) = fold_in(&id.map(|id| self.newest_version(id)).transpose()?.unwrap_or_default())?;
        step.version.columns = columns;
        let mut profiles = self.profiles.borrow_mut();
        if let (None, Target::Name(name)) = (id, target) {
            profiles.push(Stored { heading: Heading::of_name(name), ..Stored::default() });
        }
        let id = id.unwrap_or(profiles.len() as i64);
        let stored = &mut profiles[id as usize - 1];
        match stored.steps.last_mut().filter(|last| last.version.number == step.version.number) {
            Some(last) => last.version = step.version,
            None => stored.steps.push(step),
        }
        update(stored);
        Ok(id)
    }
}

impl Catalog for MemoryCatalog {
    fn ensure_set_up(&self) -> Result<()> {
        Ok(())
    }

    fn ensure_can_save(&self) -> Result<()> {
        Ok(())
    }

    fn lock(&self, id: i64) -> Result<()> {
        self.read(id, |_| ())
    }

    fn find(&self, name: &str) -> Result<i64> {
        let has_name = |stored: &Stored| stored.heading.profile_name.as_deref() == Some(name);
        let missing = || Error::new(Code::UndefinedObject, format!("profile \"{}\" does not exist", excerpt(name)));
        self.profiles.borrow().iter().position(has_name).map(|index| index as i64 + 1).ok_or_else(missing)
    }

    fn heading(&self, id: i64) -> Result<Heading> {
        self.read(id, |stored| stored.heading.clone())
    }

    fn history(&self, id: i64) -> Result<History> {
        Ok(History::new(id, self.heading(id)?, self.newest_version(id)?))
    }

    fn newest_version(&self, id: i64) -> Result<Version> {
        self.read(id, |stored| stored.steps.last().map(|step| step.version.clone()).unwrap_or_default())
    }

    fn older_version(&self, id: i64, number: i32) -> Result<Option<Version>> {
        self.read(id, |stored| stored.steps.iter().map(|step| &step.version).find(|old| old.number == number).cloned())
    }

    fn recorded_changes(&self, id: i64, number: i32) -> Vec<Change> {
        let changes =
            |stored: &Stored| Some(stored.steps.iter().find(|step| step.version.number == number)?.changes.clone());
        self.read(id, changes).ok().flatten().unwrap_or_default()
    }

    fn revision(&self, target: Target) -> Option<Revision> {
        let id = match target {
            Target::Id(id) => self.read(id, |_| id),
            Target::Name(name) => self.find(name),
        };
        Some(Revision { id: id.ok()?, mark: String::new() })
    }

    fn storer(&self, _: i64, _: &AgentArgs) -> Option<Storer> {
        None
    }

    fn summary(&self, id: i64) -> Option<Summary> {
        self.read(id, |stored| stored.summary.clone()).ok()?
    }

    fn cached_files(&self, id: i64) -> CachedFiles {
        let cached = |record: &FileRecord| record.is_settled.then(|| (record.cache_key, record.cached()));
        self.read(id, |stored| stored.files.iter().filter_map(cached).collect()).unwrap_or_default()
    }

    fn known_files(&self, id: i64) -> Result<Vec<KnownFile>> {
        let known = |record: &FileRecord| KnownFile {
            path: record.file.relative_path().to_owned(),
            layout: record.layout.clone(),
        };
        self.read(id, |stored| stored.files.iter().map(known).collect())
    }

    fn remeasured<'a>(&self, _: i64, _: &'a [FileRecord]) -> (Vec<&'a FileRecord>, bool) {
        (Vec::new(), false)
    }

    /// Runs have no numbers here.
    fn arrivals(&self, id: i64, measurement: &Measurement) -> Arrivals {
        let seen = |record: &FileRecord| SeenFile {
            path: record.file.relative_path().to_owned(),
            size: record.file.size,
            modified_ns: record.modified_ns(),
            etag: record.file.etag.clone(),
            rows: record.rows,
            run: 0,
        };
        let seen: Vec<_> = self.read(id, |stored| stored.files.iter().map(seen).collect()).unwrap_or_default();
        Arrivals::new(seen.into_iter(), measurement, str::to_owned)
    }

    fn newest_file_time(&self, id: i64) -> Option<i64> {
        self.read(id, |stored| stored.files.iter().map(FileRecord::modified_ns).filter(|time| *time != 0).max()).ok()?
    }

    fn baseline(&self, id: i64) -> Option<Baseline> {
        self.read(id, |stored| stored.baseline.clone()).ok()?
    }

    fn log_empty_run(&self, id: i64, files: &[FileRecord], run: &Run) {
        let stored = &mut self.profiles.borrow_mut()[id as usize - 1];
        (stored.files, stored.summary) = (files.to_vec(), None);
        stored.baseline = run.baseline.clone().or(stored.baseline.take());
    }

    fn save(
        &self,
        save: &Save,
        fold_in: impl FnOnce(&Version) -> Result<(Vec<Column>, Step, Run)>,
    ) -> Result<Option<i64>> {
        let judged = Cell::new((None, Vec::new()));
        let fold_in = |before: &Version| {
            let (columns, step, run) = fold_in(before)?;
            judged.set((run.baseline, run.alerts));
            Ok((columns, step))
        };
        let update = |stored: &mut Stored| {
            let [profile_type, object_path, object_name, agent_args] =
                [&save.kind, &save.object_path, &save.object_name, &save.agent_args].map(|text| Some(text.clone()));
            stored.heading = Heading { profile_type, object_path, object_name, agent_args, ..stored.heading.clone() };
            let (baseline, alerts) = judged.take();
            (stored.baseline, stored.alerts) = (baseline.or(stored.baseline.take()), alerts);
            if !save.keeps_stored_files {
                (stored.files, stored.summary) = (save.files.to_vec(), save.summary.cloned());
            }
        };
        self.write(save.target, fold_in, update).map(Some)
    }

    fn import(
        &self,
        name: &str,
        document: &Document,
        fold_in: impl FnOnce(&Version) -> Result<(Vec<Column>, Step)>,
    ) -> Result<i64> {
        self.write(Target::Name(name), fold_in, |stored| {
            stored.heading = document.heading.over(std::mem::take(&mut stored.heading));
            (stored.files, stored.summary) = (Vec::new(), None);
        })
    }
}
