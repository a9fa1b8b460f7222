//! The form of each column's dates and numbers while rows are read, which is the one that measuring decides on.

use std::collections::HashMap;
use std::sync::{Arc, Mutex, OnceLock};

use schema_profile_core::control::lock;
use schema_profile_core::error::Result;
use schema_profile_core::model::NameIndex;
use schema_profile_core::source::{Decided, Form};
use schema_profile_core::stats::{Evidence, Judge, contradiction, disobedience};
use schema_profile_core::text::numbers::is_address;
use schema_profile_core::text::values::{Clue, Doubt, Topic};

use super::Input;
use crate::measure::survey;

/// Shared by all the files and threads of a job.
#[derive(Default)]
pub(crate) struct Forms {
    columns: Mutex<HashMap<String, Arc<ColumnForms>>>,
    /// The whole source is surveyed, but only once a doubtful value has turned up that nothing else settles.
    surveyed: OnceLock<Result<Vec<(String, Evidence)>>>,
}

/// For each topic, the form that every value of the column is held to once it is known.
#[derive(Default)]
pub(crate) struct ColumnForms([OnceLock<Option<Binding>>; 2]);

type Binding = (Decided<Form>, Authority);

#[derive(Clone, Copy, PartialEq)]
enum Authority {
    Option,
    Profile,
    Files,
}

impl Forms {
    /// Spellings of a name share their forms where the files' columns would be merged.
    pub fn of(&self, input: &Input, name: &str) -> Arc<ColumnForms> {
        let key = if input.job.options.case_sensitive { name.to_owned() } else { name.to_lowercase() };
        lock(&self.columns).entry(key).or_default().clone()
    }

    fn settle(&self, input: &Input, name: &str, doubt: Doubt) -> Result<Option<Decided<Form>>> {
        let surveyed = self.surveyed.get_or_init(|| survey(input.job)).as_ref().map_err(Clone::clone)?;
        let columns = || surveyed.iter().map(|(name, evidence)| (&**name, evidence));
        let (position, none) = (NameIndex::new(columns().map(|column| column.0)).find(name), Evidence::default());
        let evidence = position.map_or(&none, |position| &surveyed[position].1);
        Judge::new(columns(), &input.job.listing.files, input.options()).settle(name, evidence, doubt)
    }
}

impl ColumnForms {
    pub fn is_settled(&self, clue: Clue) -> bool {
        self.0[clue.topic() as usize].get().is_some()
    }

    /// The form in which to read `text`; `None` where two remain.
    #[inline]
    pub fn choose(&self, input: &Input, name: &str, clue: Clue, text: &str, line: u64) -> Result<Option<Form>> {
        let known = &self.0[clue.topic() as usize];
        let known = match known.get() {
            Some(known) => known,
            None => {
                let found = find(input, name, clue, text)?;
                known.get_or_init(|| found)
            }
        };
        match (known, clue) {
            (Some((known, Authority::Option)), Clue::Only(form)) if form != known.value => {
                Err(disobedience(name, known.value, Some(text), input.path(), line))
            }
            (Some((known, authority)), Clue::Only(form)) if form != known.value => {
                Err(contradiction(name, known, *authority == Authority::Profile, input.path(), line))
            }
            _ => Ok(known.as_ref().map(|known| known.0.value)),
        }
    }
}

#[cold]
fn find(input: &Input, name: &str, clue: Clue, text: &str) -> Result<Option<(Decided<Form>, Authority)>> {
    let (options, topic): (_, Topic) = (input.options(), clue.topic());
    if let Some(form) = options.form(topic) {
        return Ok(Some((Decided { value: form, file: None }, Authority::Option)));
    }
    if let Some(earlier) = options.earlier.form(name, topic) {
        return Ok(Some((earlier.clone(), Authority::Profile)));
    }
    let found = match clue {
        // It is a number only among others.
        Clue::Only(_) if is_address(text) => input.job.forms.settle(input, name, Doubt::Point)?,
        Clue::Only(form) => Some(Decided { value: form, file: Some(input.path().to_owned()) }),
        Clue::Either(doubt) => input.job.forms.settle(input, name, doubt)?,
    };
    Ok(found.map(|found| (found, Authority::Files)))
}
