//! Option `refuse`: the changes and alerts that stop a save.

use super::{Change, Severity};
use crate::error::{Code, Error, Result, excerpt};
use crate::gate::Alert;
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

    pub fn check(self, profile_name: &str, changes: &[Change], alerts: &[Alert]) -> Result<()> {
        let is_refused = |severity| self.0.is_some_and(|mildest| severity >= mildest);
        let alerts = Alert::beyond(alerts, changes).into_iter().filter(|alert| is_refused(alert.kind.severity()));
        let changes = changes.iter().filter(|change| is_refused(change.kind.severity()));
        let mut refused = changes.map(Change::to_string).chain(alerts.map(Alert::to_string)).peekable();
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
