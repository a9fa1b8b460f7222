//! The statements that copy a table into a new one, for changes that the target cannot make in place.

use super::{AlterStep, Writer};
use crate::dialect::Cost;
use crate::error::Result;
use crate::render::convert::{Converter, Stored};
use crate::render::ddl::create_table;
use crate::render::edits::Edit;
use crate::render::options::RenderOptions;
use crate::render::plan::TargetColumn;
use crate::render::table_name::TableName;
use crate::render::template::fill;

impl Writer<'_> {
    pub(super) fn rebuild(&self, edits: &[Edit]) -> Result<Vec<AlterStep>> {
        let queries = Writer { dialect: self.dialect.in_queries(), table: self.table.in_queries(), ..*self };
        let quote = queries.dialect.names.quote;
        let (mut columns, mut names, mut values) = (Vec::new(), Vec::new(), Vec::new());
        let (measure, mut counted) = (&queries.dialect.measure, Vec::new());
        for edit in edits {
            let kept = || {
                let column = self.left_over(&edit.before.as_ref().filter(|_| !self.alter.drop_columns)?.target);
                Some(TargetColumn { name: edit.aside.clone().unwrap_or(column.name), ..column })
            };
            let Some(column) = edit.wanted.clone().or_else(kept) else { continue };
            let before = edit.before.as_ref().filter(|_| !(self.is_uncertain(edit) && self.alter.drop_columns));
            if let Some(old_name) = before.map(|before| quote.apply(&before.target.name))
                && let Some(value) = queries.converted(edit, &measure.column(&old_name))?
            {
                names.push(quote.apply(&column.name));
                values.push(value.sql);
                counted.extend(Self::keeps_nulls(edit).then(|| [old_name, quote.apply(&column.name)]));
            }
            columns.push(column);
        }

        if let Some(first) = columns.first().filter(|_| names.is_empty()) {
            // The rows still count.
            names.push(quote.apply(&first.name));
            values.push(Converter::new(queries.dialect).missing(&Stored::of_column(queries.dialect, first)));
        }

        let (new, aside) = (self.table.sibling("_rebuild"), self.table.sibling("_replaced"));
        let created = create_table(
            self.dialect,
            &new,
            &columns,
            &RenderOptions { if_not_exists: false, ..self.options.clone() },
        )?;
        let why = format!(
            "{} cannot make this change in place, so the table is rebuilt. Stop its writers. The new table lacks its grants, indexes, defaults and policies, and any keys that the options do not name: add them.",
            self.dialect.name
        );
        let (source, target) = (queries.table.quoted(), new.in_queries().quoted());
        let (names, values) = (names.join(", "), values.join(", "));
        let later = [
            (
                format!("INSERT INTO {target} ({names})\nSELECT {values}\nFROM {}", measure.table(&source)),
                "Copies every row.",
            ),
            (queries.proof([&source, &target], &counted), "Fails unless every row arrived."),
            (self.rename_table(&self.table, &aside), "Sets the old table aside."),
            (self.rename_table(&new, &self.table), "Gives the new table the old name."),
            (
                format!("DROP TABLE {}", aside.quoted()),
                "Run this only if every step before it succeeded, and once its grants and views have been moved.",
            ),
        ];
        let step = |(statement, note): (String, &str)| AlterStep {
            statement,
            cost: Cost::Rebuild,
            transactional: self.dialect.alter.transactional,
            note: note.to_owned(),
        };
        Ok(created.into_iter().map(|statement| (statement, &*why)).chain(later).map(step).collect())
    }

    fn rename_table(&self, from: &TableName, to: &TableName) -> String {
        let names = [
            ("table", &*from.quoted()),
            ("new_table", &to.quoted()),
            ("new_name", &self.dialect.names.quote.apply(to.last_part())),
            ("table_text", &self.dialect.literal.apply(&from.quoted())),
            ("new_name_text", &self.dialect.literal.apply(to.last_part())),
        ];
        fill(self.dialect.alter.rename_table, &names)
    }
}
