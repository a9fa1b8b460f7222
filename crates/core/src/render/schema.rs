//! A profile in the schema language of another tool.

mod avro;
mod dbt;
mod json_schema;
mod node;
mod odcs;
mod spark;

use super::options::{RenderOptions, Sizes};
use super::requirement::{TypeRequirement, Width};
use crate::control::cancel_point;
use crate::dialect::{self, Dialect};
use crate::error::{Code, Error, Result, Warned, excerpt};
use crate::model::{Column, LogicalType, Profile, pair_columns, widest};
use crate::options::Options;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Standard {
    Dbt,
    Avro,
    JsonSchema,
    Odcs,
    Spark,
}

impl Standard {
    pub const ALL: [(&str, Self); 5] = [
        ("dbt", Self::Dbt),
        ("avro", Self::Avro),
        ("json_schema", Self::JsonSchema),
        ("odcs", Self::Odcs),
        ("spark", Self::Spark),
    ];

    pub fn names() -> [&'static str; 5] {
        Self::ALL.map(|(name, _)| name)
    }

    pub fn find(name: &str) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|(known, _)| known.eq_ignore_ascii_case(name));
        found.map(|(_, standard)| standard).ok_or_else(|| {
            Error::invalid(format!("unrecognized standard \"{}\"", excerpt(name)))
                .with_hint(format!("Valid standards are: {}.", Self::names().join(", ")))
        })
    }
}

pub struct SchemaOptions {
    standard: Standard,
    dialect: Option<&'static Dialect>,
    name: Option<String>,
    is_model: bool,
    rendering: RenderOptions,
}

impl SchemaOptions {
    pub fn read(options: &mut Options, standard: Standard) -> Result<Self> {
        let dialect = options.text("dialect")?.map(|name| dialect::find(&name)).transpose()?;
        let is_model = options.choice("resource", &[("source", false), ("model", true)])?;
        let only_for = |key: &str, standards: &str| {
            Err(Error::invalid(format!("option \"{key}\" is only for {standards}")).with_hint("Leave it out."))
        };
        if dialect.is_some() && !matches!(standard, Standard::Dbt | Standard::Odcs) {
            return only_for("dialect", "standards dbt and odcs");
        }
        if is_model.is_some() && standard != Standard::Dbt {
            return only_for("resource", "standard dbt");
        }
        let rendering =
            RenderOptions { sizes: Sizes::read(options)?, partitions: Some(true), ..RenderOptions::default() };
        Ok(Self { standard, dialect, name: options.text("name")?, is_model: is_model == Some(true), rendering })
    }
}

/// What the standards can say of a column.
struct Described<'a> {
    name: &'a str,
    logical: LogicalType,
    nullable: bool,
    /// Of text: no value has more characters.
    length: Option<u64>,
    comment: Option<&'a str>,
    key_position: Option<u32>,
    labels: &'a [String],
    is_partition: bool,
    is_of_table: bool,
}

/// What does not fit, told once for each column.
#[derive(Default)]
struct Problems(Vec<Error>);

impl Problems {
    fn note(&mut self, column: &str, problem: &str) {
        let message = format!("column \"{}\": {problem}", excerpt(column));
        if self.0.last().is_none_or(|last| last.message != message) {
            self.0.push(Error::new(Code::DoesNotFit, message).with_hint("Edit the schema where that matters."));
        }
    }
}

pub fn render_schema(profile: &Profile, version: i32, options: &SchemaOptions) -> Result<Warned<String>> {
    if profile.columns.is_empty() {
        return Err(Error::new(Code::NotReady, format!("profile \"{}\" has no columns to render", profile.name))
            .with_hint("Save the profile again."));
    }
    let own_name = if profile.object_name.is_empty() { &profile.name } else { &profile.object_name };
    let (name, mut problems) = (options.name.as_deref().unwrap_or(own_name), Problems::default());
    let columns = describe(profile, options, &mut problems)?;
    let value = match options.standard {
        Standard::Dbt => dbt::render(profile, name, &columns, options, &mut problems)?.yaml(),
        Standard::Avro => avro::render(name, &columns, &mut problems).json(),
        Standard::JsonSchema => json_schema::render(name, &columns).json(),
        Standard::Odcs => odcs::render(profile, version, name, &columns, options, &mut problems)?.yaml(),
        Standard::Spark => spark::render(&columns, &mut problems).json(),
    };
    Ok(Warned { value, warnings: problems.0 })
}

fn describe<'a>(profile: &'a Profile, options: &SchemaOptions, problems: &mut Problems) -> Result<Vec<Described<'a>>> {
    // Avro and Spark need a precision for every decimal. The others take any number, as PostgreSQL does.
    let has_limits = matches!(options.standard, Standard::Avro | Standard::Spark);
    let like = dialect::find(if has_limits { "spark" } else { "postgresql" })?;
    let bounds = widest(&profile.bounds, &profile.columns);
    let described = |(column, bound): (&'a Column, usize)| {
        cancel_point();
        let (bound, detail, declaration) = (&bounds[bound], column.detail.as_ref(), column.declaration());
        let mut requirement = TypeRequirement::of(column, bound, profile.is_declared());
        if detail.is_none() {
            requirement = requirement.at_widest(bound);
        }
        if options.rendering.sizes != Some(Sizes::Measured) {
            requirement.allow_for_declaration(column, bound, like);
        }
        if let Some(caveat) = &requirement.caveat {
            problems.note(&column.name, caveat);
        }
        let is_mixed = declaration.is_some_and(|declaration| declaration.has_mixed_dimensions);
        Described {
            name: &column.name,
            nullable: column.nullable() != Some(false) || bound.nullable() == Some(true),
            length: match requirement.width {
                Width::Bytes(length) | Width::Declared(length) if requirement.logical.is_text() => Some(length),
                _ => None,
            },
            logical: if is_mixed { LogicalType::Variant } else { requirement.logical },
            comment: column.comment(),
            key_position: detail.and_then(|detail| detail.key_position),
            labels: declaration.map_or(&[], |declaration| &declaration.labels),
            is_partition: detail.is_some_and(|detail| detail.is_partition),
            is_of_table: declaration.is_some(),
        }
    };
    Ok(profile
        .columns
        .iter()
        .zip(pair_columns(&bounds, &profile.columns).into_iter().flatten())
        .map(described)
        .collect())
}
