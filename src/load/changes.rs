//! Applying a change list to a table: every value converts, or nothing changes.

mod check;
mod conversion;

use pgrx::pg_sys::{FunctionCallInfo, Oid};
use schema_profile_core::change_list::TableChange;
use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::workflow::Catalog;

use crate::catalog;
use crate::pg::pinned::PinnedSettings;
use crate::pg::relation::{self, Attribute};
use crate::pg::syscache::{self, quote_identifier};
use crate::pg::types::{self, BaseType};
use crate::pg::{query, spi, transaction};

use check::{Chain, Offender, Verdict};
use conversion::Conversion;

const MAX_NAME_BYTES: usize = 63;
/// Stands for a column in an expression until its last name is known. No name can hold it.
const COLUMN: &str = "\0";
/// An expression repeats the one before it, so a column that is converted over and over takes another rewrite.
const MAX_EXPRESSION_BYTES: usize = 64 << 10;

/// A column of the table as the list has left it so far.
struct Planned {
    name: String,
    base: BaseType,
    /// Unless it is new: how it was declared, and the index of its chain.
    original: Option<(Attribute, usize)>,
    /// Its `ADD COLUMN`, while that is put off.
    addition: Option<String>,
    /// The type and the expression that its conversions come to, while they are put off.
    retyping: Option<(Oid, i32, String)>,
}

impl Planned {
    fn take_retyping(&mut self) -> Vec<String> {
        let Some((id, modifier, using)) = self.retyping.take() else { return Vec::new() };
        let (name, original) = (quote_identifier(&self.name), self.original.as_ref().map(|(attribute, _)| attribute));
        let retype = format!(
            "TYPE {}{} USING {}",
            types::qualified_name(id, modifier),
            original.map(|attribute| attribute.collate_clause(id)).unwrap_or_default(),
            using.replace(COLUMN, &name)
        );
        let storage = original.map(|attribute| attribute.storage_actions(id)).unwrap_or_default();
        [&*retype].into_iter().chain(storage).map(|action| format!("ALTER COLUMN {name} {action}")).collect()
    }
}

pub struct Plan {
    table: Oid,
    /// The extension's, quoted.
    schema: String,
    chains: Vec<Chain>,
    /// What follows `ALTER TABLE t`, for each statement.
    statements: Vec<String>,
    /// Held from when the list's types are looked up, under the caller's settings, until the plan is done with.
    _settings: PinnedSettings,
}

impl Plan {
    /// Whatever may rewrite the table is put off to one last statement.
    pub fn new(call: FunctionCallInfo, table: Oid, changes: &[TableChange]) -> Result<Self> {
        let schema = quote_identifier(&syscache::schema_name(syscache::schema_of(call)));
        let mut draft = Draft { table, schema, columns: Vec::new(), chains: Vec::new(), statements: Vec::new() };
        for (index, attribute) in relation::attributes(table)?.into_iter().enumerate() {
            let (name, base) = (attribute.name.clone(), BaseType::of(attribute.type_id, attribute.type_modifier));
            draft.chains.push(Chain { column: name.clone(), steps: Vec::new() });
            draft.columns.push(Planned {
                name,
                base,
                original: Some((attribute, index)),
                addition: None,
                retyping: None,
            });
        }
        for change in changes {
            pgrx::check_for_interrupts!();
            draft.take(change)?;
        }
        draft.chains.retain(|chain| !chain.steps.is_empty());
        let has_names = draft.chains.iter().flat_map(|chain| &chain.steps).any(Conversion::has_object_names);
        let _settings = PinnedSettings::begin().with_search_path(has_names);
        draft.flush(true);
        let Draft { schema, chains, statements, .. } = draft;
        Ok(Self { table, schema, chains, statements, _settings })
    }

    /// Tries each conversion on each row, with no more than a reader's lock.
    pub fn validate(mut self) -> Result<Verdict> {
        check::check(self.table, &mut self.chains, &self.schema)
    }

    fn run(self) {
        let name = relation::qualified_name(self.table);
        self.statements.iter().for_each(|actions| spi::run_once(&format!("ALTER TABLE {name} {actions}")));
    }
}

/// A plan, part of the way through its list.
struct Draft {
    table: Oid,
    schema: String,
    columns: Vec<Planned>,
    chains: Vec<Chain>,
    statements: Vec<String>,
}

