//! The evidence of JSON values: which kinds a path holds, and the tree of evidence inside its arrays and objects.

use serde::{Deserialize, Serialize};

use super::fields::Fields;
use super::{Decision, Evidence, Judge};
use crate::error::{Code, Error, Result, excerpt};
use crate::model::{Field, LogicalType, MAX_NESTING, widen};
use crate::source::SourceFile;
use crate::stats::ValueBounds;
use crate::text::json_lengths::{Named, prints_alike};
use crate::text::values::Style;

#[derive(Clone, Copy)]
pub(super) enum Kind {
    Boolean,
    Number,
    String,
    Array,
    Object,
}

const KIND_NAMES: [&str; 5] = ["booleans", "numbers", "strings", "arrays", "objects"];

/// Empty for a column of CSV.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub(super) struct Json {
    /// A bit for each `Kind`.
    kinds: u8,
    /// The first file with each kind.
    #[serde(skip)]
    files: [u32; 5],
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub inside: Option<Box<Inside>>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(from = "Stored", into = "Stored")]
pub(super) struct Inside {
    pub element: Option<Evidence>,
    pub fields: Fields,
    /// The values of all keys. Once it is there, `fields` stays empty.
    pub map: Option<Evidence>,
    /// For a whole column: a type in which all its arrays and objects have been measured, and how far they reach in it.
    printed: Option<(LogicalType, ValueBounds)>,
}

impl Json {
    #[inline]
    pub fn add(&mut self, kind: Kind) {
        self.kinds |= 1 << kind as u8;
    }

    pub fn is_empty(&self) -> bool {
        self.kinds == 0
    }

    fn kinds(&self) -> impl Iterator<Item = usize> + use<> {
        let kinds = self.kinds;
        (0..KIND_NAMES.len()).filter(move |kind| kinds >> kind & 1 == 1)
    }

    fn is_mixed(&self) -> bool {
        self.kinds.count_ones() > 1
    }

    pub fn merge(&mut self, other: &Self) {
        for kind in other.kinds() {
            let is_first = self.kinds >> kind & 1 == 0 || other.files[kind] < self.files[kind];
            self.files[kind] = if is_first { other.files[kind] } else { self.files[kind] };
        }
        self.kinds |= other.kinds;
        match (&mut self.inside, &other.inside) {
            (Some(own), Some(other)) => own.merge(other),
            (None, other) => self.inside.clone_from(other),
            (_, None) => {}
        }
    }

    pub fn set_file(&mut self, file: usize) {
        self.files = [file as u32; 5];
        let Some(inside) = &mut self.inside else { return };
        inside.fields.entries.iter_mut().for_each(|field| field.first.0 = file);
        for child in inside.children() {
            child.signs.witnesses().for_each(|witness| witness.file = file);
            child.json.set_file(file);
        }
    }

    /// `None` for scalars of one kind.
    pub fn logical_type(&self, style: Style) -> Option<LogicalType> {
        if self.is_mixed() {
            return Some(LogicalType::Text);
        }
        self.inside.as_ref()?.logical_type(|_, child| Ok(child.logical_type(style))).ok()
    }
}

/// From a path to one below it.
enum Step<'a> {
    Element,
    MapValue,
    Field(&'a str),
}

impl Inside {
    fn children(&mut self) -> impl Iterator<Item = &mut Evidence> {
        let fields = self.fields.entries.iter_mut().map(|field| &mut field.evidence);
        self.element.iter_mut().chain(&mut self.map).chain(fields)
    }

    fn merge(&mut self, other: &Self) {
        for (own, other) in [(&mut self.element, &other.element), (&mut self.map, &other.map)] {
            other.iter().for_each(|other| own.get_or_insert_default().merge(other));
        }
        match &mut self.map {
            Some(values) => other.fields.entries.iter().for_each(|field| values.merge(&field.evidence)),
            None => self.fields.merge(&other.fields),
        }
        if self.map.is_some() || self.fields.keys.are_data() {
            self.become_map();
        }
        self.printed = self.printed.take().zip(other.printed.as_ref()).and_then(|(own, other)| {
            let both = widen(&[&own.0, &other.0], true)?;
            (prints_alike(&own.0, &both) && prints_alike(&other.0, &both)).then(|| (both, own.1.union(other.1)))
        });
    }

