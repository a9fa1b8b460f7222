//! Replaces a column by a converted copy, for a target where a new table would forget which files were loaded.

use std::collections::HashSet;

use super::{AlterStep, Writer};
use crate::dialect::{Action, Cost};
use crate::render::edits::{Edit, spare_name};
use crate::render::plan::TargetColumn;

const REQUIRE: Action = Action::metadata(&["ALTER TABLE {table} ALTER COLUMN {column} SET NOT NULL"]);

impl Writer<'_> {
    /// The column has its new name already. `value` is `None` if it has nothing to keep.
    pub(super) fn replace_column(
        &self,
        edit: &Edit,
        value: Option<&str>,
        taken: &mut HashSet<String>,
        note: &str,
    ) -> Option<Vec<AlterStep>> {
        let (rules, column, table) = (&self.dialect.alter, edit.wanted.as_ref()?, self.table.quoted());
        let mut spare = |reason| TargetColumn {
            name: spare_name(&column.name, reason, taken, self.dialect),
            not_null: false,
            ..column.clone()
        };
        let (new, old) = (spare("converted"), spare("replaced"));
        let why = format!(
            "{note} A copy replaces it and goes last, so that the table keeps its grants and its record of loaded files. Stop its writers, and give the column its default, tags and policies again."
        );
        let mut steps = self.act(self.add_action(&new)?, &new, "", why);
        let step = |statement, cost, note: &str| AlterStep {
            statement,
            cost,
            transactional: rules.transactional,
            note: note.to_owned(),
        };
        let names = [column, &new].map(|column| self.dialect.names.quote.apply(&column.name));
        if let Some(value) = value {
            steps.push(step(
                format!("UPDATE {table} SET {} = {value}", names[1]),
                Cost::Rewrite,
                "Copies every value.",
            ));
            steps.push(step(
                self.proof([&table, &table], &[names]),
                Cost::Metadata,
                "Fails unless every value arrived.",
            ));
        }
        if column.not_null {
            steps.extend(self.act(REQUIRE, &new, "", "Keeps NOT NULL.".to_owned()));
        }
        steps.extend(self.act(rules.rename?, &old, &column.name, "Sets the old column aside.".to_owned()));
        steps.extend(self.act(rules.rename?, column, &new.name, "Gives the new column the old name.".to_owned()));
        steps.extend(self.act(rules.drop?, &old, "", "Run this only if every step before it succeeded.".to_owned()));
        // Some of these set the same property of the table first.
        let mut seen = HashSet::new();
        steps.retain(|step| seen.insert(step.statement.clone()));
        Some(steps)
    }
}
