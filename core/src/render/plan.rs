//! The decisions about each column, which every render function shares.

use super::names::{Named, Namer, cased};
use super::options::{CommentSource, RenderOptions};
use super::types::{Mapper, Need};
use crate::dialect::{Dialect, NameRules};
use crate::error::{Code, Error, Result, Warned, excerpt};
use crate::model::{Column, LogicalType, Profile, Reading, pair_names, widest};

#[derive(Clone, Debug)]
pub struct TargetColumn {
    /// Its position in the profile, from 0.
    pub index: usize,
    pub source_name: String,
    pub name: String,
    pub sql_type: String,
    pub not_null: bool,
    pub comment: Option<String>,
    /// What does not fit, and why.
    pub problems: Vec<String>,
}

impl TargetColumn {
    pub fn warning(&self) -> Option<String> {
        (!self.problems.is_empty()).then(|| self.problems.join("; "))
    }
}

pub fn render_columns(
    profile: &Profile,
    dialect: &Dialect,
    options: &RenderOptions,
) -> Result<Warned<Vec<TargetColumn>>> {
    let bounds = widest(&profile.bounds, &profile.columns);
    let names = target_names(&bounds, dialect, options);
    let overrides = by_column(&profile.columns, &options.column_types, "column_types")?;
    let comments = comments(&profile.columns, &options.comments)?;
    let pairs = pair_names(bounds.iter().map(|bound| &*bound.name), profile.columns.iter().map(|column| &*column.name));

    let mut targets = Vec::new();
    for (index, (column, bound)) in profile.columns.iter().zip(pairs.into_iter().flatten()).enumerate() {
        if column.is_only_in_folders() && !options.partitions.unwrap_or(!dialect.loads_by_position) {
            continue;
        }
        let named = &names[bound];
        let need = Need::of(column, &bounds[bound], profile.kind == "COLUMNS");
        let not_null = options.not_null && column.nullable() == Some(false) && bounds[bound].nullable() != Some(true);
        let mut mapper = Mapper::new(dialect);
        mapper.problems.extend(
            named
                .problem
                .map(|problem| format!("its name {problem} in {}, and becomes \"{}\"", dialect.name, named.name)),
        );
        let sql_type = overrides[index].clone().unwrap_or_else(|| {
            let label = excerpt(&column.data_type);
            mapper.problems.extend(match need.reading {
                Reading::Opaque => {
                    Some(format!("type \"{label}\" says too little about its values, so it becomes text"))
                }
                Reading::Unrecognized => Some(format!("type \"{label}\" is unrecognized, so it becomes text")),
                Reading::Exact | Reading::EstimatedPrecision => None,
            });
            mapper.declare(&need, !not_null)
        });
        let (source_name, comment) = (column.name.clone(), comments[index].clone());
        targets.push(TargetColumn {
            index,
            source_name,
            name: named.name.clone(),
            sql_type,
            not_null,
            comment,
            problems: mapper.problems,
        });
    }
    if targets.is_empty() {
        return Err(Error::new(Code::NotReady, format!("profile \"{}\" has no columns to render", profile.name))
            .with_hint("Save the profile again."));
    }
    let warn = |target: &TargetColumn| {
        let message = format!("column \"{}\": {}", excerpt(&target.source_name), target.warning()?);
        Some(
            Error::new(Code::DoesNotFit, message)
                .with_hint("render_columns shows each decision, and option \"column_types\" overrides a type."),
        )
    };
    Ok(Warned { warnings: targets.iter().filter_map(warn).collect(), value: targets })
}

/// Names come from the bounds, which keep each column's first spelling and never lose a column. So every
/// version of a profile renders a column under one name, whatever happens to it or to its neighbours.
fn target_names(bounds: &[Column], dialect: &Dialect, options: &RenderOptions) -> Vec<Named> {
    let names = &dialect.names;
    let undotted = NameRules { forbidden_sequences: &["."], ..names.column };
    let groups_lists = dialect.types.nested.as_ref().is_some_and(|nested| nested.groups_dotted_lists);
    let mut namer = Namer::new(names);
    let assign = |column: &Column| {
        let is_grouped = groups_lists && matches!(column.logical_type(), LogicalType::List(_));
        namer.assign(
            &column.name,
            cased(&column.name, names, options.name_case),
            if is_grouped { &undotted } else { &names.column },
        )
    };
    bounds.iter().map(assign).collect()
}

fn comments(columns: &[Column], source: &CommentSource) -> Result<Vec<Option<String>>> {
    let provenance = |column: &Column| {
        let described = || {
            column.detail.as_ref().map_or_else(|| column.data_type.clone(), |detail| detail.logical_type.to_string())
        };
        Some(column.expression.clone().filter(|text| !text.is_empty()).unwrap_or_else(described))
    };
    match source {
        CommentSource::Nothing => Ok(vec![None; columns.len()]),
        CommentSource::Provenance => Ok(columns.iter().map(provenance).collect()),
        CommentSource::Given(given) => by_column(columns, given, "comments"),
    }
}

fn by_column(columns: &[Column], given: &[(String, String)], option: &str) -> Result<Vec<Option<String>>> {
    let mut values = vec![None; columns.len()];
    let positions = pair_names(columns.iter().map(|column| &*column.name), given.iter().map(|(name, _)| &**name));
    for ((name, value), position) in given.iter().zip(positions) {
        let position = position.ok_or_else(|| {
            let known: Vec<_> = columns.iter().map(|column| &*column.name).collect();
            Error::invalid(format!("column \"{}\" in option \"{option}\" is not in the profile", excerpt(name)))
                .with_hint(format!("Its columns are: {}.", excerpt(&known.join(", "))))
        })?;
        values[position] = Some(value.clone());
    }
    Ok(values)
}
