//! Option `refuse`: the changes that a save must not make.

use super::{Change, Severity};
use crate::error::{Code, Error, Result, excerpt};
use crate::options::Options;

/// The mildest severity that is refused.
#[derive(Clone, Copy)]
pub struct Refusal(Option<Severity>);

impl Refusal {
    /// The value that removes a stored gate.
    pub const NONE: &str = "none";

    pub fn read(options: &mut Options) -> Result<Self> {
        let [breaking, alter] =
            [Severity::Breaking, Severity::Alter].map(|severity| (severity.label(), Some(severity)));
        Ok(Self(options.choice("refuse", &[breaking, alter, (Self::NONE, None)])?.flatten()))
    }

    pub fn check(self, profile_name: &str, changes: &[Change]) -> Result<()> {
        let is_refused = |change: &&Change| self.0.is_some_and(|mildest| change.kind.severity() >= mildest);
        let mut refused = changes.iter().filter(is_refused).peekable();
        if refused.peek().is_none() {
            return Ok(());
        }
        let name = excerpt(profile_name);
        Err(Error::new(
            Code::Refused,
            format!("saving would change profile \"{name}\" in ways that option \"refuse\" forbids"),
        )
        .with_detail(Change::list(refused))
        .with_hint("Nothing was stored. To accept the changes this once, set the option to null; \"none\" removes it."))
    }
}
