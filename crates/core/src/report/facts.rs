//! What a catalog tells the report.

use crate::diff::Change;
use crate::model::Profile;
use crate::workflow::TargetRecord;

#[derive(Clone, Default)]
pub struct Moment {
    /// Since 1970.
    pub micros: i64,
    /// With its zone.
    pub text: String,
}

/// How much of the profiles' past the page can know.
#[derive(Clone, PartialEq, Eq)]
pub enum Sight {
    Everything,
    /// The role may not read what lies beside the profiles. Their owner can change that.
    Hidden {
        owner: String,
    },
    /// The storage is not set up, so no history is kept.
    NotKept,
    /// The storage has the first format, which keeps versions and no runs.
    OnlyVersions,
    /// The command has no catalog. It knows only the versions that it was given, and no times.
    OnlyInputs,
}

/// Where, when and by whom the page was made.
pub struct Origin {
    pub database: String,
    pub now: Moment,
    /// The start of the period.
    pub since: Moment,
    /// `None` where no right limits what is seen.
    pub role: Option<String>,
    pub sight: Sight,
}

impl Origin {
    /// What has no time has not been recorded yet, and so is the newest there is.
    pub(super) fn is_recent(&self, at: Option<&Moment>) -> bool {
        at.is_none_or(|at| at.micros >= self.since.micros)
    }

    pub(super) fn has_catalog(&self) -> bool {
        self.sight != Sight::OnlyInputs
    }

    pub(super) fn is_hidden(&self) -> bool {
        matches!(self.sight, Sight::Hidden { .. })
    }

    pub(super) fn knows_versions(&self) -> bool {
        !self.is_hidden() && self.sight != Sight::NotKept
    }

    pub(super) fn age(&self, at: &Moment) -> String {
        let minutes = self.now.micros.saturating_sub(at.micros) / 60_000_000;
        match minutes {
            ..2 => "just now".to_owned(),
            2..120 => format!("{minutes} minutes ago"),
            120..2880 => format!("{} hours ago", minutes / 60),
            _ => format!("{} days ago", minutes / 1440),
        }
    }
}

/// What is known of every profile without opening it.
pub struct Summary {
    pub id: i64,
    pub name: String,
    pub kind: String,
    pub source: String,
    /// Newest first.
    pub failed_tasks: Vec<FailedTask>,
}

/// Its message is left out, since it may quote a value.
pub struct FailedTask {
    pub id: i64,
    pub kind: String,
    pub sqlstate: String,
    pub at: Option<Moment>,
}

#[derive(Default)]
pub struct Details {
    pub profile: Profile,
    /// The profile when the period began, with its version's number. `None` if it has not changed since.
    pub start: Option<(i32, Profile)>,
    /// Oldest first: the last `MAX_VERSIONS`, all of the period, and the last break before it.
    pub versions: Vec<VersionInfo>,
    /// Oldest first: the last `MAX_VERSIONS`, and the period's failed ones.
    pub runs: Vec<RunInfo>,
    /// Newest first: those of the period, and of the last run before it that had any.
    pub alerts: Vec<AlertInfo>,
    /// Newest first.
    pub rejects: Vec<Rejects>,
    pub targets: Vec<TargetInfo>,
    pub is_unfinished: bool,
    /// No call has recorded the newest version.
    pub is_pending: bool,
}

#[derive(Default)]
pub struct VersionInfo {
    pub number: i32,
    pub at: Option<Moment>,
    pub author: Option<String>,
    pub changes: Vec<Change>,
}

pub struct RunInfo {
    pub number: i64,
    pub at: Moment,
    pub files: u64,
    pub rows: u64,
    /// Of all the values in the run's new files.
    pub null_share: Option<f64>,
    pub error: Option<String>,
}

pub struct AlertInfo {
    pub at: Option<Moment>,
    pub column_name: Option<String>,
    pub detail: String,
    pub is_breaking: bool,
}

impl AlertInfo {
    /// Follows the column's name.
    pub(super) fn in_words(&self) -> String {
        format!("{} {}", if self.is_breaking { "is missing from a new file." } else { "\u{2013}" }, self.detail)
    }
}

/// The rows that syncs into one table have set aside for one column, either in the period or before it.
pub struct Rejects {
    pub table: String,
    pub column_name: Option<String>,
    pub rows: u64,
    pub last_at: Option<Moment>,
}

pub struct TargetInfo {
    pub dialect: String,
    pub record: TargetRecord,
    pub versions_behind: u64,
    pub files_behind: u64,
    pub synced_at: Moment,
}

impl TargetInfo {
    pub(super) fn is_behind(&self) -> bool {
        self.versions_behind > 0 || self.files_behind > 0
    }
}
