//! The decisions about each column, which every render function shares.

use super::names::{Named, Namer, cased};
use super::options::{CommentSource, RenderOptions, Sizes};
use super::requirement::TypeRequirement;
use super::row_size::{spill, spills, too_long_tuple};
use super::types::Mapper;
use crate::dialect::{Dialect, NameRules, Unit};
use crate::error::{Code, Error, Result, Warned, excerpt};
use crate::model::{Column, LogicalType, Profile, Reading, pair_columns, pair_names, widest};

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
    /// What `sql_type` was chosen for, and what the column has asked for at most since the baseline.
    pub(super) requirement: TypeRequirement,
    pub(super) widest: TypeRequirement,
    pub(super) is_overridden: bool,
    /// Its row has another JDBC type than the widest since the baseline.
    pub(super) is_narrowed: bool,
    pub(super) name_problem: Option<String>,
    pub(super) comment_problem: Option<String>,
    pub(super) data_type: String,
}

impl TargetColumn {
    /// It has no SQL type until `retype` is called.
    pub(super) fn new(
        index: usize,
        column: &Column,
        name: String,
        requirement: TypeRequirement,
        widest: TypeRequirement,
    ) -> Self {
        Self {
            index,
            source_name: column.name.clone(),
            name,
            sql_type: String::new(),
            not_null: false,
            comment: None,
            problems: Vec::new(),
            requirement,
            widest,
            is_overridden: false,
            is_narrowed: false,
            name_problem: None,
            comment_problem: None,
            data_type: excerpt(&column.data_type),
        }
    }

    /// Chooses the type for a requirement, unless the caller has chosen it.
    pub(super) fn retype(&mut self, dialect: &Dialect, requirement: TypeRequirement) {
        let mut mapper = Mapper::new(dialect);
        mapper.problems.extend(self.name_problem.iter().chain(&self.comment_problem).cloned());
        self.not_null &= dialect.create.lists_hold_nulls || !matches!(requirement.logical, LogicalType::List(_));
        if !self.is_overridden {
            mapper.problems.extend(match requirement.reading {
                Reading::Opaque => {
                    Some(format!("type \"{}\" says too little about its values, so it becomes text", self.data_type))
                }
                Reading::Unrecognized => {
                    Some(format!("type \"{}\" is unrecognized, so it becomes text", self.data_type))
                }
                Reading::Exact | Reading::EstimatedPrecision => None,
            });
            mapper.problems.extend(requirement.caveat.clone());
            self.sql_type = mapper.declare(&requirement, !self.not_null);
        }
        (self.requirement, self.problems) = (requirement, mapper.problems);
    }

    pub(super) fn lift_limits(&mut self, options: &RenderOptions) {
        for (limited, unlimited) in [("VARCHAR(", "TEXT"), ("NUMERIC(", "NUMERIC")] {
            if let Some((_, dimensions)) = self.sql_type.strip_prefix(limited).and_then(|rest| rest.split_once(')'))
                && options.is_unbounded
                && !self.is_overridden
            {
                self.sql_type = format!("{unlimited}{dimensions}");
            }
        }
    }

    pub fn warning(&self) -> Option<String> {
        (!self.problems.is_empty()).then(|| self.problems.join("; "))
    }

    pub(super) fn as_warning(&self) -> Option<Error> {
        let message = format!("column \"{}\": {}", excerpt(&self.source_name), self.warning()?);
        Some(
            Error::new(Code::DoesNotFit, message)
                .with_hint("render_columns shows each decision, and option \"column_types\" overrides a type."),
        )
    }
}

pub fn render_columns(
    profile: &Profile,
    dialect: &Dialect,
    options: &RenderOptions,
) -> Result<Warned<Vec<TargetColumn>>> {
    let mut targets = plan_columns(profile, dialect, options)?;
    // ELTMaestro may write a narrower type than before. A new table has to take the earlier files too, while ALTERs
    // go on assuming that an existing one may have the narrow type.
    for target in targets.iter_mut().filter(|target| target.is_narrowed) {
        target.retype(dialect, target.widest.clone());
    }
    let (positions, too_wide) = spills(&targets, dialect);
    for position in positions {
        spill(&mut targets[position], dialect);
    }
    targets.iter_mut().for_each(|target| target.lift_limits(options));
    let too_wide = too_wide.or_else(|| too_long_tuple(&targets, profile, dialect));
    let left_out = left_out_partitions(profile, dialect, options);
    Ok(Warned {
        warnings: targets.iter().filter_map(TargetColumn::as_warning).chain(too_wide).chain(left_out).collect(),
        value: targets,
    })
}

