//! The load that is one call of this extension.

use serde_json::Value;

use super::options::ensure_usable;
use super::{LoadOptions, LoadSource};
use crate::dialect::Dialect;
use crate::error::{Code, Error, Result, Warned};
use crate::model::Profile;
use crate::render::options::RenderOptions;
use crate::render::table_name::TableName;
use crate::render::template::fill;

pub(super) fn render(
    template: &str,
    profile: &Profile,
    dialect: &Dialect,
    source: &LoadSource,
    table_name: Option<&str>,
    options: &RenderOptions,
    load: &LoadOptions,
) -> Result<Warned<Vec<String>>> {
    ensure_usable(source.location)?;
    if load.given.given().get("version").is_some_and(|version| !version.is_null()) {
        return Err(Error::new(Code::Unsupported, format!("{} loads by a profile's newest version", dialect.name))
            .with_hint("Leave out option \"version\"."));
    }
    let mut warnings = Vec::new();
    let table = TableName::resolve(profile, dialect, table_name, options, &mut warnings)?;
    let passed = load.given.clone().without("terminator").without("saved_files_only").without("version");
    let statement = fill(
        template,
        &[
            ("profile", &source.profile_id.to_string()),
            ("table_text", &dialect.literal.apply(&table.quoted())),
            ("path", &dialect.literal.apply(source.location)),
            ("options_text", &dialect.literal.apply(&Value::Object(passed.given().clone()).to_string())),
        ],
    );
    Ok(Warned { value: vec![statement + &options.terminator], warnings })
}
