//! Shares the `--option` arguments out among the calls that a command makes, and checks them before any file is read.

use schema_profile_core::diff::Refusal;
use schema_profile_core::error::Result;
use schema_profile_core::gate::Expectations;
use schema_profile_core::options::Options;
use schema_profile_core::render::RenderOptions;
use schema_profile_core::workflow::{Request, Session};
use serde_json::{Value, json};

use crate::input::{Content, Input};
use crate::session::Terminal;

pub struct Given<'a> {
    options: Options,
    session: &'a Terminal,
    format: &'a str,
}

pub fn one(key: &str, value: impl Into<Value>) -> Options {
    Options::new(json!({ key: value.into() })).expect("it is an object")
}

impl<'a> Given<'a> {
    pub fn new(pairs: Vec<(String, String)>, session: &'a Terminal, format: &'a str) -> Self {
        Self { options: Options::from_text(pairs), session, format }
    }

    pub fn select<T>(&mut self, read: impl FnOnce(&mut Options) -> Result<T>) -> Result<Options> {
        self.options.select(read)
    }

    /// A profile file has no options for reading.
    pub fn reading(&mut self, input: &Input) -> Result<Options> {
        let Content::Source(source) = &input.content else { return Ok(Options::default()) };
        self.options.select(|options| Request::read(self.session, source.clone(), self.format, options))
    }

    /// For an input that becomes the next version of a profile.
    pub fn following(&mut self, input: &Input) -> Result<Options> {
        Ok(self.reading(input)?.or(self.select(|options| options.flag("reset", false))?))
    }

    pub fn saving(&mut self, input: &Input) -> Result<Options> {
        let heading: &[_] = match input.content {
            Content::Source(_) => &["object_name", "object_path", "role"],
            Content::Profile(_) => &[],
        };
        let heading = self.select(|options| heading.iter().try_for_each(|key| options.text(key).map(drop)))?;
        let expect = match input.content {
            Content::Source(_) => {
                self.options.select(|it| Expectations::read(it, |text| self.session.parse_interval(text)))?
            }
            Content::Profile(_) => Options::default(),
        };
        Ok(self.following(input)?.or(heading).or(expect).or(self.select(Refusal::read)?))
    }

    pub fn profile_name(&mut self) -> Result<Option<String>> {
        self.options.text("profile_name")
    }

    pub fn diffing(&mut self, new: &Input) -> Result<Options> {
        let renames = self.select(|options| options.pairs("renames"))?;
        Ok(match new.content {
            Content::Source(_) => renames.or(self.following(new)?),
            Content::Profile(_) => renames,
        })
    }

    /// With the options that `more` reads. Statements have terminators unless the user says otherwise.
    pub fn rendering<T>(&mut self, more: impl FnOnce(&mut Options) -> Result<T>) -> Result<Options> {
        let chosen = self.select(|options| {
            RenderOptions::read(options)?;
            options.flag("strict", false)?;
            more(options)
        })?;
        Ok(chosen.or(one("terminator", true)))
    }

    /// Refuses a key that no call takes.
    pub fn finish(self) -> Result<()> {
        self.options.finish()
    }
}
