//! What the top of the page says of one profile, whether or not its details fit.

use askama::Template;

use super::html::rendered;
use super::matters::{Matter, Topic, matters};
use super::{Details, Moment, Origin, Summary};
use crate::diff::Severity;
use crate::error::Result;

/// The links of a line, which its size was taken without.
const LINK_BYTES: usize = 60;

pub(super) struct Line {
    pub summary: Summary,
    pub columns: usize,
    pub matters: Vec<Matter>,
    /// The worst change of the period, or else the last before it.
    pub change: Option<(Severity, Option<Moment>)>,
    pub is_recent: bool,
    pub has_details: bool,
}

#[derive(Template)]
#[template(path = "row.html")]
struct Row<'a> {
    origin: &'a Origin,
    line: &'a Line,
}

#[derive(Template)]
#[template(path = "matter.html")]
struct MatterRow<'a> {
    origin: &'a Origin,
    line: &'a Line,
    matter: &'a Matter,
}

impl Line {
    pub fn new(origin: &Origin, summary: Summary, details: &Details) -> Self {
        let changed = details.versions.iter().filter_map(|version| {
            Some((version.changes.iter().map(|change| change.kind.severity()).max()?, &version.at))
        });
        let recent = changed.clone().filter(|(_, at)| origin.is_recent(at.as_ref())).max_by_key(|(worst, _)| *worst);
        Self {
            columns: details.profile.columns.len(),
            matters: matters(origin, &summary, details),
            change: recent.or_else(|| changed.clone().next_back()).map(|(worst, at)| (worst, at.clone())),
            is_recent: recent.is_some(),
            has_details: false,
            summary,
        }
    }

    /// Of the period's changes.
    pub fn worst(&self) -> Option<Severity> {
        self.change.as_ref().filter(|_| self.is_recent).map(|(worst, _)| *worst)
    }

    pub fn urgency(&self) -> (Option<Topic>, Option<Severity>, Option<i64>) {
        let changed_at = self.change.as_ref().map(|(_, at)| at.as_ref().map_or(i64::MAX, |at| at.micros));
        (self.topics().next(), self.worst(), changed_at)
    }

    /// Of the period, worst first.
    pub fn topics(&self) -> impl Iterator<Item = Topic> {
        self.matters.iter().filter(|matter| matter.is_recent).map(|matter| matter.topic)
    }

    /// No less than it takes in the page.
    pub fn size(&self, origin: &Origin) -> Result<usize> {
        let mut bytes = rendered(&Row { origin, line: self })?.len() + LINK_BYTES;
        for matter in &self.matters {
            bytes += rendered(&MatterRow { origin, line: self, matter })?.len() + LINK_BYTES * (matter.items.len() + 1);
        }
        Ok(bytes)
    }
}
