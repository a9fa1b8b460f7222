//! The statements that copy a table into a new one, for changes that the target cannot make in place.

use super::{AlterStep, Writer};
use crate::dialect::{Cost, Retype};
use crate::error::Result;
use crate::render::ddl::create_table;
use crate::render::edits::Edit;
use crate::render::fields::arranged;
use crate::render::options::RenderOptions;
use crate::render::plan::TargetColumn;
use crate::render::template::fill;
use crate::render::types::Mapper;

impl Writer<'_> {
    pub(super) fn rebuild(&self, edits: &[Edit]) -> Result<Vec<AlterStep>> {
        let queries = Writer { dialect: self.dialect.in_queries(), table: self.table.in_queries(), ..*self };
        let quote = queries.dialect.names.quote;
        let (mut columns, mut names, mut values) = (Vec::new(), Vec::new(), Vec::new());
        for edit in edits {
            let kept = || {
                let column = self.left_over(&edit.before.as_ref().filter(|_| !self.alter.drop_columns)?.target);
                Some(TargetColumn { name: edit.aside.clone().unwrap_or(column.name), ..column })
            };
            let Some(column) = edit.wanted.clone().or_else(kept) else { continue };
            let has_values = !(edit.is_first_nested() || (self.is_uncertain(edit) && self.alter.drop_columns));
            if let Some(before) = edit.before.as_ref().filter(|_| has_values) {
                names.push(quote.apply(&column.name));
                let value = quote.apply(&before.target.name);
                let value =
                    arranged(queries.dialect, &value, &before.target.widest.logical, &column.requirement.logical)
                        .unwrap_or(value);
                values.push(queries.converted(&value, edit.retype, &column));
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
        let copy = format!(
            "INSERT INTO {} ({})\nSELECT {}\nFROM {}",
            new.in_queries().quoted(),
            names.join(", "),
            values.join(", "),
            queries.table.quoted()
        );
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
        let standard = if retype.is_length() { "{column}" } else { "CAST({column} AS {type})" };
        let sql = Mapper::new(self.dialect).map(&column.requirement).sql;
        fill(
            special.unwrap_or(standard),
            &[("column", value), ("type", &sql), ("type_text", &self.dialect.literal.apply(&sql))],
        )
    }
}
