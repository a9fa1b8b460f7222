//! The statements that change one column where it is.

use std::collections::HashSet;

use super::{AlterStep, Writer};
use crate::dialect::{Action, Cost};
use crate::render::ddl::{comment_statement, definition};
use crate::render::edits::{Edit, Existing, spare_name};
use crate::render::plan::TargetColumn;
use crate::render::template::fill;

impl Writer<'_> {
    /// `None` if the target cannot make one of the edits in place.
    pub(super) fn all_in_place(&self, edits: &[Edit]) -> Option<Vec<AlterStep>> {
        let mut edits = edits.to_vec();
        let mut steps = self.free_names(&mut edits)?;
        for edit in edits.iter().filter(|edit| edit.makes_room && edit.wanted.is_none()) {
            steps.extend(self.spill_leftover(edit)?);
        }
        let mut taken = Edit::names(&edits);
        for edit in self.in_safe_order(&edits) {
            steps.extend(self.in_place(edit, &mut taken)?);
        }
        Some(if self.dialect.alter.joins_adds { self.with_joined_adds(steps) } else { steps })
    }

    fn with_joined_adds(&self, mut steps: Vec<AlterStep>) -> Vec<AlterStep> {
        let head = format!("ALTER TABLE {} ", self.table.quoted());
        let add = format!("{head}ADD COLUMN ");
        steps.dedup_by(|later, earlier| {
            let is_joined = later.statement.starts_with(&add) && earlier.statement.starts_with(&add);
            if is_joined {
                earlier.statement.extend([",\n    ", &later.statement[head.len()..]]);
                earlier.note.extend([" ", &later.note]);
            }
            is_joined
        });
        for step in steps.iter_mut().skip(1) {
            step.note.push_str(" If it exceeds the table's rate limit, wait ten seconds and retry.");
        }
        steps
    }

    /// Renames the columns whose names others are to have, and leaves `edits` as the table then is.
    fn free_names(&self, edits: &mut [Edit]) -> Option<Vec<AlterStep>> {
        let is_renamed =
            |edit: &Edit| edit.before.iter().zip(&edit.wanted).any(|(old, new)| old.target.name != new.name);
        if !edits.iter().any(|edit| edit.aside.is_some() || is_renamed(edit)) {
            return Some(Vec::new());
        }
        let wanted: HashSet<_> = edits.iter().flat_map(|edit| &edit.wanted).map(|it| it.name.to_lowercase()).collect();
        let (mut held, mut taken, mut steps) = (HashSet::new(), Edit::names(edits), Vec::new());
        held.extend(edits.iter().flat_map(|edit| &edit.before).map(|it| it.target.name.to_lowercase()));
        for Edit { before, wanted: column, aside, .. } in edits {
            let Some(Existing { target, .. }) = before else { continue };
            let is_in_the_way = wanted.contains(&target.name.to_lowercase());
            let name = match (column, aside) {
                (Some(column), _) if is_in_the_way && column.name.to_lowercase() != target.name.to_lowercase() => {
                    match held.contains(&column.name.to_lowercase()) {
                        true => spare_name(&target.name, "renamed", &mut taken, self.dialect),
                        false => column.name.clone(),
                    }
                }
                (None, Some(aside)) if is_in_the_way || !self.alter.drop_columns => aside.clone(),
                _ => continue,
            };
            let old_name = std::mem::replace(&mut target.name, name);
            held.remove(&old_name.to_lowercase());
            let note = format!("Renames \"{old_name}\", whose name passes to another column.");
            steps.extend(self.act(self.dialect.alter.rename?, target, &old_name, note));
        }
        Some(steps)
    }

    /// What frees room in the row comes first.
    /// Drops come last: a table cannot lose its only column, and a failure before them has lost nothing.
    fn in_safe_order<'e>(&self, edits: &'e [Edit]) -> impl Iterator<Item = &'e Edit> {
        let mut ordered: Vec<_> = edits.iter().collect();
        ordered.sort_by_key(|edit| (edit.wanted.is_none(), !edit.makes_room));
        ordered.into_iter()
    }

    pub(super) fn act(&self, action: Action, column: &TargetColumn, old_name: &str, note: String) -> Vec<AlterStep> {
        self.act_with(action, column, old_name, "", note)
    }

    fn act_with(
        &self,
        action: Action,
        column: &TargetColumn,
        old_name: &str,
        value: &str,
        note: String,
    ) -> Vec<AlterStep> {
        let (quote, literal) = (self.dialect.names.quote, self.dialect.literal);
        let (table, old_column) = (self.table.quoted(), quote.apply(old_name));
        let values = [
            ("table", &*table),
            ("column", &quote.apply(&column.name)),
            ("old_column", &old_column),
            ("type", &column.sql_type),
            ("value", value),
            ("definition", &definition(self.dialect, column)),
            ("table_text", &literal.apply(&table)),
            ("column_text", &literal.apply(&column.name)),
            ("old_column_text", &literal.apply(&format!("{table}.{old_column}"))),
        ];
        let note = format!("{note} {}", action.note).trim_end().to_owned();
        let transactional = self.dialect.alter.transactional && !action.needs_autocommit;
        action
            .statements
            .iter()
            .map(|statement| AlterStep {
                statement: fill(statement, &values),
                cost: action.cost,
                transactional,
                note: note.clone(),
            })
            .collect()
    }

    pub(super) fn add_action(&self, column: &TargetColumn) -> Option<Action> {
        let rules = &self.dialect.alter;
        let special = rules.special_adds.iter().find(|(suits, _)| suits(&column.name, &column.sql_type));
        special.map_or(Some(rules.add), |(_, action)| *action)
    }

    fn add(&self, action: Action, column: &TargetColumn, note: &str) -> Vec<AlterStep> {
        let mut steps = self.act(action, column, "", format!("Adds \"{}\"{note}.", column.name));
        let comment = comment_statement(self.dialect, &self.table, column);
        steps.extend(steps.last().cloned().zip(comment).map(|(step, statement)| AlterStep {
            statement,
            cost: Cost::Metadata,
            ..step
        }));
        steps
    }

    /// `None` if the target cannot make this edit in place.
    fn in_place(&self, edit: &Edit, taken: &mut HashSet<String>) -> Option<Vec<AlterStep>> {
        let rules = &self.dialect.alter;
        let relax =
            |action, column: &TargetColumn| self.act(action, column, "", format!("Lets \"{}\" be NULL.", column.name));
        let (before, column) = match (&edit.before, &edit.wanted) {
            (Some(before), Some(column)) => (before, column),
            (None, column) => return Some(self.add(self.add_action(column.as_ref()?)?, column.as_ref()?, "")),
            (Some(gone), None) if self.alter.drop_columns => {
                return Some(self.act(
                    rules.drop?,
                    &gone.target,
                    "",
                    format!("Drops \"{}\", and its values with it.", gone.target.name),
                ));
            }
            (Some(gone), None) if gone.target.not_null && !gone.is_uncertain => {
                return Some(relax(rules.drop_not_null?, &self.left_over(&gone.target)));
            }
            (Some(_), None) => return Some(Vec::new()),
        };

        let mut steps = Vec::new();
        match rules.add_if_missing {
            Some(action) if before.is_uncertain => {
                // A conversion is written for the old type, so it must find that one either way.
                let converted = self.converted(edit, "").ok()?;
                let is_converted = converted.is_some_and(|it| !it.is_plain || edit.was_untyped());
                let added =
                    if is_converted && edit.retype.is_some() { self.left_over(&before.target) } else { column.clone() };
                let added = TargetColumn { name: before.target.name.clone(), ..added };
                steps = self.add(action, &added, ", which returns, unless the table still has it")
            }
            None if before.is_uncertain && self.alter.drop_columns => {
                return Some(self.add(self.add_action(column)?, column, ", which returns"));
            }
            _ => {}
        }
        if before.target.name != column.name {
            steps.extend(self.act(
                rules.rename?,
                column,
                &before.target.name,
                format!("Renames \"{}\".", before.target.name),
            ));
        }
        if let Some(retype) = edit.retype {
            let verb = if edit.is_breaking { "Converts" } else { "Widens" };
            let mut retyped = column.clone();
            retyped.sql_type.extend(
                self.alter.collations.get(&before.target.name).filter(|_| retype.is_length()).map(String::as_str),
            );
            let note = format!("{verb} \"{}\" from {}.", column.name, before.target.sql_type);
            // The rebuild reports a conversion that is refused.
            let converted = self.converted(edit, &self.dialect.names.quote.apply(&column.name)).ok()?;
            let plain = rules.retype_action(retype).filter(|_| converted.as_ref().is_some_and(|it| it.is_plain));
            let value = converted.as_ref().map(|converted| &*converted.sql);
            match plain.or(rules.convert) {
                Some(action) => steps.extend(self.act_with(action, &retyped, "", value.unwrap_or("NULL"), note)),
                None if rules.replaces_columns => {
                    steps.extend(self.replace_column(edit, value, taken, &note)?);
                    return Some(steps);
                }
                None => return None,
            }
        }
        let is_now_nullable = !column.not_null
            && before.source.nullable() == Some(false)
            && self.profile.columns[column.index].nullable() == Some(true);
        if before.target.not_null && !column.not_null && !before.is_uncertain {
            steps.extend(relax(rules.drop_not_null?, column));
        } else if let Some(action) = rules.drop_not_null.filter(|_| is_now_nullable && rules.drop_not_null_repeats) {
            steps.extend(relax(action, column));
        }
        // A statement that restates the whole column makes both changes at once.
        steps.dedup_by(|later, earlier| later.statement == earlier.statement);
        Some(steps)
    }

    /// It takes room in the row until it is dropped, if it ever is.
    fn spill_leftover(&self, edit: &Edit) -> Option<Vec<AlterStep>> {
        let (kept, retype) = (self.left_over(&edit.before.as_ref()?.target), edit.retype?);
        let action = self.dialect.alter.retype_action(retype)?;
        Some(self.act(action, &kept, "", format!("Widens \"{}\", to make room in the row.", kept.name)))
    }
}
