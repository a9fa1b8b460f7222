//! What the workflow asks of the place where profiles are kept.

use crate::diff::{Change, Step, Version};
use crate::error::{Code, Error, Result};
use crate::exchange::{AgentArgs, Document, Heading};
use crate::gate::{Arrivals, Baseline, Run};
use crate::model::{Column, Profile};
use crate::render::KnownFile;
use crate::source::Rights;
use crate::stats::{CachedFiles, FileRecord, Measurement, Summary};

pub trait Catalog {
    /// For whatever cannot do without history.
    fn ensure_set_up(&self) -> Result<()>;

    /// Spares a long measurement that could not be stored.
    fn ensure_can_save(&self) -> Result<()>;

    /// Keeps every other writer from the profile until the transaction ends.
    fn lock(&self, id: i64) -> Result<()>;

    /// The newest profile of a name.
    fn find(&self, name: &str) -> Result<i64>;

    fn heading(&self, id: i64) -> Result<Heading>;

    /// Warns where the profile is not all that it seems.
    fn history(&self, id: i64) -> Result<History>;

    /// The version that a save would follow.
    fn newest_version(&self, id: i64) -> Result<Version>;

    fn older_version(&self, id: i64, number: i32) -> Result<Option<Version>>;

    /// The changes that led to a version.
    fn recorded_changes(&self, id: i64, number: i32) -> Vec<Change>;

    fn revision(&self, target: Target) -> Option<Revision>;

    /// Whose rights, beside the caller's, limit the reading of a `recorded` source.
    fn storer(&self, id: i64, recorded: &AgentArgs) -> Option<Storer>;

    fn summary(&self, id: i64) -> Option<Summary>;

    fn cached_files(&self, id: i64) -> CachedFiles;

    /// In path order.
    fn known_files(&self, id: i64) -> Result<Vec<KnownFile>>;

    /// Those of `files` that the last save read in the same state under another release, and whether it read no other.
    fn remeasured<'a>(&self, id: i64, files: &'a [FileRecord]) -> (Vec<&'a FileRecord>, bool);

    /// How the measured files differ from those of the last run.
    fn arrivals(&self, id: i64, measurement: &Measurement) -> Arrivals;

    /// Among the last run's files, in nanoseconds since 1970.
    fn newest_file_time(&self, id: i64) -> Option<i64>;

    fn baseline(&self, id: i64) -> Option<Baseline>;

    /// Under the profile's lock, logs a run that found no columns. `files` replace those of the last run.
    fn log_empty_run(&self, id: i64, files: &[FileRecord], run: &Run);

    /// Under the profile's lock, `fold_in` makes the new columns, their step and the run from the newest version. `None`
    /// if another writer came first, whose work may be newer than this measurement. The lock is then kept.
    fn save(
        &self,
        save: &Save,
        fold_in: impl FnOnce(&Version) -> Result<(Vec<Column>, Step, Run)>,
    ) -> Result<Option<i64>>;

    /// What the document's heading leaves out stays as it is.
    fn import(
        &self,
        name: &str,
        document: &Document,
        fold_in: impl FnOnce(&Version) -> Result<(Vec<Column>, Step)>,
    ) -> Result<i64>;

    /// The source, format and options of the profile's last save.
    fn recorded(&self, id: i64) -> Result<AgentArgs> {
        Ok(AgentArgs::parse(&self.heading(id)?.agent_args.unwrap_or_default()))
    }

    /// `None` asks for the newest.
    fn version(&self, history: &History, number: Option<i32>) -> Result<Version> {
        let Some(number) = number.filter(|number| *number != history.newest.number) else {
            return Ok(history.newest.clone());
        };
        self.older_version(history.id, number)?.ok_or_else(|| {
            Error::new(
                Code::UndefinedObject,
                format!("version {number} of profile \"{}\" does not exist", history.name()),
            )
            .with_detail(format!("The newest version is {}.", history.newest.number))
            .with_hint("The view v_sql_profile_version lists the versions that are kept.")
        })
    }
}

/// The newest version of a profile, from which the older ones are reached.
pub struct History {
    pub id: i64,
    pub newest: Version,
    /// The profile without columns.
    blank: Profile,
    /// The changes of a newest version that no call has recorded yet.
    pub pending: Option<Vec<Change>>,
    pub is_unfinished: bool,
}

impl History {
    pub fn new(id: i64, heading: Heading, newest: Version) -> Self {
        let name = heading.profile_name.unwrap_or_default();
        let object_name = heading.object_name.filter(|object| !object.is_empty());
        let blank = Profile {
            object_name: object_name.unwrap_or_else(|| object_name_of(&name).to_owned()),
            kind: heading.profile_type.unwrap_or_default(),
            name,
            ..Profile::default()
        };
        Self { id, newest, blank, pending: None, is_unfinished: false }
    }

    pub fn name(&self) -> &str {
        &self.blank.name
    }

    pub fn profile(&self, version: Version) -> Profile {
        Profile { columns: version.columns, bounds: version.bounds, departed: version.departed, ..self.blank.clone() }
    }

    pub fn newest_profile(&self) -> Profile {
        self.profile(self.newest.clone())
    }
}

#[derive(Clone, Copy)]
pub enum Target<'a> {
    Name(&'a str),
    Id(i64),
}

/// One state of a profile's header. Every save, import and run of ELTMaestro makes a new one.
#[derive(PartialEq, Eq)]
pub struct Revision {
    pub id: i64,
    pub mark: String,
}

/// The reason to give for a refusal, and what the other role that stored a source may read today.
pub type Storer = (String, Rights);

pub struct Save<'a> {
    pub target: Target<'a>,
    /// The profile as it was before measuring began.
    pub seen: Option<Revision>,
    /// The caller chose the source or the way to read it, and so answers for them.
    pub is_callers_source: bool,
    pub kind: String,
    pub object_name: String,
    pub object_path: String,
    pub agent_args: String,
    pub files: &'a [FileRecord],
    pub summary: Option<&'a Summary>,
    /// The listing has not changed, and `files` is empty.
    pub keeps_stored_files: bool,
}

/// A profile's name is `connection.schema.table`, or an end of that.
pub fn object_name_of(profile_name: &str) -> &str {
    profile_name.rsplit_once('.').map_or(profile_name, |(_, name)| name)
}

pub fn object_path_of(profile_name: &str) -> &str {
    profile_name.split_once('.').map_or(profile_name, |(_, path)| path)
}
