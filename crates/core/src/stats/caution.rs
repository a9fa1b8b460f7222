//! What a file says about its values that the profile cannot follow.

use serde::{Deserialize, Serialize};

use crate::error::{Code, Error, excerpt};
use crate::model::DayRange;
use crate::model::calendar::day_number;

#[derive(Clone, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub enum Caution {
    /// A key of the footer.
    UnreadableKey(String),
    /// The name of a pandas index that is not stored.
    RangeIndex(String),
    Extension {
        column: String,
        name: String,
    },
    /// A column whose description in the footer does not match what is stored.
    Mismatch(String),
    /// Timestamps in Spark's legacy calendar, which before 1900 also depend on the zone's history.
    LegacyZone {
        column: String,
        zone: String,
    },
}

impl Caution {
    /// `None` where it concerns the whole file.
    pub fn column(&self) -> Option<&str> {
        match self {
            Self::UnreadableKey(_) | Self::RangeIndex(_) => None,
            Self::Extension { column, .. } | Self::Mismatch(column) | Self::LegacyZone { column, .. } => Some(column),
        }
    }

    /// Whether it holds for a column whose values fall on these days.
    pub fn holds_for(&self, days: Option<DayRange>) -> bool {
        !matches!(self, Self::LegacyZone { .. }) || days.is_some_and(|days| days.0 < day_number(1900, 1, 1))
    }

    pub fn warning(&self, path: &str) -> Error {
        let subject = format!("column \"{}\" of file \"{path}\"", excerpt(self.column().unwrap_or_default()));
        let (message, detail, hint): (_, String, _) = match self {
            Self::UnreadableKey(key) => (
                format!("could not read key \"{key}\" in the footer of file \"{path}\""),
                "Types that only this key reveals, such as durations, are taken for the integers that store them."
                    .into(),
                "Write the file again.",
            ),
            Self::RangeIndex(name) => (
                format!("pandas index \"{name}\" of file \"{path}\" is not a column"),
                "pandas keeps a RangeIndex in the footer alone, so its values are neither profiled nor loaded.".into(),
                "Write the frame with to_parquet(index=True).",
            ),
            Self::Extension { name, .. } => (
                format!("{subject} has the extension type \"{name}\""),
                "It is taken for the type that stores it.".into(),
                "Convert it to a plain type before writing.",
            ),
            Self::Mismatch(_) => (
                format!("{subject} does not match its writer's description in the footer"),
                "A duration or an interval in it is taken for the integer that stores it.".into(),
                "Write that field as a column of its own.",
            ),
            Self::LegacyZone { zone, .. } => (
                format!("{subject} has timestamps before 1900 in Spark's legacy calendar"),
                format!(
                    "Spark wrote them in {zone}. They are converted as in UTC, and may differ from Spark's by that zone's historical offset."
                ),
                "Write the file again with Spark's rebase modes set to CORRECTED.",
            ),
        };
        Error::new(Code::Unsupported, message).with_detail(detail).with_hint(hint)
    }
}
