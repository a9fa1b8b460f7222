//! The profile tables as the workflow's `Catalog`.

use schema_profile_core::diff::{Change, Step, Version};
use schema_profile_core::error::Result;
use schema_profile_core::exchange::{AgentArgs, Document, Heading};
use schema_profile_core::gate::{Arrivals, Baseline, Run};
use schema_profile_core::model::Column;
use schema_profile_core::render::KnownFile;
use schema_profile_core::stats::{CachedFiles, FileRecord, Measurement, Summary};
use schema_profile_core::workflow::{Catalog, History, Revision, Save, Storer, Target};

use super::SqlCatalog;
use crate::pg::spi::briefly;

// What may be large is read `briefly`, so that its rows are not held until the call ends.
impl Catalog for SqlCatalog<'_> {
    fn ensure_set_up(&self) -> Result<()> {
        self.check_format()
    }

    fn ensure_can_save(&self) -> Result<()> {
        self.check_writable()
    }

    fn lock(&self, id: i64) -> Result<()> {
        self.check_writable().and_then(|()| self.lock_target(Target::Id(id))).map(drop)
    }

    fn find(&self, name: &str) -> Result<i64> {
        self.find_or_suggest(name)
    }

    fn heading(&self, id: i64) -> Result<Heading> {
        self.read_heading(id)
    }

    fn history(&self, id: i64) -> Result<History> {
        briefly(|| self.history_with_warnings(id))
    }

    fn newest_version(&self, id: i64) -> Result<Version> {
        briefly(|| Ok(self.current(id)?.newest().version))
    }

    fn older_version(&self, id: i64, number: i32) -> Result<Option<Version>> {
        briefly(|| self.read_version(id, number))
    }

    fn recorded_changes(&self, id: i64, number: i32) -> Vec<Change> {
        self.read_changes(id, number)
    }

    fn revision(&self, target: Target) -> Option<Revision> {
        self.read_revision(target)
    }

    fn storer(&self, id: i64, recorded: &AgentArgs) -> Option<Storer> {
        self.read_storer(id, recorded)
    }

    fn summary(&self, id: i64) -> Option<Summary> {
        briefly(|| self.read_summary(id))
    }

    fn cached_files(&self, id: i64) -> CachedFiles {
        briefly(|| self.read_cached_files(id))
    }

    fn known_files(&self, id: i64) -> Result<Vec<KnownFile>> {
        briefly(|| self.read_known_files(id))
    }

    fn remeasured<'a>(&self, id: i64, files: &'a [FileRecord]) -> (Vec<&'a FileRecord>, bool) {
        self.find_remeasured(id, files)
    }

    fn arrivals(&self, id: i64, measurement: &Measurement) -> Arrivals {
        briefly(|| self.read_arrivals(id, measurement))
    }

    fn newest_file_time(&self, id: i64) -> Option<i64> {
        self.run("read_newest_file_time", &[id.into()]).value()
    }

    fn baseline(&self, id: i64) -> Option<Baseline> {
        briefly(|| self.read_baseline(id))
    }

    fn log_empty_run(&self, id: i64, files: &[FileRecord], run: &Run) {
        self.write_files(id, files, &run.first_runs(self.write_run(id, run, &[])));
        self.write_summary(id, None);
    }

    fn save(
        &self,
        save: &Save,
        fold_in: impl FnOnce(&Version) -> Result<(Vec<Column>, Step, Run)>,
    ) -> Result<Option<i64>> {
        self.write_save(save, fold_in)
    }

    fn import(
        &self,
        name: &str,
        document: &Document,
        fold_in: impl FnOnce(&Version) -> Result<(Vec<Column>, Step)>,
    ) -> Result<i64> {
        self.write_import(name, document, fold_in)
    }
}
