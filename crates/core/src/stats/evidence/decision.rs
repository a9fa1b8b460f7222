//! The one decision on each column of a source. An option binds. Without one, the column's own values and the
//! profile's stored reading must agree; after them come the other columns of its kind, and last, convention.

use super::Evidence;
use super::seen::Seen;
use super::signs::Witness;
use crate::error::{Code, Error, Result, excerpt};
use crate::model::LogicalType;
use crate::source::{Decided, Form, SourceFile, TextOptions};
use crate::text::values::{Doubt, Style, Topic};

#[derive(Clone, Debug)]
pub struct Decision {
    pub logical: LogicalType,
    /// `None` for text, and where every value reads alike in both forms.
    pub form: Option<Decided<Form>>,
    pub warning: Option<Error>,
    /// By path, those for the values inside arrays and objects that have a form or a warning.
    pub inner: Vec<(String, Decision)>,
}

impl Decision {
    pub fn text(warning: Option<Error>) -> Self {
        Self { logical: LogicalType::Text, form: None, warning, inner: Vec::new() }
    }

    pub fn style(&self) -> Style {
        self.form.as_ref().map_or(Style::BOTH[0], |form| form.value.into())
    }
}

/// What the columns that are beyond doubt say about the others. Dates say nothing about numbers.
#[derive(Clone, Default)]
enum Votes {
    #[default]
    None,
    Agree(Decided<Form>),
    Differ,
}

pub struct Judge<'a> {
    files: &'a [SourceFile],
    options: &'a TextOptions,
    /// By topic.
    votes: [Votes; 2],
    /// Some column holds lists or decimal commas, so the point is no longer a matter of course.
    may_have_decimal_commas: bool,
}

impl<'a> Judge<'a> {
    /// `columns` are all that the source has, by name or path, each with the evidence of all its files.
    pub fn new<'b>(
        columns: impl IntoIterator<Item = (&'b str, &'b Evidence)>,
        files: &'a [SourceFile],
        options: &'a TextOptions,
    ) -> Self {
        let mut judge = Self { files, options, votes: Default::default(), may_have_decimal_commas: false };
        for (name, evidence) in columns {
            let has_form =
                evidence.first_sign().is_some() && evidence.signs.stray.is_none() && !evidence.is_addresses();
            let Some(topic) = evidence.topic().filter(|_| has_form) else { continue };
            let earlier = options.earlier.form(name, topic);
            if evidence.may_be_lists() && earlier.is_none() {
                judge.may_have_decimal_commas |=
                    matches!(evidence.seen, Seen::Numbers([_, seen]) if seen.has_fraction());
                continue;
            }
            let Ok(proof) = judge.proof(name, evidence, topic) else { continue };
            let Some(vote) = proof.or(earlier.cloned()) else { continue };
            let votes = &mut judge.votes[topic as usize];
            match votes {
                Votes::None => *votes = Votes::Agree(vote),
                Votes::Agree(others) if others.value == vote.value => {}
                _ => *votes = Votes::Differ,
            }
        }
        judge
    }

    pub fn decide(&self, name: &str, evidence: &Evidence) -> Result<Decision> {
        if let Some(decision) = self.decide_json(name, &evidence.json, self.files) {
            return decision;
        }
        let signs = &evidence.signs;
        let typed = |form: Option<Decided<Form>>| {
            let mut decision = Decision { form, ..Decision::text(None) };
            decision.logical = evidence.logical_type(decision.style());
            decision.form.take_if(|_| decision.logical.is_text());
            Ok(decision)
        };
        if evidence.is_addresses() {
            return Ok(Decision::text(None));
        }
        if signs.stray.is_some() {
            return Ok(Decision::text(self.stray_warning(name, evidence)));
        }
        let (Some(topic), Some(first_sign)) = (evidence.topic(), evidence.first_sign()) else { return typed(None) };
        let against = |form: Form| signs.proofs[1 - form.index()].as_ref();

        if let Some(form) = self.options.form(topic) {
            return match against(form) {
                None => typed(Some(Decided { value: form, file: None })),
                Some(_) if evidence.may_be_lists() => Ok(Decision::text(None)),
                Some(it) => Err(disobedience(name, form, it.value.as_deref(), self.path(it), it.line)),
            };
        }
        if let Some(earlier) = self.options.earlier.form(name, topic) {
            return match against(earlier.value) {
                None => typed(Some(earlier.clone())),
                Some(it) => Err(contradiction(name, earlier, true, self.path(it), it.line)),
            };
        }
        match self.proof(name, evidence, topic) {
            Err(contradiction) => Ok(Decision::text(Some(contradiction))),
            Ok(Some(_)) if evidence.may_be_lists() => Ok(Decision::text(Some(self.list_warning(name, first_sign)))),
            Ok(Some(proof)) => typed(Some(proof)),
            // No option could suit all the columns.
            Ok(None) if matches!(self.votes[topic as usize], Votes::Differ) => {
                let warning = self.ambiguity(name, first_sign, Code::TypeConflict);
                let hint = "The other columns differ in form, so it is profiled as text. Write them alike.";
                Ok(Decision::text(Some(warning.with_hint(hint))))
            }
            Ok(None) => {
                let doubt = if topic == Topic::Dates { Doubt::Date } else { Doubt::Point };
                let form = self.presumed(evidence, doubt);
                typed(Some(
                    form.ok_or_else(|| self.ambiguity(name, first_sign, Code::BadFile).with_hint(topic.hint()))?,
                ))
            }
        }
    }

    /// The form for a doubtful value of a column that is read into a declared type, where no option or stored reading
    /// gives one. `None` where nothing settles it.
    pub fn settle(&self, name: &str, evidence: &Evidence, doubt: Doubt) -> Result<Option<Decided<Form>>> {
        let is_on_topic = evidence.topic() == Some(doubt.topic());
        let proof = if is_on_topic { self.proof(name, evidence, doubt.topic())? } else { None };
        Ok(proof.or_else(|| self.presumed(evidence, doubt)).filter(|_| !evidence.is_addresses()))
    }

    /// The form that the column's own values prove.
    fn proof(&self, name: &str, evidence: &Evidence, topic: Topic) -> Result<Option<Decided<Form>>> {
        let proofs = topic.forms().into_iter().zip(&evidence.signs.proofs);
        let mut proofs: Vec<_> = proofs.filter_map(|(form, proof)| Some((form, proof.as_ref()?))).collect();
        proofs.sort_by_key(|(_, proof)| (proof.file, proof.line));
        let first = proofs.first().map(|(form, it)| Decided { value: *form, file: Some(self.path(it).to_owned()) });
        match (first, proofs.get(1)) {
            (Some(first), Some((_, it))) => Err(contradiction(name, &first, false, self.path(it), it.line)),
            (first, _) => Ok(first),
        }
    }

    /// The form of a column whose values all allow both.
    fn presumed(&self, evidence: &Evidence, doubt: Doubt) -> Option<Decided<Form>> {
        let is_unusual =
            evidence.signs.has_doubtful_comma || evidence.is_between_semicolons || self.may_have_decimal_commas;
        match &self.votes[doubt.topic() as usize] {
            Votes::Agree(form) => Some(form.clone()),
            Votes::None if doubt == Doubt::Point && !is_unusual => {
                Some(Decided { value: Form::DecimalPoint, file: None })
            }
            _ => None,
        }
    }

    fn path(&self, witness: &Witness) -> &str {
        &self.files[witness.file].path
    }

    fn ambiguity(&self, name: &str, it: &Witness, code: Code) -> Error {
        quoting(code, it.value.as_deref(), |value| {
            format!(
                "could not read file \"{}\" at line {}: {value} in column \"{}\" can be read in two ways, and so can \
                 the rest of the column",
                self.path(it),
                it.line,
                excerpt(name)
            )
        })
    }

    fn stray_warning(&self, name: &str, evidence: &Evidence) -> Option<Error> {
        let (signs, (it, reason)) = (&evidence.signs, evidence.signs.stray.as_ref()?);
        // Most of the values that say anything must have a type, or nearly so.
        let is_nearly_typed = evidence.has_nearly_typed_file
            && evidence.values.saturating_sub(signs.nulls) > signs.strays.saturating_mul(2)
            && evidence.seen.logical_type(evidence.style_index(Style::BOTH[0])).is_some();
        is_nearly_typed.then(|| self.text_warning(name, it).with_hint(reason.hint()))
    }

    fn list_warning(&self, name: &str, it: &Witness) -> Error {
        self.text_warning(name, it).with_detail("In a file with commas between fields, it may be a list or a code.").with_hint(
            "Set option \"decimal_separator\" to \",\" if such values are numbers, or to \".\" to keep them as text.",
        )
    }

    fn text_warning(&self, name: &str, it: &Witness) -> Error {
        quoting(Code::TypeConflict, it.value.as_deref(), |value| {
            format!(
                "column \"{}\" of file \"{}\" is text only because of values such as {value} at line {}",
                excerpt(name),
                self.path(it),
                it.line
            )
        })
    }
}

