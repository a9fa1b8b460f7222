//! `export_profile` and `import_profile`.

use super::{Catalog, Session, Workflow};
use crate::diff::Refusal;
use crate::error::{Error, Result};
use crate::exchange::Document;
use crate::options::Options;

impl<C: Catalog, S: Session> Workflow<'_, C, S> {
    pub fn export_profile(&self, id: i64, mut options: Options) -> Result<Document> {
        let number = options.positive("version")?.map(|number| number as i32);
        options.finish()?;
        let version = self.catalog.version(&self.catalog.history(id)?, number)?;
        Ok(Document::of(self.catalog.heading(id)?, version))
    }

    pub fn import_profile(&self, document: &Document, mut options: Options) -> Result<i64> {
        let name = options.text("profile_name")?.or_else(|| document.heading.profile_name.clone());
        let (reset, refusal) = (options.flag("reset", false)?, Refusal::read(&mut options)?);
        options.finish()?;
        let name = name.filter(|name| !name.is_empty()).ok_or_else(|| {
            Error::invalid("the profile has no name")
                .with_hint("Give \"profile_name\" in the profile, or as an option.")
        })?;
        self.catalog.import(&name, document, |before| {
            let (columns, step) = document.fold_in(before, reset);
            refusal.check(&name, &step.changes, &[])?;
            Ok((columns, step))
        })
    }
}
