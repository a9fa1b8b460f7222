//! `render_sync` and `mark_synced`: what a table elsewhere still needs, and the record of what it has had.

mod files;
mod options;
mod record;

use std::collections::HashSet;

use files::Comparison;
use options::TargetOptions;
pub use record::{FileState, TargetKey, TargetRecord, Targets};

use super::{History, Session, Workflow};
use crate::control::cancel_point;
use crate::dialect::{self, Dialect, Load};
use crate::error::{Code, Error, Result, Warned, excerpt};
use crate::model::Profile;
use crate::options::Options;
use crate::render::{self, KnownFile, LoadSource, Origin, RenderOptions, SyncStep, SyncSteps};

/// A profile and one of its targets, as the profile's newest run left them.
struct Night {
    history: History,
    run: Option<(i64, Option<i32>)>,
    record: Option<TargetRecord>,
    had: Vec<FileState>,
    present: Vec<FileState>,
    known: Vec<KnownFile>,
}

/// The options of a call cannot have a part in it, since the target supplies them.
fn key_of(id: i64, profile: &Profile, dialect: &Dialect, table: Option<&str>) -> Result<TargetKey> {
    let table = render::quoted_table(profile, dialect, table, &RenderOptions::default())?;
    Ok(TargetKey { profile_id: id, dialect: dialect.name, table })
}

fn is_lake_table(profile: &Profile) -> bool {
    matches!(profile.kind.as_str(), "DELTA" | "ICEBERG")
}