impl Evidence {
    /// A value whose reading depends on the form.
    fn first_sign(&self) -> Option<&Witness> {
        self.signs.proofs.iter().flatten().chain(&self.signs.doubt).next()
    }

    fn topic(&self) -> Option<Topic> {
        match self.seen {
            Seen::Numbers(_) => Some(Topic::Numbers),
            Seen::Stamps(_) => Some(Topic::Dates),
            _ => None,
        }
    }
}

/// A cached file's values are not known.
fn quoting(code: Code, value: Option<&str>, describe: impl Fn(&str) -> String) -> Error {
    let error = Error::quoting(code, value.unwrap_or_default(), describe);
    if value.is_some() { error } else { error.without_value() }
}

/// For a value that only the other form than the option's can read.
pub fn disobedience(column: &str, bound: Form, value: Option<&str>, path: &str, line: u64) -> Error {
    let ((option, given), column) = (bound.option(), excerpt(column));
    let describe = |value: &str| {
        format!(
            "could not read file \"{path}\" at line {line}: {value} in column \"{column}\" has {}, but option \
             \"{option}\" is \"{given}\"",
            bound.other().description()
        )
    };
    let hint = "Correct the option, or leave it out so that each column is read as its own values show.";
    quoting(Code::BadFile, value, describe).with_hint(hint)
}

/// For a value that only the other form than the `known` one can read. `is_stored` says that the profile holds that.
pub fn contradiction(column: &str, known: &Decided<Form>, is_stored: bool, path: &str, line: u64) -> Error {
    let origin = match &known.file {
        Some(file) => format!("in file \"{file}\""),
        None if is_stored => "in the profile".to_owned(),
        None => "by convention".to_owned(),
    };
    let message = format!(
        "column \"{}\" has {} {origin}, but {} at line {line} of file \"{path}\"",
        excerpt(column),
        known.value.description(),
        known.value.other().description()
    );
    let (option, value) = known.value.other().option();
    let hint = match is_stored {
        true => format!(
            "To load this file by itself, set option \"{option}\" to \"{value}\". If the whole source has changed its \
             form, save the profile with option \"reset\"."
        ),
        false => "Only text holds both. Write the values alike, or read the files of each form separately.".to_owned(),
    };
    Error::new(Code::BadFile, message).with_hint(hint)
}