impl Draft {
    fn take(&mut self, change: &TableChange) -> Result<()> {
        match change {
            TableChange::Append { column, sql_type } => {
                let ((id, modifier), name) = (query::resolve_type(sql_type)?, self.new_name(column)?);
                let addition =
                    format!("ADD COLUMN {} {}", quote_identifier(column), types::qualified_name(id, modifier));
                let base = BaseType::of(id, modifier);
                self.columns.push(Planned { name, base, original: None, addition: Some(addition), retyping: None });
            }
            TableChange::Delete { column } => {
                let index = self.find_added(column)?;
                self.columns.remove(index);
                self.statements.push(format!("DROP COLUMN {}", quote_identifier(column)));
            }
            TableChange::Rename { column, to } => {
                let index = self.find_added(column)?;
                self.columns[index].name = self.new_name(to)?;
                self.statements.push(format!("RENAME COLUMN {} TO {}", quote_identifier(column), quote_identifier(to)));
            }
            TableChange::Convert { column, sql_type } => {
                let ((id, modifier), index) = (query::resolve_type(sql_type)?, self.find_added(column)?);
                let column = &mut self.columns[index];
                let conversion = Conversion::new(column.base.clone(), id, modifier)?;
                let value = column.retyping.as_ref().map_or(COLUMN, |(.., using)| using);
                // The same conversion as in the check, so a row that the check could not see is not harmed either.
                let using = conversion.value_of(&conversion.text_of(value), &self.schema);
                let is_long = using.len() > MAX_EXPRESSION_BYTES;
                (column.base, column.retyping) = (conversion.to.clone(), Some((id, modifier, using)));
                if let Some((_, chain)) = column.original {
                    self.chains[chain].steps.push(conversion);
                }
                if is_long {
                    self.flush(true);
                }
            }
        }
        Ok(())
    }

    /// Makes one statement of the additions that were put off, and of the conversions if asked.
    fn flush(&mut self, with_conversions: bool) {
        let mut actions = Vec::new();
        for column in &mut self.columns {
            actions.extend(column.addition.take());
            if with_conversions {
                actions.extend(column.take_retyping());
            }
        }
        if !actions.is_empty() {
            self.statements.push(actions.join(", "));
        }
    }

    /// The index of a column, which the statements so far will have added.
    fn find_added(&mut self, name: &str) -> Result<usize> {
        let index = self.find(name)?;
        if self.columns[index].addition.is_some() {
            self.flush(false);
        }
        Ok(index)
    }

    fn find(&self, name: &str) -> Result<usize> {
        self.columns.iter().position(|column| column.name == name).ok_or_else(|| {
            let names: Vec<_> = self.columns.iter().map(|column| &*column.name).collect();
            Error::new(
                Code::UndefinedColumn,
                format!(
                    "column \"{}\" of table {} does not exist",
                    excerpt(name),
                    relation::qualified_name(self.table)
                ),
            )
            .with_hint(format!("At that point in the list its columns are: {}.", excerpt(&names.join(", "))))
        })
    }

    fn new_name(&self, name: &str) -> Result<String> {
        if name.is_empty() || name.len() > MAX_NAME_BYTES {
            return Err(Error::new(Code::InvalidName, format!("invalid column name \"{}\"", excerpt(name)))
                .with_hint("A name has 1 to 63 bytes."));
        }
        if self.columns.iter().any(|column| column.name == name) {
            let message = format!("column \"{name}\" of table {} already exists", relation::qualified_name(self.table));
            return Err(
                Error::new(Code::DuplicateColumn, message).with_hint("Delete or rename it earlier in the list.")
            );
        }
        Ok(name.to_owned())
    }
}

/// Checks the list, applies it and logs it.
pub fn apply(call: FunctionCallInfo, table: Oid, changes: &[TableChange]) -> Result<()> {
    catalog::open(call, |catalog| catalog.ensure_set_up())?;
    if changes.is_empty() {
        return Ok(());
    }
    if changes.iter().any(|change| matches!(change, TableChange::Convert { .. })) {
        // Only writers wait for the check. Its locks end with it: to keep them while waiting for a stronger one would
        // deadlock with a reader that goes on to write.
        transaction::read_only(|| {
            lock(table, "EXCLUSIVE")?;
            ensure_none_fails(table, Plan::new(call, table, changes)?.validate()?)
        })?;
    }
    lock(table, "ACCESS EXCLUSIVE")?;
    Plan::new(call, table, changes)?.run();
    catalog::open(call, |catalog| catalog.log_changes(table, changes))
}

/// By the statement, which checks privileges and takes in partitions.
fn lock(table: Oid, mode: &str) -> Result<()> {
    let name = relation::qualified_name(table);
    spi::run_once(&format!("LOCK TABLE {name} IN {mode} MODE"));
    if relation::find(&name) == Some(table) {
        return Ok(());
    }
    Err(Error::new(Code::Serialization, format!("table {name} was replaced while its changes waited"))
        .with_hint("Nothing was changed. Try again."))
}

fn ensure_none_fails(table: Oid, Verdict { offenders, total }: Verdict) -> Result<()> {
    let name = relation::qualified_name(table);
    if total > 0 {
        let line = |offender: &Offender| {
            let value = offender.value.as_deref().map_or("NULL".to_owned(), |value| format!("\"{}\"", excerpt(value)));
            format!("Column \"{}\", row {}, value {value}: {}.", offender.column_name, offender.row_id, offender.reason)
        };
        return Err(Error::new(
            Code::InvalidText,
            format!("{total} {} of table {name} cannot be converted", if total == 1 { "value" } else { "values" }),
        )
        .with_detail(offenders.iter().map(line).collect::<Vec<_>>().join("\n"))
        .with_hint("Nothing was changed. validate_changes gives these as rows; a row's id is its ctid."));
    }
    Ok(())
}