impl<C: Targets, S: Session> Workflow<'_, C, S> {
    /// The steps, and the run to mark once they are done.
    pub fn render_sync(
        &self,
        id: i64,
        dialect: &str,
        location: &str,
        table: Option<&str>,
        given: Options,
    ) -> Result<(Vec<SyncStep>, i64)> {
        let dialect = dialect::find(dialect)?;
        let Night { history, run, record, had, present, known } = self.night(id, dialect, table)?;
        let options = TargetOptions::read(given, record.as_ref(), dialect)?;
        render::ensure_usable(location)?;
        let Some((run, _)) = run.filter(|(_, version)| *version == Some(history.newest.number)) else {
            let message = format!("no run has measured profile \"{}\" as it is now", excerpt(history.name()));
            return Err(Error::new(Code::NotReady, message)
                .with_detail("A sync needs the files that go with the profile's columns.")
                .with_hint("Call refresh_profile or save_profile first, or use render_ddl and render_alter."));
        };
        let (profile, rendering) = (history.newest_profile(), &options.rendering);
        let quoted = render::quoted_table(&profile, dialect, table, rendering)?;
        let (mut steps, mut warnings) = (SyncSteps::new(dialect, quoted, rendering, options.reload), Vec::new());
        let mut heard = |told: Vec<Error>| warnings.extend(told);
        let comparison = Comparison::new(if options.reload { &[] } else { &had }, &present, is_lake_table(&profile));
        let has_files = !matches!(profile.kind.as_str(), "TABLE" | "QUERY" | "COLUMNS");
        let is_current = record.as_ref().is_some_and(|record| record.version.number == history.newest.number);

        if matches!(dialect.load, Load::Call(_)) && has_files {
            if options.reload || !is_current || !comparison.is_quiet() {
                steps.call(id, &options.passed_on);
            }
            return Ok((steps.finish(run), run));
        }
        self.ensure_unchanged(id, &comparison)?;
        match record {
            None => {
                let created = render::render_ddl(&profile, dialect, table, rendering)?;
                heard(created.warnings);
                steps.create(created.value);
                heard(Vec::from_iter((!has_files).then(|| no_files(&profile))));
            }
            Some(_) if is_current => {}
            Some(record) => {
                let start = history.profile(record.version);
                let altered =
                    render::render_alter(Origin::Version(&start), &profile, dialect, table, rendering, &options.alter)?;
                heard(altered.warnings);
                steps.alter(altered.value);
            }
        }
        if options.reload && has_files {
            steps.empty();
        }
        if !comparison.due.is_empty() {
            if !is_lake_table(&profile) {
                self.check_saved_files(id, history.name())?;
            }
            let due: HashSet<_> = comparison.due.iter().map(|file| &*file.path).collect();
            let files: Vec<_> = known.into_iter().filter(|file| due.contains(&*file.path)).collect();
            if files.len() != due.len() {
                let message = format!("the files of profile \"{}\" are not known", excerpt(history.name()));
                return Err(Error::new(Code::NotReady, message).with_hint("Call refresh_profile first."));
            }
            // A lake table leaves its dead files where they are.
            let dead = had.iter().filter(|_| is_lake_table(&profile));
            let others: Vec<_> =
                present.iter().chain(dead).map(|file| &*file.path).filter(|path| !due.contains(path)).collect();
            let recorded = self.catalog.recorded(id)?;
            let source = LoadSource {
                profile_id: id,
                location,
                saved_from: recorded.source.as_deref(),
                compression: recorded.compression.as_deref(),
                reading: &recorded.reading,
                files: &files,
                is_current: true,
                left_out: Some(&others),
            };
            let loaded = render::render_load(&profile, dialect, &source, table, rendering, &options.load)?;
            heard(loaded.warnings);
            steps.load(loaded.value);
        }
        let mut told = HashSet::new();
        warnings.retain(|warning| told.insert(warning.message.clone()));
        self.session.heed(Warned { value: (steps.finish(run), run), warnings }, options.strict)
    }

    /// It takes no lock, so it reads again if a run or a mark came in between.
    fn night(&self, id: i64, dialect: &Dialect, table: Option<&str>) -> Result<Night> {
        loop {
            cancel_point();
            let run = self.catalog.run_version(id, None);
            let history = self.full_history(id)?;
            let key = key_of(id, &history.newest_profile(), dialect, table)?;
            let record = self.catalog.target(&key)?;
            let had = self.catalog.target_files(&key);
            let present = run.map_or(Vec::new(), |(run, _)| self.catalog.files_of_run(id, run));
            let known = self.catalog.known_files(id)?;
            if run == self.catalog.run_version(id, None) && record == self.catalog.target(&key)? {
                return Ok(Night { history, run, record, had, present, known });
            }
        }
    }

    pub fn mark_synced(&self, id: i64, dialect: &str, run: i64, table: Option<&str>, given: Options) -> Result<()> {
        let dialect = dialect::find(dialect)?;
        self.catalog.lock(id)?;
        let history = self.full_history(id)?;
        let profile = history.newest_profile();
        let key = key_of(id, &profile, dialect, table)?;
        let earlier = self.catalog.target(&key)?;
        let options = TargetOptions::read(given, earlier.as_ref(), dialect)?;
        let logged = self.catalog.run_version(id, Some(run)).and_then(|(_, version)| version);
        let is_marked = earlier.as_ref().is_some_and(|earlier| earlier.run == run);
        if logged.is_none() && !is_marked {
            let message = format!("run {run} of profile \"{}\" does not exist", excerpt(history.name()));
            return Err(Error::new(Code::UndefinedObject, message).with_hint(
                "Pass the run that render_sync gave. The view v_sql_profile_run lists those that are kept.",
            ));
        }
        let record = match earlier {
            Some(earlier) if earlier.run > run => return Ok(()),
            Some(earlier) if is_marked && !options.reload && earlier.options == options.kept => return Ok(()),
            Some(earlier) if is_marked => TargetRecord { options: options.kept, ..earlier },
            earlier => {
                let version = self.catalog.version(&history, logged)?;
                let version = record::as_applied(version, earlier.as_ref(), options.alter.drop_columns);
                let bare = &profile.object_name;
                let finds_it = key_of(id, &profile, dialect, Some(bare)).is_ok_and(|other| other.table == key.table);
                let name = table.unwrap_or(if finds_it { bare } else { &key.table }).to_owned();
                TargetRecord { name: earlier.map_or(name, |it| it.name), run, version, options: options.kept }
            }
        };
        self.catalog.write_target(&key, &record);
        if logged.is_some() && (!is_marked || options.reload) {
            let keeps_gone = !options.reload && !is_lake_table(&profile);
            let takes_digests = !is_lake_table(&profile) && !matches!(dialect.load, Load::Call(_));
            self.record_files(&key, run, keeps_gone, takes_digests)?;
        }
        Ok(())
    }
}

fn no_files(profile: &Profile) -> Error {
    let message = format!("profile \"{}\" has no files, so the statements load no rows", excerpt(&profile.name));
    Error::new(Code::Unsupported, message).with_hint("Copy the rows yourself, or export them and profile the files.")
}
