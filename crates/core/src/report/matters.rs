//! What needs a person in one profile.

use super::columns::Room;
use super::history::in_words;
use super::html::{counted, grouped};
use super::{Details, Moment, Origin, Summary, TargetInfo};
use crate::diff::Severity;
use crate::error::excerpt;

/// The most that one line names.
const MAX_ITEMS: usize = 5;
const MAX_WORDS_CHARS: usize = 300;

/// From the mildest to the worst.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Topic {
    NearlyFull,
    Behind,
    Alert,
    PastCap,
    Unfinished,
    Rejects,
    Failed,
    Missing,
    Breaking,
}

impl Topic {
    pub fn label(self) -> &'static str {
        match self {
            Self::NearlyFull => "nearly full",
            Self::Behind => "target behind",
            Self::Alert => "alert",
            Self::PastCap => "past the cap",
            Self::Unfinished => "unfinished",
            Self::Rejects => "rejects",
            Self::Failed => "failed run",
            Self::Missing => "column missing",
            Self::Breaking => "breaking",
        }
    }

    pub fn class(self) -> &'static str {
        if self >= Self::PastCap { "breaking" } else { "alter" }
    }
}

/// All of one topic, either in the period or before it.
pub(super) struct Matter {
    pub topic: Topic,
    pub is_recent: bool,
    /// Of the newest item. A state, such as being nearly full, has none.
    pub at: Option<Moment>,
    pub items: Vec<Item>,
    pub more: usize,
}

pub(super) struct Item {
    /// A column, or else the run or the table that it is about.
    pub subject: String,
    pub words: String,
    /// The end of the id of its place in the profile.
    pub anchor: String,
}

/// Worst first, and those of the period before older ones.
pub(super) fn matters(origin: &Origin, summary: &Summary, details: &Details) -> Vec<Matter> {
    let mut found = Found { origin, details, matters: Vec::new() };
    found.breaks();
    found.runs(summary);
    found.states();
    found.matters.sort_by_key(|matter| std::cmp::Reverse((matter.is_recent, matter.topic)));
    found.matters
}

pub(super) fn how_far_behind(target: &TargetInfo) -> String {
    let parts = [(target.versions_behind, "version"), (target.files_behind, "file")];
    let parts: Vec<_> = parts.iter().filter(|(count, _)| *count > 0).map(|(count, it)| counted(*count, it)).collect();
    format!("{} behind", parts.join(" and "))
}

struct Found<'a> {
    origin: &'a Origin,
    details: &'a Details,
    matters: Vec<Matter>,
}

impl Found<'_> {
    fn add(&mut self, topic: Topic, at: Option<&Moment>, subject: &str, words: &str, anchor: String) {
        let is_recent = self.origin.is_recent(at);
        let place = self.matters.iter().position(|it| (it.topic, it.is_recent) == (topic, is_recent));
        let place = place.unwrap_or_else(|| {
            self.matters.push(Matter { topic, is_recent, at: at.cloned(), items: Vec::new(), more: 0 });
            self.matters.len() - 1
        });
        let matter = &mut self.matters[place];
        if matter.items.len() == MAX_ITEMS {
            matter.more += 1;
            return;
        }
        let mut chars = words.chars();
        let words = chars.by_ref().take(MAX_WORDS_CHARS).collect::<String>() + chars.next().map_or("", |_| "...");
        matter.items.push(Item { subject: excerpt(subject), words, anchor });
    }

    fn breaks(&mut self) {
        for version in self.details.versions.iter().rev() {
            let changes = version.changes.iter().enumerate();
            let mut breaks = changes.filter(|(_, change)| change.kind.severity() == Severity::Breaking).peekable();
            // Of what came before the period, the last break is enough.
            let is_last = breaks.peek().is_some() && !self.origin.is_recent(version.at.as_ref());
            for (index, change) in breaks {
                let anchor = format!("change-{}-{index}", version.number);
                self.add(Topic::Breaking, version.at.as_ref(), &change.column_name, &in_words(change), anchor);
            }
            if is_last {
                return;
            }
        }
    }

    fn runs(&mut self, summary: &Summary) {
        let details = self.details;
        for run in details.runs.iter().rev() {
            if let Some(error) = &run.error {
                self.add(Topic::Failed, Some(&run.at), &format!("run {}", run.number), error, "runs".to_owned());
            }
        }
        for task in &summary.failed_tasks {
            let words = format!("{} failed with {}; v_sql_profile_task has the message", task.kind, task.sqlstate);
            self.add(Topic::Failed, task.at.as_ref(), &format!("task {}", task.id), &words, "runs".to_owned());
        }
        for alert in &details.alerts {
            let (topic, column) = (if alert.is_breaking { Topic::Missing } else { Topic::Alert }, &alert.column_name);
            let subject = column.as_deref().unwrap_or("rows");
            self.add(topic, alert.at.as_ref(), subject, &alert.in_words(), self.anchor_of(column.as_deref()));
        }
        for rejects in &details.rejects {
            let (rows, column) = (counted(rejects.rows, "row"), rejects.column_name.as_deref());
            let words = format!("\u{2013} {rows} left out of {}; v_sql_profile_reject has the reasons", rejects.table);
            self.add(
                Topic::Rejects,
                rejects.last_at.as_ref(),
                column.unwrap_or("rows"),
                &words,
                self.anchor_of(column),
            );
        }
    }

    fn states(&mut self) {
        let details = self.details;
        if details.is_unfinished {
            let words = "are half written: a writer is at work, or died half way";
            self.add(Topic::Unfinished, None, "columns", words, "columns".to_owned());
        }
        for target in details.targets.iter().filter(|target| target.is_behind()) {
            let words = format!("on {} is {}", target.dialect, how_far_behind(target));
            self.add(Topic::Behind, None, &target.record.name, &words, "targets".to_owned());
        }
        for (index, column) in details.profile.columns.iter().enumerate() {
            let room = Room::of(column, details.profile.is_declared());
            let Room::Used { longest, length, .. } = room else { continue };
            if room.is_past_cap() || room.is_nearly_full() {
                let topic = if room.is_past_cap() { Topic::PastCap } else { Topic::NearlyFull };
                let words = format!("{} of {} bytes", grouped(longest), grouped(length));
                self.add(topic, None, &column.name, &words, format!("column-{index}"));
            }
        }
    }

    /// The row of a column, or of the column that holds a field. Without one, the runs.
    fn anchor_of(&self, path: Option<&str>) -> String {
        let columns = &self.details.profile.columns;
        let is_inside =
            |name: &str| path.and_then(|it| it.strip_prefix(name)).is_some_and(|it| it.starts_with(['.', '[', '{']));
        let own = columns.iter().position(|column| Some(&*column.name) == path);
        own.or_else(|| columns.iter().position(|column| is_inside(&column.name)))
            .map_or_else(|| "runs".to_owned(), |index| format!("column-{index}"))
    }
}
