//! Applying a change list to a table: every value converts, or nothing changes.

use pgrx::pg_sys::{FunctionCallInfo, Oid};
use schema_profile_core::change_list::TableChange;
use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::measure::{Wire, convert_text};

use crate::pg::catalog::{self, quote_identifier};
use crate::pg::receive::{Receiver, Utf8Client};
use crate::pg::{query, relation, spi, transaction};
use crate::store;

const MAX_OFFENDERS: usize = 100;
const MAX_NAME_BYTES: usize = 63;

pub struct Offender {
    pub column_name: String,
    pub row_id: String,
    pub value: Option<String>,
    pub reason: String,
}

#[derive(Default)]
pub struct Verdict {
    pub offenders: Vec<Offender>,
    pub total: i64,
}

/// A column of the table as the list has left it so far.
struct Planned {
    name: String,
    is_array: bool,
    /// Its values' conversions, unless it is new.
    chain: Option<usize>,
}

/// The conversions that the values of one of the table's columns go through.
struct Chain {
    column: String,
    is_array: bool,
    steps: Vec<Receiver>,
}

pub struct Plan {
    table: Oid,
    chains: Vec<Chain>,
    /// What follows `ALTER TABLE t`.
    actions: Vec<String>,
}

/// An array's own text is not JSON, which is how lists are converted.
fn wants_json(target: &Wire) -> bool {
    matches!(target, Wire::Array { .. } | Wire::Json { .. })
}

fn as_text(column: &str, is_array: bool, target: &Wire) -> String {
    let column = quote_identifier(column);
    let value = if is_array && wants_json(target) { format!("pg_catalog.to_json({column})") } else { column };
    format!("{value}::pg_catalog.text")
}

impl Plan {
    pub fn new(call: FunctionCallInfo, table: Oid, changes: &[TableChange]) -> Result<Self> {
        let schema = quote_identifier(&catalog::schema_name(catalog::schema_of(call)));
        let (mut columns, mut plan) = (Vec::new(), Self { table, chains: Vec::new(), actions: Vec::new() });
        for attribute in relation::attributes(table)? {
            let is_array = relation::declared_type(attribute.type_id, -1).logical.is_nested();
            columns.push(Planned { name: attribute.name.clone(), is_array, chain: Some(plan.chains.len()) });
            plan.chains.push(Chain { column: attribute.name, is_array, steps: Vec::new() });
        }
        for change in changes {
            pgrx::check_for_interrupts!();
            let action = match change {
                TableChange::Append { column, sql_type } => {
                    let (id, modifier) = query::resolve_type(sql_type)?;
                    let is_array = relation::declared_type(id, modifier).logical.is_nested();
                    columns.push(Planned { name: plan.new_name(&columns, column)?, is_array, chain: None });
                    format!("ADD COLUMN {} {}", quote_identifier(column), relation::type_name(id, modifier))
                }
                TableChange::Delete { column } => {
                    columns.remove(plan.find(&columns, column)?);
                    format!("DROP COLUMN {}", quote_identifier(column))
                }
                TableChange::Rename { column, to } => {
                    let index = plan.find(&columns, column)?;
                    columns[index].name = plan.new_name(&columns, to)?;
                    format!("RENAME COLUMN {} TO {}", quote_identifier(column), quote_identifier(to))
                }
                TableChange::Convert { column, sql_type } => {
                    let ((id, modifier), index) = (query::resolve_type(sql_type)?, plan.find(&columns, column)?);
                    let (receiver, name) = (Receiver::new(id, modifier)?, relation::type_name(id, modifier));
                    let text = as_text(column, columns[index].is_array, &receiver.wire);
                    columns[index].is_array = matches!(receiver.wire, Wire::Array { .. });
                    columns[index]
                        .chain
                        .into_iter()
                        .zip([receiver])
                        .for_each(|(chain, receiver)| plan.chains[chain].steps.push(receiver));
                    // The same conversion as in the check, so a row that the check could not see is not harmed either.
                    let convert = format!(
                        "{schema}._profile_convert({text}, {}, {modifier}, NULL::{})",
                        id.to_u32(),
                        relation::base_type_name(id)
                    );
                    format!("ALTER COLUMN {} TYPE {name} USING {convert}", quote_identifier(column))
                }
            };
            plan.actions.push(action);
        }
        plan.chains.retain(|chain| !chain.steps.is_empty());
        Ok(plan)
    }

