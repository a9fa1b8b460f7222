//! The steps that bring a target's table up to date, and what to know about running each.

use serde_json::Value;

use super::alter::AlterStep;
use super::options::RenderOptions;
use super::table_name::TableName;
use super::template::fill;
use crate::dialect::{Cost, Dialect, Load, Paths};
use crate::error::Result;
use crate::model::Profile;
use crate::options::Options;

pub struct SyncStep {
    pub statement: String,
    pub cost: &'static str,
    pub transactional: bool,
    pub note: String,
}

const LOAD: &str = "load";

/// The table's name as the target's statements spell it.
pub fn quoted_table(
    profile: &Profile,
    dialect: &Dialect,
    table_name: Option<&str>,
    options: &RenderOptions,
) -> Result<String> {
    Ok(TableName::resolve(profile, dialect, table_name, options, &mut Vec::new())?.quoted())
}

pub struct SyncSteps<'a> {
    dialect: &'a Dialect,
    /// Quoted.
    table: String,
    terminator: &'a str,
    is_reload: bool,
    steps: Vec<SyncStep>,
}

impl<'a> SyncSteps<'a> {
    pub fn new(dialect: &'a Dialect, table: String, options: &'a RenderOptions, is_reload: bool) -> Self {
        Self { dialect, table, terminator: &options.terminator, is_reload, steps: Vec::new() }
    }

    fn add(&mut self, statement: String, cost: &'static str, note: &str) {
        let transactional = self.dialect.alter.transactional;
        self.steps.push(SyncStep { statement, cost, transactional, note: note.to_owned() });
    }

    pub fn create(&mut self, statements: Vec<String>) {
        for (position, statement) in statements.into_iter().enumerate() {
            self.add(statement, Cost::Metadata.label(), if position == 0 { "Creates the table." } else { "" });
        }
    }

    pub fn alter(&mut self, steps: Vec<AlterStep>) {
        self.steps.extend(steps.into_iter().map(|step| SyncStep {
            statement: step.statement,
            cost: step.cost.label(),
            transactional: step.transactional,
            note: step.note,
        }));
    }

    /// A server with the extension keeps its own record of files.
    pub fn call(&mut self, profile_id: i64, options: &Options) {
        let literal = |text: &str| self.dialect.literal.apply(text);
        let options = Value::Object(options.given().clone()).to_string();
        let statement = format!(
            "SELECT * FROM sync_profile({profile_id}, {}, {}){}",
            literal(&self.table),
            literal(&options),
            self.terminator
        );
        self.add(statement, LOAD, "Creates or widens the table, and loads from the profile's source. Safe to repeat.");
    }

    pub fn empty(&mut self) {
        let statement = fill(self.dialect.lists().empty, &[("table", &self.table)]) + self.terminator;
        self.add(statement, Cost::Rewrite.label(), "Removes every row.");
    }

    pub fn load(&mut self, statements: Vec<String>) {
        let lists = self.dialect.lists();
        let is_prefix = lists.list.is_none()
            && matches!(&self.dialect.load, Load::Parquet(loader) if matches!(loader.paths, Paths::Prefix));
        for mut statement in statements {
            let starts = |words: &[&str]| words.iter().any(|word| statement.starts_with(word));
            let (is_copy, only_prepares) =
                (starts(&["COPY "]), starts(&["CREATE ", "DROP ", "DELETE ", "SET ", "ALTER "]));
            let force = lists.force.filter(|_| is_copy && self.is_reload);
            // A staging table is new each time, so it remembers no files.
            let is_direct = statement.lines().next().is_some_and(|line| line.contains(&self.table));
            let note = match () {
                _ if only_prepares => "Serves the load.",
                _ if is_copy && is_direct && lists.skips_loaded && force.is_none() => {
                    "A repeat passes over the files that the target remembers, and would double the rows of any other."
                }
                _ if is_copy && is_prefix => {
                    "A repeat would double rows. The path is a prefix: it also loads a file whose name goes on from it, \
                     such as a backup that has arrived since the last refresh."
                }
                _ => "A repeat would double rows.",
            };
            if let Some(option) = force {
                statement = with_copy_option(&statement, option, self.terminator);
            }
            self.add(statement, LOAD, note);
        }
    }

    /// Tells in the notes which steps share a transaction, and what follows the last.
    pub fn finish(mut self, run: i64) -> Vec<SyncStep> {
        let mut first = 1;
        for group in self.steps.chunk_by_mut(|a, b| a.transactional == b.transactional) {
            let last = first + group.len() - 1;
            let sentence = match group[0].transactional {
                true if last > first => format!("Run steps {first} to {last} in one transaction."),
                false if self.dialect.alter.transactional => "Run this step outside a transaction.".to_owned(),
                _ => String::new(),
            };
            group.iter_mut().for_each(|step| step.tell(&sentence));
            first = last + 1;
        }
        let option = if self.is_reload { " and option \"reload\"" } else { "" };
        if let Some(last) = self.steps.last_mut() {
            last.tell(&format!("Then call mark_synced with run {run}{option}."));
        }
        self.steps
    }
}

impl SyncStep {
    fn tell(&mut self, sentence: &str) {
        self.note = format!("{} {sentence}", self.note).trim().to_owned();
    }
}

fn with_copy_option(statement: &str, option: &str, terminator: &str) -> String {
    const CLAUSE: &str = "COPY_OPTIONS (";
    let bare = statement.strip_suffix(terminator).unwrap_or(statement);
    match bare.rsplit_once('\n').and_then(|(before, line)| Some((before, line.strip_prefix(CLAUSE)?))) {
        Some((before, others)) => format!("{before}\n{CLAUSE}{option}, {others}{terminator}"),
        None => format!("{bare}\n{CLAUSE}{option}){terminator}"),
    }
}
