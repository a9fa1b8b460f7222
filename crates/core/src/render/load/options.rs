//! Where a load reads from, and under which credential.

use crate::dialect::{Dialect, Form, Load, Loader};
use crate::error::{Code, Error, Result, excerpt};
use crate::options::Options;
use crate::render::names::cased;
use crate::render::template::fill;

#[derive(Clone, Debug, Default)]
pub struct LoadOptions {
    pub(super) credential: Option<String>,
    /// The caller knows that the load may cover no more than the files of the last save.
    pub(super) saved_files_only: bool,
    /// All the options, for a load that passes them on.
    pub(super) given: Options,
}

impl LoadOptions {
    /// The option that names a credential is the dialect's own.
    pub fn read(options: &mut Options, dialect: &Dialect) -> Result<Self> {
        let credential = match &dialect.load {
            Load::Parquet(Loader { credential: Some(rule), .. }) => options.text(rule.option)?,
            _ => None,
        };
        Ok(Self { credential, saved_files_only: options.flag("saved_files_only", false)?, given: options.clone() })
    }

    pub(super) fn credential(&self, dialect: &Dialect, loader: &Loader, warnings: &mut Vec<Error>) -> String {
        let Some(rule) = &loader.credential else { return String::new() };
        let name = match (&self.credential, rule.absent) {
            (Some(name), _) => name,
            (None, Some(absent)) => return absent.to_owned(),
            (None, None) => {
                let message = format!(
                    "{} needs option \"{}\" to reach the files; the statements hold a placeholder",
                    dialect.name, rule.option
                );
                warnings.push(Error::invalid(message).with_hint("Give the name of one that exists there."));
                rule.option
            }
        };
        let parts: Vec<_> = name
            .split('.')
            .map(|part| dialect.names.quote.apply(&cased(part, &dialect.names, Default::default())))
            .collect();
        fill(rule.given, &[("name", &parts.join(".")), ("text", &dialect.literal.apply(name))])
    }

    pub(super) fn form<'a>(
        &self,
        dialect: &Dialect,
        loader: &'a Loader,
        location: &str,
        warnings: &mut Vec<Error>,
    ) -> Result<&'a Form> {
        ensure_usable(location)?;
        let suits = |form: &&Form| {
            form.prefixes
                .iter()
                .any(|prefix| location.get(..prefix.len()).is_some_and(|start| start.eq_ignore_ascii_case(prefix)))
        };
        Ok(loader.forms.iter().find(suits).unwrap_or_else(|| {
            let prefixes: Vec<_> = loader.forms.iter().flat_map(|form| form.prefixes).copied().collect();
            let warning =
                Error::new(Code::Unsupported, format!("{} cannot read from \"{}\"", dialect.name, excerpt(location)));
            warnings
                .push(warning.with_hint(format!("Give a location that starts with one of: {}", prefixes.join(" "))));
            &loader.forms[0]
        }))
    }
}

pub(crate) fn ensure_usable(location: &str) -> Result<()> {
    if location.trim().is_empty() {
        return Err(
            Error::invalid("location must not be empty").with_hint("Give the folder or file as the target knows it.")
        );
    }
    if has_secret(location) {
        return Err(Error::invalid("location must not hold a password, key or signature")
            .with_hint("Name a role, stage, integration or connection in the options instead."));
    }
    Ok(())
}

fn has_secret(location: &str) -> bool {
    let Some((_, rest)) = location.split_once("://") else { return false };
    let has_password =
        rest.split_once('@').is_some_and(|(user, _)| user.split('/').next().is_some_and(|start| start.contains(':')));
    let query = rest.split_once('?').map_or(String::new(), |(_, query)| query.to_lowercase());
    has_password
        || ["sig=", "signature=", "credential=", "token=", "secret", "key="].iter().any(|word| query.contains(word))
}