    pub fn become_map(&mut self) {
        let values = self.map.get_or_insert_default();
        std::mem::take(&mut self.fields).entries.iter().for_each(|field| values.merge(&field.evidence));
    }

    fn logical_type(&self, mut type_of: impl FnMut(Step, &Evidence) -> Result<LogicalType>) -> Result<LogicalType> {
        Ok(match (&self.element, &self.map) {
            (Some(element), _) => LogicalType::List(type_of(Step::Element, element)?.into()),
            (_, Some(values)) => LogicalType::Map(LogicalType::Text.into(), type_of(Step::MapValue, values)?.into()),
            _ => {
                let named = self.fields.named();
                let fields = named.iter().map(|(name, evidence)| {
                    Ok(Field { name: (*name).to_owned(), logical: type_of(Step::Field(name), evidence)? })
                });
                LogicalType::Struct(fields.collect::<Result<_>>()?)
            }
        })
    }

    pub fn value_bounds(&self, target: &LogicalType) -> Option<ValueBounds> {
        self.printed.as_ref().filter(|(own, _)| prints_alike(own, target)).map(|printed| printed.1)
    }
}

impl Evidence {
    /// Whether it has arrays or objects, whose lengths follow only from printing them in a type.
    pub fn is_nested(&self) -> bool {
        self.json.inside.is_some()
    }

    /// Notes how far all its arrays and objects reach in a type.
    pub fn set_printed(&mut self, logical: LogicalType, value_bounds: ValueBounds) {
        if let Some(inside) = &mut self.json.inside {
            inside.printed = Some((logical, value_bounds));
        }
    }

    /// Makes a map of each object that is one in the `whole` of which this is a part, since its keys are data.
    /// Says whether there were any.
    pub(in crate::stats) fn forget_keys(&mut self, whole: &Self) -> bool {
        let (Some(own), Some(whole)) = (&mut self.json.inside, &whole.json.inside) else { return false };
        let mut had_keys = whole.map.is_some() && !own.fields.entries.is_empty();
        if had_keys {
            own.become_map();
        }
        for (own, whole) in [(&mut own.element, &whole.element), (&mut own.map, &whole.map)] {
            own.iter_mut().zip(whole).for_each(|(own, whole)| had_keys |= own.forget_keys(whole));
        }
        let whole =
            Named::new(whole.fields.named().into_iter().map(|(name, whole)| (name.to_owned(), whole)).collect());
        for field in own.fields.entries.iter_mut().filter(|field| field.evidence.is_nested()) {
            if let Some(position) = whole.position(&field.name, &mut 0) {
                had_keys |= field.evidence.forget_keys(&whole.entries[position].1);
            }
        }
        // Its type names them too.
        own.printed.take_if(|_| had_keys);
        had_keys
    }

    /// See `Fields::paths`. `line` is that of the nearest key above.
    pub(super) fn list_paths(&self, line: u64, paths: &mut Vec<(u64, usize)>) {
        let Some(inside) = &self.json.inside else { return };
        for child in inside.element.iter().chain(&inside.map) {
            paths.push((line, 0));
            child.list_paths(line, paths);
        }
        inside.fields.list_paths(paths);
    }

    /// About how much memory it takes.
    pub(in crate::stats) fn weight(&self) -> usize {
        let mut paths = Vec::new();
        self.list_paths(0, &mut paths);
        paths.iter().map(|(_, name)| size_of::<super::fields::Field>() + 3 * name).sum()
    }
}