    fn find(&self, columns: &[Planned], name: &str) -> Result<usize> {
        columns.iter().position(|column| column.name == name).ok_or_else(|| {
            let names: Vec<_> = columns.iter().map(|column| &*column.name).collect();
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

    fn new_name(&self, columns: &[Planned], name: &str) -> Result<String> {
        if name.is_empty() || name.len() > MAX_NAME_BYTES {
            return Err(Error::new(Code::InvalidName, format!("invalid column name \"{}\"", excerpt(name)))
                .with_hint("A name has 1 to 63 bytes."));
        }
        if columns.iter().any(|column| column.name == name) {
            let message = format!("column \"{name}\" of table {} already exists", relation::qualified_name(self.table));
            return Err(
                Error::new(Code::DuplicateColumn, message).with_hint("Delete or rename it earlier in the list.")
            );
        }
        Ok(name.to_owned())
    }

    /// Tries each conversion on each row, with no more than a reader's lock.
    pub fn validate(&mut self) -> Result<Verdict> {
        let mut verdict = Verdict::default();
        if self.chains.is_empty() {
            return Ok(verdict);
        }
        let values: Vec<_> = (1..)
            .zip(&self.chains)
            .map(|(number, chain)| {
                format!("{} AS v{number}", as_text(&chain.column, chain.is_array, &chain.steps[0].wire))
            })
            .collect();
        let sql = format!(
            "SELECT ctid::pg_catalog.text, {} FROM {}",
            values.join(", "),
            relation::qualified_name(self.table)
        );
        query::for_each_text_row(&sql, "checked", |row| {
            for (chain, value) in self.chains.iter_mut().zip(&row[1..]) {
                let Err(reason) = chain.try_value(value.as_deref()) else { continue };
                verdict.total += 1;
                if verdict.offenders.len() < MAX_OFFENDERS {
                    let row_id = row[0].clone().unwrap_or_default();
                    verdict.offenders.push(Offender {
                        column_name: chain.column.clone(),
                        row_id,
                        value: value.clone(),
                        reason,
                    });
                }
            }
        })?;
        Ok(verdict)
    }
}

impl Chain {
    fn try_value(&mut self, value: Option<&str>) -> std::result::Result<(), String> {
        let mut text = value.map(std::borrow::Cow::Borrowed);
        for index in 0..self.steps.len() {
            let next_wants_json = self.steps.get(index + 1).map(|next| wants_json(&next.wire));
            let step = &mut self.steps[index];
            let field = text.map(|text| convert_text(&text, &step.wire)).transpose()?;
            if !step.may_refuse && next_wants_json.is_none() {
                break;
            }
            let _client = Utf8Client::begin();
            text = transaction::attempt(|| Ok(step.reprint(field.as_deref(), next_wants_json == Some(true))))?
                .map(Into::into);
        }
        Ok(())
    }
}

/// Checks the list, applies it and logs it.
pub fn apply(call: FunctionCallInfo, table: Oid, changes: &[TableChange]) -> Result<()> {
    store::open(call, |store| store.ensure_set_up())?;
    if changes.is_empty() {
        return Ok(());
    }
    // Writers wait from here on, and readers only while the table is rewritten.
    let name = relation::qualified_name(table);
    spi::run_once(&format!("LOCK TABLE {name} IN EXCLUSIVE MODE"));
    let mut plan = Plan::new(call, table, changes)?;
    let Verdict { offenders, total } = plan.validate()?;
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
    plan.actions.iter().for_each(|action| spi::run_once(&format!("ALTER TABLE {name} {action}")));
    store::open(call, |store| store.log_changes(table, changes))
}
