//! The statements that bring a table to a profile: in place where the target can, and else by a rebuild.

use super::ddl::{comment_statement, create_table, definition, ensure_column_count};
use super::edits::{Edit, Origin, edits};
use super::fields::arranged;
use super::options::RenderOptions;
use super::plan::{TargetColumn, plan_columns};
use super::row_growth::fit_edits;
use super::table_name::TableName;
use super::template::fill;
use super::types::Mapper;
use crate::dialect::{Action, Cost, Dialect, Nulls, Retype};
use crate::diff::describe_type;
use crate::error::{Code, Error, Result, Warned};
use crate::model::Profile;
use crate::options::Options;

#[derive(Clone, Debug, Default)]
pub struct AlterOptions {
    pub drop_columns: bool,
    pub allow_breaking: bool,
    pub renames: Vec<(String, String)>,
}

impl AlterOptions {
    pub fn read(options: &mut Options) -> Result<Self> {
        Ok(Self {
            drop_columns: options.flag("drop_columns", false)?,
            allow_breaking: options.flag("allow_breaking", false)?,
            renames: options.pairs("renames")?,
        })
    }
}

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct AlterStep {
    pub statement: String,
    pub cost: Cost,
    pub transactional: bool,
    pub note: String,
}

pub fn render_alter(
    origin: Origin,
    profile: &Profile,
    dialect: &Dialect,
    table_name: Option<&str>,
    options: &RenderOptions,
    alter: &AlterOptions,
) -> Result<Warned<Vec<AlterStep>>> {
    let mut warnings = Vec::new();
    let table = TableName::resolve(profile, dialect, table_name, options, &mut warnings)?;
    // Whether a column is required matters even to a caller who did not say that the table has NOT NULL.
    let knows_not_null = options.not_null || matches!(origin, Origin::Table(_));
    let planning = RenderOptions { not_null: true, ..options.clone() };
    let mut edits = edits(
        origin,
        profile,
        dialect,
        if knows_not_null { &planning } else { options },
        &alter.renames,
        &mut warnings,
    )?;
    refuse_breaking(&edits, profile, alter)?;
    // Under `drop_columns`, a column that left earlier was dropped then.
    edits.retain(|edit| {
        !(alter.drop_columns && edit.wanted.is_none() && edit.before.as_ref().is_some_and(|before| before.is_uncertain))
    });
    warnings.extend(fit_edits(&mut edits, origin, &plan_columns(profile, dialect, options)?, dialect));

    let writer = Writer { dialect, table, profile, options, alter };
    ensure_column_count(
        dialect,
        edits.iter().filter(|edit| edit.wanted.is_some() || !(alter.drop_columns || writer.is_uncertain(edit))).count(),
    )?;
    let leftovers =
        edits.iter().filter(|edit| edit.makes_room && edit.wanted.is_none()).map(|edit| writer.spill_leftover(edit));
    let in_place: Option<Vec<_>> =
        leftovers.chain(writer.in_safe_order(&edits).map(|edit| writer.in_place(edit))).collect();
    let mut steps = match in_place.filter(|_| !swaps_names(&edits)) {
        Some(steps) => steps.concat(),
        None => writer.rebuild(&edits)?,
    };
    let is_rebuild = steps.iter().any(|step| step.cost == Cost::Rebuild);
    let assumed = edits.iter().filter(|edit| {
        writer.is_uncertain(edit) && (is_rebuild || (edit.wanted.is_some() && dialect.alter.add_if_missing.is_none()))
    });
    warnings.extend(assumed.filter_map(|edit| edit.before.as_ref()).map(|before| {
        let (name, guess) = (&before.target.name, if alter.drop_columns { "no longer has" } else { "still has" });
        Error::new(
            Code::DoesNotFit,
            format!("these statements assume that the table {guess} column \"{name}\", which left the profile earlier"),
        )
        .with_hint(
            "If that is wrong, describe the table in a profile of its own, and pass it as option \"from_profile\".",
        )
    }));
    steps.iter_mut().for_each(|step| step.statement.push_str(&options.terminator));
    Ok(Warned { value: steps, warnings })
}

fn refuse_breaking(edits: &[Edit], profile: &Profile, alter: &AlterOptions) -> Result<()> {
    let mut changed = edits.iter().filter(|edit| edit.is_breaking).filter_map(|edit| {
        let (before, after) = (&edit.before.as_ref()?.source, &profile.columns[edit.wanted.as_ref()?.index]);
        Some(format!("column \"{}\" changed from {} to {}", after.name, describe_type(before), describe_type(after)))
    });
    let Some(first) = changed.next().filter(|_| !alter.allow_breaking) else { return Ok(()) };
    let others: String = changed.take(100).map(|other| format!(" Also, {other}.")).collect();
    Err(Error::new(Code::TypeConflict, first)
        .with_detail(format!("No type holds both without loss.{others}"))
        .with_hint("Option \"allow_breaking\" gives statements that convert the values that the table holds."))
}

/// Renames that take each other's names cannot run one by one.
fn swaps_names(edits: &[Edit]) -> bool {
    let renamed = || {
        edits
            .iter()
            .filter_map(|edit| Some((&edit.before.as_ref()?.target.name, &edit.wanted.as_ref()?.name)))
            .filter(|(old, new)| old != new)
    };
    renamed().any(|(_, new)| renamed().any(|(old, _)| old == new))
}

struct Writer<'a> {
    dialect: &'a Dialect,
    table: TableName<'a>,
    profile: &'a Profile,
    options: &'a RenderOptions,
    alter: &'a AlterOptions,
}