impl Judge<'_> {
    /// `None` for scalars of one kind.
    pub(super) fn decide_json(&self, path: &str, json: &Json, files: &[SourceFile]) -> Option<Result<Decision>> {
        if json.is_mixed() {
            return Some(Ok(Decision::text(Some(mixed_kinds(path, json, files)))));
        }
        let mut inner = Vec::new();
        let logical = json.inside.as_ref()?.logical_type(|step, evidence| {
            let path = match step {
                Step::Element => format!("{}[]", excerpt(path)),
                Step::MapValue => format!("{}{{}}", excerpt(path)),
                Step::Field(name) => format!("{}.{name}", excerpt(path)),
            };
            let mut decision = self.decide(&path, evidence)?;
            let logical = std::mem::replace(&mut decision.logical, LogicalType::Null);
            inner.append(&mut decision.inner);
            if decision.form.is_some() || decision.warning.is_some() {
                inner.push((path, decision));
            }
            Ok(logical)
        });
        Some(logical.map(|logical| Decision { logical, inner, ..Decision::text(None) }))
    }
}

fn mixed_kinds(path: &str, json: &Json, files: &[SourceFile]) -> Error {
    let (path, file_of) = (excerpt(path), |kind: usize| &files[json.files[kind] as usize].path);
    let message = match json.kinds().next().map(file_of).filter(|file| json.kinds().all(|kind| file_of(kind) == *file))
    {
        Some(file) => {
            let kinds = json.kinds().map(|kind| KIND_NAMES[kind]).collect::<Vec<_>>().join(" and ");
            format!("column \"{path}\" of file \"{file}\" holds {kinds}, which only text can hold together")
        }
        None => {
            let kinds: Vec<_> =
                json.kinds().map(|kind| format!("{} in \"{}\"", KIND_NAMES[kind], file_of(kind))).collect();
            format!("column \"{path}\" has types that only text can hold together: {}", kinds.join(", "))
        }
    };
    Error::new(Code::TypeConflict, message).with_hint("It is profiled as text. To keep a type, write its values alike.")
}

/// The levels one after another, each before those inside it, since serde_json reads only 128 levels of nesting.
#[derive(Serialize, Deserialize)]
struct Stored(Option<(LogicalType, ValueBounds)>, Vec<Level>);

/// The element, the map's values, and each field's name, line, position, flags and evidence; all without their insides.
#[derive(Serialize, Deserialize)]
struct Level(Option<Evidence>, Option<Evidence>, Vec<(String, u64, usize, [u8; 2], Evidence)>);

impl From<Inside> for Stored {
    fn from(mut inside: Inside) -> Self {
        let (mut stored, mut pending) = (Self(inside.printed.take(), Vec::new()), vec![inside]);
        while let Some(mut inside) = pending.pop() {
            let below: Vec<_> = inside.children().filter_map(|child| child.json.inside.take()).collect();
            pending.extend(below.into_iter().rev().map(|inside| *inside));
            let fields = inside.fields.entries.into_iter().map(|field| {
                (
                    field.name,
                    field.first.1,
                    field.first.2,
                    [field.is_apart, field.is_scattered].map(u8::from),
                    field.evidence,
                )
            });
            stored.1.push(Level(inside.element, inside.map, fields.collect()));
        }
        stored
    }
}

impl From<Stored> for Inside {
    fn from(Stored(printed, levels): Stored) -> Self {
        Self { printed, ..Self::restore(&mut levels.into_iter(), 0).unwrap_or_default() }
    }
}

impl Inside {
    fn restore(levels: &mut std::vec::IntoIter<Level>, depth: usize) -> Option<Self> {
        let Level(element, map, fields) = levels.next().filter(|_| depth <= MAX_NESTING)?;
        let mut inside = Self { element, map, ..Self::default() };
        for (name, line, at, [is_apart, is_scattered], evidence) in fields {
            let position = inside.fields.insert(&name, (0, line, at), is_apart != 0);
            inside.fields.entries[position].evidence = evidence;
            if is_scattered != 0 {
                inside.fields.scatter(position);
            }
        }
        for child in inside.children().filter(|child| child.json.kinds >= 1 << Kind::Array as u8) {
            child.json.inside = Self::restore(levels, depth + 1).map(Box::new);
        }
        Some(inside)
    }
}
