//! Which files `load_profile` reads, and how.

use super::{Catalog, Format, Request, Session, Workflow};
use crate::convert::Nul;
use crate::error::{Code, Error, Result};
use crate::model::Profile;
use crate::options::Options;
use crate::source::ProfilePartitions;

impl<C: Catalog, S: Session> Workflow<'_, C, S> {
    /// The source is read as the profile's was, unless the options say otherwise. Takes the last of the options.
    pub fn load_request(
        &self,
        id: i64,
        profile: &Profile,
        source: Option<String>,
        mut options: Options,
    ) -> Result<Request> {
        let recorded = self.catalog.recorded(id)?;
        let recorded_format =
            recorded.file_format.clone().filter(|format| matches!(Format::find(format), Ok((_, Format::Files(_)))));
        let Some(path) = source.clone().or(recorded.source.clone().filter(|_| recorded_format.is_some())) else {
            return Err(Error::new(Code::NotReady, format!("profile \"{}\" has no recorded files", profile.name))
                .with_hint("Pass a source."));
        };
        let format = options.text("format")?.or(recorded_format).unwrap_or_else(|| "auto".to_owned());
        Request::read(self.session, path.clone(), &format, &mut options)?.for_files(self.session)?;
        let (nul, allows_source) = (Nul::read(&mut options)?, options.flag("allow_source", false)?);
        let follows_renames = options.flag("follow_renames", true)?;
        options.finish()?;
        // A time that chose among the recorded files says nothing about others.
        let replayed = match source {
            Some(_) => recorded.saved_options()?.without("modified_after"),
            None => self.replayed_options(id, &recorded)?,
        };
        let replayed = replayed.without("strict");
        let mut request = Request::read(self.session, path, &format, &mut options.or(replayed))?;
        (request.options.nul, request.follows_renames) = (nul, follows_renames);
        request.options.text.earlier = recorded.reading_of(request.format_name);
        if source.is_some() {
            request.options.profile_partitions = Some(ProfilePartitions::of(profile, recorded.source));
        } else if !allows_source {
            request.storer = self.catalog.storer(id, &recorded);
        }
        Ok(request)
    }
}
