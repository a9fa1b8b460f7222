//! Warnings about a load as a whole: its location, its codecs and the size of its values.

use super::{Job, LoadSource};
use crate::error::{Code, Error, excerpt};

impl Job<'_> {
    pub(super) fn cautions(&self, source: &LoadSource) -> Vec<Error> {
        let unreachable = (self.loader.cautions.unreachable)(source.location, self.credential_name);
        let unreachable = unreachable.map(|(how, hint)| {
            let message = format!("{} cannot read from \"{}\"{how}", self.dialect.name, excerpt(source.location));
            Error::new(Code::Unsupported, message).with_hint(hint)
        });
        let long_values = self.targets.iter().filter_map(|target| {
            let (problem, hint) =
                self.loader.cautions.too_long(&target.requirement.logical, target.requirement.longest)?;
            let message = format!("column \"{}\": {problem}", excerpt(&target.source_name));
            Some(Error::new(Code::DoesNotFit, message).with_hint(hint))
        });
        unreachable.into_iter().chain(self.unknown_codec(source)).chain(long_values).chain(self.long_row()).collect()
    }

    fn unknown_codec(&self, source: &LoadSource) -> Option<Error> {
        let known = self.loader.cautions.codecs?;
        let codecs = source.compression?.to_lowercase();
        let is_unknown = |codec: &&str| !known.contains(codec) && !["", "none", "uncompressed"].contains(codec);
        let unknown = codecs.split(',').filter(is_unknown).collect::<Vec<_>>().join(", ");
        (!unknown.is_empty()).then(|| {
            let message = format!("{} is not known to read Parquet in {}", self.dialect.name, excerpt(&unknown));
            Error::new(Code::Unsupported, message).with_hint(format!("Write the files with {}.", known.join(" or ")))
        })
    }

    fn long_row(&self) -> Option<Error> {
        let most = self.loader.cautions.longest_row?;
        let bytes = self.targets.iter().filter_map(|target| target.requirement.longest).fold(0, u64::saturating_add);
        (bytes > most).then(|| {
            let (name, megabytes) = (self.dialect.name, most >> 20);
            let message =
                format!("a row can take {bytes} bytes, and {name} may refuse to load one of over {megabytes} MB");
            Error::new(Code::DoesNotFit, message)
                .with_detail("That is the sum of the columns' longest values, which need not be in one row.")
                .with_hint("If the load fails, write the longest columns to files of their own.")
        })
    }
}
