//! Option `refuse`: the changes that a save must not make.

use super::{Change, Severity};
use crate::error::{Code, Error, Result, excerpt};
use crate::options::Options;

/// The mildest severity that is refused.
#[derive(Clone, Copy)]
pub struct Refusal(Option<Severity>);

impl Refusal {
    pub fn read(options: &mut Options) -> Result<Self> {
        let choices = [Severity::Breaking, Severity::Alter].map(|severity| (severity.label(), severity));
        options.choice("refuse", &choices).map(Self)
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
        .with_hint("Nothing was stored. To accept the changes, save without the option, or set it to null."))
    }
}
