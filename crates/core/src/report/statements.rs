//! A profile's CREATE and ALTERs for one dialect.

use super::html::{as_content, counted};
use super::{Details, Origin, TargetInfo};
use crate::dialect::Dialect;
use crate::diff::{Kind, diff};
use crate::error::{Code, Error, Result, Warned, excerpt};
use crate::model::Profile;
use crate::render::{self, AlterOptions, AlterStep, RenderOptions, render_alter, render_ddl};

/// The steps whose notes are shown one by one. Further ones are counted.
const MAX_NOTES: usize = 8;
const MAX_DROPS_NAMED: usize = 10;

pub(super) struct Statements {
    pub dialect: &'static str,
    /// The CREATE, and then the ALTERs.
    pub scripts: Vec<Script>,
}

#[derive(Default)]
pub(super) struct Script {
    pub title: String,
    /// Escaped.
    pub sql: String,
    pub notes: Vec<String>,
    pub warnings: Vec<String>,
    pub remarks: Vec<String>,
    /// What a person must decide, and the call that gives its statements.
    pub calls: Vec<(String, String)>,
}

/// A table as it is, from which ALTERs start.
pub(super) struct Start<'a> {
    version: i32,
    profile: Profile,
    target: Option<&'a TargetInfo>,
    /// The columns and fields that have gone since.
    dropped: Vec<String>,
}

impl<'a> Start<'a> {
    /// That of each target, and then that of the period.
    pub fn all(details: &'a Details) -> Vec<Self> {
        let start = |version, profile: Profile, target| {
            let changes = diff(&profile.columns, &details.profile.columns, &profile.departed, &[]).unwrap_or_default();
            let dropped = changes.into_iter().filter(|it| it.kind == Kind::Dropped).map(|it| it.column_name).collect();
            Self { version, profile, target, dropped }
        };
        let of_target = |target: &'a TargetInfo| {
            let had = target.record.version.clone();
            let (columns, bounds, departed) = (had.columns, had.bounds, had.departed);
            start(had.number, Profile { columns, bounds, departed, ..details.profile.clone() }, Some(target))
        };
        let of_period = details.start.clone().map(|(version, profile)| start(version, profile, None));
        details.targets.iter().map(of_target).chain(of_period).collect()
    }
}

pub(super) struct Writer<'a> {
    pub origin: &'a Origin,
    pub id: i64,
    pub profile: &'a Profile,
    pub starts: &'a [Start<'a>],
}

impl Writer<'_> {
    pub fn statements(&self, dialect: &'static Dialect) -> Statements {
        let options = RenderOptions { terminator: ";".to_owned(), ..RenderOptions::default() };
        let mut create = Script { title: "Create the table".to_owned(), ..Script::default() };
        create.sql = as_content(&create.heed(render_ddl(self.profile, dialect, None, &options)).join("\n"));
        let of = |name| self.starts.iter().filter(move |start| start.target.map(|it| &*it.dialect) == name);
        let starts = if of(Some(dialect.name)).next().is_some() { of(Some(dialect.name)) } else { of(None) };
        let alters = starts.map(|start| self.alter(start, dialect));
        Statements { dialect: dialect.name, scripts: [create].into_iter().chain(alters).collect() }
    }

    fn alter(&self, start: &Start, dialect: &Dialect) -> Script {
        let (version, table) = (start.version, start.target.map(|target| &*target.record.name));
        let title = match table {
            Some(table) => format!("Alter {table} from version {version}, which it last had"),
            None if self.origin.has_catalog() => format!("Alter it from version {version}, the period's start"),
            None => format!("Alter it from version {version}, the first input"),
        };
        let mut script = Script { title, ..Script::default() };
        let options = start.target.map_or_else(|| Ok(Default::default()), |target| target.record.altering(dialect));
        let drops = options.as_ref().is_ok_and(|(_, alter)| alter.drop_columns);
        let rendered = options.and_then(|(options, alter): (RenderOptions, AlterOptions)| {
            let options = RenderOptions { terminator: ";".to_owned(), ..options };
            render_alter(render::Origin::Version(&start.profile), self.profile, dialect, table, &options, &alter)
        });
        match rendered {
            Err(error) if error.code == Code::TypeConflict => {
                script.warnings.push(format!("{error}. {}", error.detail.as_deref().unwrap_or_default()));
                let words = "To convert the values that the table holds:".to_owned();
                script.calls.push((words, self.call(start, dialect, "allow_breaking")));
            }
            Ok(Warned { value, warnings }) if value.is_empty() && warnings.is_empty() && start.dropped.is_empty() => {
                script.remarks.push(format!("A table of version {version} needs no change."));
            }
            other => {
                let steps = script.heed(other);
                script.take(steps);
            }
        }
        if !start.dropped.is_empty() && !drops {
            let names: Vec<_> = start.dropped.iter().take(MAX_DROPS_NAMED).map(|name| excerpt(name)).collect();
            let more = start.dropped.len() - names.len();
            let more = if more > 0 { format!(" and {more} more") } else { String::new() };
            let words = format!(
                "Gone from the source: {}{more}. The table keeps what it has, and new rows lack it. To drop a column:",
                names.join(", ")
            );
            script.calls.push((words, self.call(start, dialect, "drop_columns")));
        }
        script
    }

    /// What gives the statements under one more option.
    fn call(&self, start: &Start, dialect: &Dialect, option: &str) -> String {
        let (id, dialect) = (self.id, dialect.name);
        if !self.origin.has_catalog() {
            return format!("schema-profile alter OLD NEW --dialect {dialect} --option {option}=true");
        }
        let options = format!("'{{\"{option}\": true}}'");
        match start.target {
            None => {
                format!("SELECT statement FROM render_alter({id}, '{dialect}', {}, NULL, {options});", start.version)
            }
            Some(target) => {
                let name = &target.record.name;
                let escape = if name.contains('\\') { "E" } else { "" };
                let table = format!("{escape}'{}'", name.replace('\\', "\\\\").replace('\'', "''"));
                format!("SELECT * FROM render_sync({id}, '{dialect}', '<location>', {table}, {options});")
            }
        }
    }
}

impl Script {
    /// What cannot be rendered is shown as a warning; it must not cost the whole page.
    fn heed<T>(&mut self, rendered: Result<Warned<Vec<T>>>) -> Vec<T> {
        let told = |error: Error| format!("{error}. {}", error.hint.as_deref().unwrap_or_default());
        let Ok(Warned { value, warnings }) = rendered.map_err(|error| self.warnings.push(told(error))) else {
            return Vec::new();
        };
        self.warnings.extend(warnings.iter().map(ToString::to_string));
        value
    }

    fn take(&mut self, steps: Vec<AlterStep>) {
        let (shown, further) = steps.split_at(steps.len().min(MAX_NOTES));
        self.notes = shown.iter().map(|step| format!("{} ({})", step.note, step.cost.label())).collect();
        if !further.is_empty() {
            let mut costs: Vec<_> = further.iter().map(|step| step.cost.label()).collect();
            costs.sort_unstable();
            costs.dedup();
            let count = counted(further.len() as u64, "more step");
            self.remarks.push(format!("And {count} ({}).", costs.join(", ")));
        }
        self.sql = as_content(&steps.into_iter().map(|step| step.statement).collect::<Vec<_>>().join("\n"));
    }
}