/// A warning, where the dialect and not the caller has left them out.
pub(super) fn left_out_partitions(profile: &Profile, dialect: &Dialect, options: &RenderOptions) -> Option<Error> {
    let columns = profile.columns.iter().filter(|column| column.is_only_in_folders());
    let names: Vec<_> = columns.map(|column| format!("\"{}\"", excerpt(&column.name))).collect();
    (options.partitions.is_none() && dialect.loads_by_position() && !names.is_empty()).then(|| {
        let (noun, verb) = if names.len() == 1 { ("column", "is") } else { ("columns", "are") };
        let (names, dialect) = (names.join(", "), dialect.name);
        let message = format!("partition {noun} {names} {verb} left out for {dialect} without option \"partitions\"");
        Error::new(Code::DoesNotFit, message)
            .with_hint("Set it to true to load each partition with its values, or to false to do without them.")
    })
}

pub(super) fn plan_columns(profile: &Profile, dialect: &Dialect, options: &RenderOptions) -> Result<Vec<TargetColumn>> {
    let bounds = widest(&profile.bounds, &profile.columns);
    let names = target_names(&bounds, dialect, options);
    let overrides = by_column(&profile.columns, &options.column_types, "column_types")?;
    let comments = comments(&profile.columns, &options.comments)?;
    let pairs = pair_columns(&bounds, &profile.columns);

    let mut targets = Vec::new();
    for (index, (column, bound)) in profile.columns.iter().zip(pairs.into_iter().flatten()).enumerate() {
        if column.is_only_in_folders() && !options.partitions.unwrap_or(!dialect.loads_by_position()) {
            continue;
        }
        let (Named { name, problem }, bound) = (&names[bound], &bounds[bound]);
        let mut requirement = TypeRequirement::of(column, bound, profile.is_declared());
        let mut at_widest = requirement.at_widest(bound);
        if options.sizes != Some(Sizes::Measured) {
            requirement.allow_for_declaration(column, bound, dialect);
            at_widest.allow_for_declaration(column, bound, dialect);
        }
        let comment = comments[index].as_deref().map(|text| storable_comment(text, dialect));
        let mut target = TargetColumn {
            sql_type: overrides[index].clone().unwrap_or_default(),
            is_overridden: overrides[index].is_some(),
            is_narrowed: column.detail.is_none() && column.jdbc_id() != bound.jdbc_id(),
            not_null: options.not_null && column.nullable() == Some(false) && bound.nullable() != Some(true),
            comment_problem: (comment != comments[index])
                .then(|| format!("its comment loses what {} cannot store", dialect.name)),
            comment,
            name_problem: problem
                .map(|problem| format!("its name {problem} in {}, and becomes \"{name}\"", dialect.name)),
            ..TargetColumn::new(index, column, name.clone(), requirement.clone(), at_widest)
        };
        target.retype(dialect, requirement);
        targets.push(target);
    }
    if targets.is_empty() {
        return Err(Error::new(Code::NotReady, format!("profile \"{}\" has no columns to render", profile.name))
            .with_hint("Save the profile again."));
    }
    Ok(targets)
}

/// Names come from the bounds, which keep each column's first spelling and never lose a column. So every
/// version of a profile renders a column under one name, whatever happens to it or to its neighbours.
pub(super) fn target_names(bounds: &[Column], dialect: &Dialect, options: &RenderOptions) -> Vec<Named> {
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
    let own = |column: &Column| column.comment().map(str::to_owned);
    let provenance = |column: &Column| {
        let described = || {
            column.detail.as_ref().map_or_else(|| column.data_type.clone(), |detail| detail.logical_type.to_string())
        };
        Some(own(column).or(column.expression.clone()).filter(|text| !text.is_empty()).unwrap_or_else(described))
    };
    match source {
        CommentSource::Nothing => Ok(vec![None; columns.len()]),
        CommentSource::Own => Ok(columns.iter().map(own).collect()),
        CommentSource::Provenance => Ok(columns.iter().map(provenance).collect()),
        CommentSource::Given(given) => {
            let given = by_column(columns, given, "comments")?;
            Ok(given.into_iter().zip(columns).map(|(given, column)| given.or_else(|| own(column))).collect())
        }
    }
}

fn storable_comment(text: &str, dialect: &Dialect) -> String {
    let (mut room, unit) = dialect.create.longest_comment.unwrap_or((usize::MAX, Unit::Chars));
    let fit = |c: char| {
        room = room.checked_sub(unit.length_of(c))?;
        Some(c)
    };
    text.chars().map(|c| if (dialect.create.comment_allows)(c) { c } else { '\u{FFFD}' }).map_while(fit).collect()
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
