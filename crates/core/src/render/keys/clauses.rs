//! Writes a table's keys into its `CREATE TABLE`.

use super::{Keys, key_column};
use crate::dialect::{Dialect, Place};
use crate::render::plan::TargetColumn;
use crate::render::table_name::TableName;
use crate::render::template::fill;

const PLACEHOLDERS: [&str; 4] = ["key_1", "key_2", "key_3", "key_4"];

pub(in crate::render) struct Keyed {
    /// It has more placeholders now, so that no name is taken for a part of it.
    pub template: String,
    pub values: Vec<(&'static str, String)>,
    /// What follows the columns, inside their parentheses.
    pub constraints: Vec<String>,
}

impl Keys {
    /// The column as its keys need it.
    pub(in crate::render) fn adapt(&self, dialect: &Dialect, column: &mut TargetColumn) {
        for (clause, _) in self.given(dialect).filter(|(_, names)| names.contains(&column.name)) {
            column.not_null |= clause.needs_not_null;
            if let Some((_, new)) = clause.replaces_type.filter(|(old, _)| old.eq_ignore_ascii_case(&column.sql_type)) {
                new.clone_into(&mut column.sql_type);
            }
        }
    }

    pub(in crate::render) fn write(&self, dialect: &Dialect, template: &str, columns: &[TargetColumn]) -> Keyed {
        let mut keyed = Keyed { template: template.to_owned(), values: Vec::new(), constraints: Vec::new() };
        let (mut properties, mut setting) = (Vec::new(), "");
        for ((clause, names), key) in self.given(dialect).zip(PLACEHOLDERS) {
            let mut values = Vec::new();
            for column in names.iter().filter_map(|name| columns.iter().find(|column| column.name == *name)) {
                let quoted = dialect.names.quote.apply(&column.name);
                let value = fill((clause.value)(&key_column(column)), &[("column", &quoted)]);
                values.push(if clause.place == Place::Property { dialect.literal.apply(&value) } else { value });
                if !column.not_null || column.is_overridden {
                    setting = clause.nullable_setting;
                }
            }
            let template = clause.several.filter(|_| values.len() > 1).unwrap_or(clause.template);
            let text = fill(template, &[("values", &values.join(", "))]);
            match clause.place {
                Place::Body => keyed.constraints.push(text.clone()),
                Place::After(mark) => keyed.template = keyed.template.replacen(mark, &format!("{mark} {{{key}}}"), 1),
                Place::Instead(mark) => keyed.template = keyed.template.replacen(mark, &format!("{{{key}}}"), 1),
                Place::End => keyed.template.push_str(&format!(" {{{key}}}")),
                Place::Property => properties.push(format!("{{{key}}}")),
            }
            keyed.values.push((key, text));
        }
        if !properties.is_empty() {
            keyed.template.push_str(&format!(" WITH ({})", properties.join(", ")));
        }
        keyed.template.push_str(setting);
        keyed
    }

    /// A partition keeps its name when its table is renamed, so that of a rebuild is told from the last by `mark`.
    pub(in crate::render) fn default_partition(
        &self,
        dialect: &Dialect,
        table: &TableName,
        if_not_exists: &str,
        mark: &str,
    ) -> Option<String> {
        let template = self.given(dialect).find_map(|(clause, _)| clause.default_partition)?;
        let partition = table.sibling(&if self.is_rebuild { format!("_{mark}") } else { "_default".to_owned() });
        let values =
            [("table", &*table.quoted()), ("partition", &partition.quoted()), ("if_not_exists", if_not_exists)];
        Some(fill(template, &values))
    }
}