impl Writer<'_> {
    fn is_uncertain(&self, edit: &Edit) -> bool {
        edit.before.as_ref().is_some_and(|before| before.is_uncertain)
    }

    /// What frees room in the row comes first.
    /// Drops come last: a table cannot lose its only column, and a failure before them has lost nothing.
    fn in_safe_order<'e>(&self, edits: &'e [Edit]) -> impl Iterator<Item = &'e Edit> {
        let mut ordered: Vec<_> = edits.iter().collect();
        ordered.sort_by_key(|edit| (edit.wanted.is_none(), !edit.makes_room));
        ordered.into_iter()
    }

    fn act(&self, action: Action, column: &TargetColumn, old_name: &str, note: String) -> Vec<AlterStep> {
        let (quote, literal) = (self.dialect.names.quote, self.dialect.literal);
        let (table, old_column) = (self.table.quoted(), quote.apply(old_name));
        let values = [
            ("table", &*table),
            ("column", &quote.apply(&column.name)),
            ("old_column", &old_column),
            ("type", &column.sql_type),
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

    fn add_action(&self, column: &TargetColumn) -> Option<Action> {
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
    fn in_place(&self, edit: &Edit) -> Option<Vec<AlterStep>> {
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
                steps = self.add(
                    action,
                    &TargetColumn { name: before.target.name.clone(), ..column.clone() },
                    ", which returns, unless the table still has it",
                )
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
            // Where only scalars can be NULL, a column of NULLs cannot be converted to a nested type.
            if edit.is_first_nested() && matches!(self.dialect.create.nulls, Nulls::Wrapped(_)) {
                return None;
            }
            let (_, action) = rules.retype.iter().find(|(kinds, _)| kinds.contains(&retype))?;
            let verb = if edit.is_breaking { "Converts" } else { "Widens" };
            steps.extend(self.act(
                *action,
                column,
                "",
                format!("{verb} \"{}\" from {}.", column.name, before.target.sql_type),
            ));
        }
        let is_now_nullable =
            before.source.nullable() == Some(false) && self.profile.columns[column.index].nullable() == Some(true);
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
        let (_, action) = self.dialect.alter.retype.iter().find(|(kinds, _)| kinds.contains(&retype))?;
        Some(self.act(*action, &kept, "", format!("Widens \"{}\", to make room in the row.", kept.name)))
    }

    /// A column that the profile no longer has: at its widest, and open to the rows that will lack it.
    fn left_over(&self, column: &TargetColumn) -> TargetColumn {
        let mut kept = TargetColumn { not_null: false, ..column.clone() };
        kept.retype(self.dialect, column.widest.clone());
        kept
    }

    fn rebuild(&self, edits: &[Edit]) -> Result<Vec<AlterStep>> {
        let quote = self.dialect.names.quote;
        let (mut columns, mut names, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for edit in edits {
            let kept = || {
                edit.before.as_ref().filter(|_| !self.alter.drop_columns).map(|before| self.left_over(&before.target))
            };
            let Some(column) = edit.wanted.clone().or_else(kept) else { continue };
            let has_values = !(edit.is_first_nested() || (self.is_uncertain(edit) && self.alter.drop_columns));
            if let Some(before) = edit.before.as_ref().filter(|_| has_values) {
                names.push(quote.apply(&column.name));
                let value = quote.apply(&before.target.name);
                let value = arranged(self.dialect, &value, &before.target.widest.logical, &column.need.logical)
                    .unwrap_or(value);
                values.push(self.converted(&value, edit.retype, &column));
            }
            columns.push(column);
        }

        let (old, new) = (self.table.quoted(), self.table.sibling("_rebuild"));
        let created = create_table(
            self.dialect,
            &new,
            &columns,
            &RenderOptions { if_not_exists: false, ..self.options.clone() },
        )?;
        let why = format!(
            "{} cannot make this change in place, so the table is rebuilt. Add its keys, defaults and grants to the new one, and stop its writers.",
            self.dialect.name
        );
        let copy =
            format!("INSERT INTO {} ({})\nSELECT {}\nFROM {old}", new.quoted(), names.join(", "), values.join(", "));
        let rename = [
            ("table", &*new.quoted()),
            ("new_table", &old),
            ("new_name", &quote.apply(self.table.last_part())),
            ("table_text", &self.dialect.literal.apply(&new.quoted())),
            ("new_name_text", &self.dialect.literal.apply(self.table.last_part())),
        ];
        let later = [
            (copy, "Copies every row."),
            (format!("DROP TABLE {old}"), "Run this only if every step before it succeeded."),
            (fill(self.dialect.alter.rename_table, &rename), "Gives the new table the old name."),
        ];
        let step = |(statement, note): (String, &str)| AlterStep {
            statement,
            cost: Cost::Rebuild,
            transactional: self.dialect.alter.transactional,
            note: note.to_owned(),
        };
        Ok(created.into_iter().map(|statement| (statement, &*why)).chain(later).map(step).collect())
    }

    fn converted(&self, value: &str, retype: Option<Retype>, column: &TargetColumn) -> String {
        let Some(retype) = retype else { return value.to_owned() };
        let special =
            self.dialect.alter.casts.iter().find(|(kinds, _)| kinds.contains(&retype)).map(|(_, template)| *template);
        // An explicit cast would cut text that is too long, where an assignment fails.
        let standard = if matches!(
            retype,
            Retype::TextLength | Retype::TextToWidest | Retype::BinaryLength | Retype::BinaryToWidest
        ) {
            "{column}"
        } else {
            "CAST({column} AS {type})"
        };
        let sql = Mapper::new(self.dialect).map(&column.need).sql;
        fill(
            special.unwrap_or(standard),
            &[("column", value), ("type", &sql), ("type_text", &self.dialect.literal.apply(&sql))],
        )
    }
}
