//! What a reader of rows has to be told about the files' metadata, once for all files.

use std::collections::{BTreeSet, HashMap};

use schema_profile_core::convert::Wire;
use schema_profile_core::error::{Code, Error, Result, excerpt};
use schema_profile_core::fault::Outcome;
use schema_profile_core::model::{DayRange, LogicalType};
use schema_profile_core::stats::{Caution, Layout, MAX_WARNINGS};

use super::flat;
use super::pages::Context;
use crate::rows::RowWriter;

#[derive(Default)]
pub(crate) struct Told {
    cautions: BTreeSet<Caution>,
    /// For each wanted number that a duration fills, the first file and the unit there.
    units: HashMap<usize, (String, &'static str)>,
}

impl Told {
    /// Warns of what concerns the whole file, or a column at one of `positions`.
    pub(super) fn heed_cautions(
        &mut self,
        context: &Context,
        positions: &[Option<usize>],
        path: &str,
        writer: &mut RowWriter,
    ) -> Outcome<()> {
        let schema = &context.file.schema;
        for caution in &schema.layout.cautions {
            let mut read = positions.iter().flatten().map(|position| &schema.columns[*position]);
            let node = read.find(|node| Some(&*node.name) == caution.column());
            let is_unread = caution.column().is_some() && node.is_none();
            if is_unread || self.cautions.len() >= MAX_WARNINGS || self.cautions.contains(caution) {
                continue;
            }
            let mut days = None;
            if let (Caution::LegacyZone { .. }, Some(node)) = (caution, node) {
                for group in context.file.row_groups() {
                    days = DayRange::union(days, flat::survey(context, group, node.leaves.clone())?.days);
                }
            }
            if caution.holds_for(days) {
                self.cautions.insert(caution.clone());
                writer.warnings.push(caution.warning(path));
            }
        }
        Ok(())
    }

    /// A duration that is read as a number gives its count, so all files must count the same unit.
    pub(super) fn check_units(
        &mut self,
        layout: &Layout,
        positions: &[Option<usize>],
        path: &str,
        writer: &mut RowWriter,
    ) -> Result<()> {
        for (index, (wanted, position)) in writer.wanted().iter().zip(positions).enumerate() {
            let is_number = matches!(wanted.wire, Wire::Integer(_) | Wire::Numeric(_) | Wire::Real | Wire::Double);
            let logical = position.map(|position| &layout.columns[position].logical);
            let Some(unit) = logical.filter(|t| is_number && t.is_duration()).map(LogicalType::unit_name) else {
                continue;
            };
            let (name, hint) = (excerpt(&wanted.name), "Read it as type interval, which keeps the unit.");
            match self.units.get(&index) {
                Some((first, other)) if *other != unit => {
                    let message =
                        format!("column \"{name}\" counts {other} in file \"{first}\", and {unit} in file \"{path}\"");
                    return Err(Error::new(Code::TypeConflict, message).with_hint(hint));
                }
                Some(_) => {}
                None => {
                    self.units.insert(index, (path.to_owned(), unit));
                    let message =
                        format!("column \"{name}\" of file \"{path}\" is a duration, and is read as a count of {unit}");
                    writer.warnings.push(Error::new(Code::DoesNotFit, message).with_hint(hint));
                }
            }
        }
        Ok(())
    }
}
