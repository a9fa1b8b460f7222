//! One change to one column.

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Severity {
    /// The table still takes the data.
    Info,
    /// It does after a lossless ALTER.
    Alter,
    /// A person must decide.
    Breaking,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Moved,
    CaseChanged,
    TypeNarrowed,
    TypeRelabelled,
    LengthShrank,
    NowRequired,
    Added,
    Renamed,
    TypeWidened,
    LengthGrew,
    NowNullable,
    Dropped,
    TypeChanged,
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Change {
    /// For a nested field, its path: `a.b`, `a[]`, `a{}`.
    pub column_name: String,
    pub kind: Kind,
    pub old_value: Option<String>,
    pub new_value: Option<String>,
    /// The first file that shows the change, where that is known.
    pub first_file: Option<String>,
}

impl Severity {
    pub fn label(self) -> &'static str {
        match self {
            Self::Info => "info",
            Self::Alter => "alter",
            Self::Breaking => "breaking",
        }
    }
}

impl Kind {
    pub fn from_label(label: &str) -> Option<Self> {
        use Kind::*;
        let all = [
            Moved,
            CaseChanged,
            TypeNarrowed,
            TypeRelabelled,
            LengthShrank,
            NowRequired,
            Added,
            Renamed,
            TypeWidened,
            LengthGrew,
            NowNullable,
            Dropped,
            TypeChanged,
        ];
        all.into_iter().find(|kind| kind.label() == label)
    }

    pub fn label(self) -> &'static str {
        self.facts().0
    }

    pub fn severity(self) -> Severity {
        self.facts().1
    }

    fn facts(self) -> (&'static str, Severity) {
        match self {
            Self::Moved => ("moved", Severity::Info),
            Self::CaseChanged => ("case_changed", Severity::Info),
            Self::TypeNarrowed => ("type_narrowed", Severity::Info),
            Self::TypeRelabelled => ("type_relabelled", Severity::Info),
            Self::LengthShrank => ("length_shrank", Severity::Info),
            Self::NowRequired => ("now_required", Severity::Info),
            Self::Added => ("added", Severity::Alter),
            Self::Renamed => ("renamed", Severity::Alter),
            Self::TypeWidened => ("type_widened", Severity::Alter),
            Self::LengthGrew => ("length_grew", Severity::Alter),
            Self::NowNullable => ("now_nullable", Severity::Alter),
            Self::Dropped => ("dropped", Severity::Breaking),
            Self::TypeChanged => ("type_changed", Severity::Breaking),
        }
    }
}

impl Change {
    pub fn new(column_name: &str, kind: Kind, old_value: Option<String>, new_value: Option<String>) -> Self {
        Self { column_name: column_name.to_owned(), kind, old_value, new_value, first_file: None }
    }

    /// A line for each of the first changes, for an error's detail.
    pub fn list(changes: impl IntoIterator<Item = impl ToString>) -> String {
        const MOST: usize = 100;
        let mut lines: Vec<_> = changes.into_iter().map(|change| change.to_string()).collect();
        if lines.len() > MOST {
            let more = lines.len() - MOST;
            lines.splice(MOST.., [format!("And {more} more.")]);
        }
        lines.join("\n")
    }
}

impl std::fmt::Display for Change {
    fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        let values: Vec<_> = [&self.old_value, &self.new_value]
            .into_iter()
            .flatten()
            .map(|value| crate::error::excerpt(value))
            .collect();
        write!(f, "Column \"{}\": {} ({}).", self.column_name, self.kind.label(), values.join(" to "))
    }
}
