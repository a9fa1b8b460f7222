//! A whole profile as JSON. docs/export.md describes the form, which is not that of the side tables.

use serde_json::{Value, json};

use super::document_column::{read_column, without_nulls, write_column};
use super::fields::Fields;
use super::measurements::grow_measured;
use crate::diff::{Step, Version};
use crate::error::{Code, Error, Result, excerpt};
use crate::model::{Column, widest};
use crate::workflow::{object_name_of, object_path_of};

const FORMAT_VERSION: i64 = 1;
const HINT: &str = "A profile is {\"profile_name\": ..., \"columns\": [{\"name\": ..., \"type\": \"12|VARCHAR\", \"length\": 32, \"scale\": 0}]}.";

/// The header row, in plain text.
#[derive(Clone, Default)]
pub struct Heading {
    pub profile_name: Option<String>,
    pub profile_type: Option<String>,
    pub object_path: Option<String>,
    pub object_name: Option<String>,
    pub agent_args: Option<String>,
    pub created_by: Option<String>,
    pub updated_by: Option<String>,
}

impl Heading {
    /// That of a new profile, of which only the name is known.
    pub fn of_name(name: &str) -> Self {
        let [profile_name, profile_type, object_path, object_name, agent_args] =
            [name, "IMPORTED", object_path_of(name), object_name_of(name), ""].map(|text| Some(text.to_owned()));
        Self { profile_name, profile_type, object_path, object_name, agent_args, ..Self::default() }
    }

    /// The `old` heading, with what this one gives. The name stays.
    pub fn over(&self, old: Self) -> Self {
        Self {
            profile_name: old.profile_name,
            profile_type: self.profile_type.clone().or(old.profile_type),
            object_path: self.object_path.clone().or(old.object_path),
            object_name: self.object_name.clone().or(old.object_name),
            agent_args: self.agent_args.clone().or(old.agent_args),
            ..self.clone()
        }
    }
}

pub struct Document {
    pub heading: Heading,
    pub columns: Vec<Column>,
    /// Empty where they say no more than the columns.
    pub bounds: Vec<Column>,
}

impl Document {
    pub fn of(heading: Heading, version: Version) -> Self {
        let Version { columns, bounds, .. } = version;
        Self { heading, bounds: if bounds == widest(&[], &columns) { Vec::new() } else { bounds }, columns }
    }

    pub fn to_json(&self) -> Value {
        let list = |columns: &[Column]| columns.iter().map(write_column).collect::<Vec<_>>();
        let heading = &self.heading;
        let mut document = json!({
            "format_version": FORMAT_VERSION,
            "profile_name": heading.profile_name,
            "profile_type": heading.profile_type,
            "object_path": heading.object_path,
            "object_name": heading.object_name,
            "agent_args": heading.agent_args,
            "created_by": heading.created_by,
            "updated_by": heading.updated_by,
        });
        // The macro would copy them.
        document["columns"] = list(&self.columns).into();
        document["bounds"] = (!self.bounds.is_empty()).then(|| list(&self.bounds)).into();
        without_nulls(document)
    }

    pub fn parse(json: &str) -> Result<Self> {
        let mut top = Fields::parse(json, "the profile", HINT)?;
        if let Some(newer) = top.number("format_version", 1..=i32::MAX.into())?.filter(|n| *n > FORMAT_VERSION) {
            return Err(Error::new(
                Code::Unsupported,
                format!(
                    "the profile has format version {newer}, and this build of schema_profile reads {FORMAT_VERSION}"
                ),
            )
            .with_hint("Install the release that exported it."));
        }
        let heading = Heading {
            profile_name: top.text("profile_name")?,
            profile_type: top.text("profile_type")?,
            object_path: top.text("object_path")?,
            object_name: top.text("object_name")?,
            agent_args: top.text("agent_args")?,
            created_by: top.text("created_by")?,
            updated_by: top.text("updated_by")?,
        };
        let mut list = |key| top.columns(key)?.into_iter().map(read_column).collect::<Result<Vec<_>>>();
        let (columns, bounds) = (list("columns")?, list("bounds")?);
        top.finish()?;
        top.ensure(!columns.is_empty(), "there are no columns")?;
        // A file may repeat a name. In ELTMaestro's rows that is the mark of two writers.
        let mut names = std::collections::HashSet::new();
        if let Some(twice) = columns.iter().find(|column| !names.insert(&column.name) && column.detail.is_none()) {
            return Err(Error::invalid(format!("column \"{}\" is in the profile twice", excerpt(&twice.name)))
                .with_hint("Give each column its own name."));
        }
        Ok(Self { heading, columns, bounds })
    }

    pub fn is_measured(&self) -> bool {
        self.columns.iter().any(|column| column.detail.is_some())
    }

    /// What importing it after `before` gives: the columns to store, and the step that they make.
    pub fn fold_in(&self, before: &Version, reset: bool) -> (Vec<Column>, Step) {
        let earlier = if reset { &[][..] } else { &before.bounds };
        let columns = grow_measured(earlier, self.columns.clone());
        let mut step = before.step(&columns, reset);
        if !self.bounds.is_empty() {
            step.version.bounds = widest(&widest(earlier, &self.bounds), &columns);
        }
        (columns, step)
    }
}
