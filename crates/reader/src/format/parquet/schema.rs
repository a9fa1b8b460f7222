//! A file's schema as a tree, with the list and map spellings of older writers resolved.

use std::ops::Range;
use std::sync::Arc;

use parquet::basic::Repetition;
use parquet::file::metadata::FileMetaData;
use parquet::schema::types::{SchemaDescPtr, SchemaDescriptor, Type};
use schema_profile_core::fault::Outcome;
use schema_profile_core::model::{Field, LogicalType};
use schema_profile_core::stats::{Caution, FieldIds, Layout, LayoutColumn};

use super::leaf::{Annotation, Leaf, Physical};
use super::metadata::{Metadata, Writer, refine};

/// The most cautions, and the most unknown annotations, that are kept for one schema.
const MAX_NOTES: usize = 100;

#[derive(Clone, Copy)]
pub struct SchemaOptions {
    pub binary_as_string: bool,
    pub has_field_ids: bool,
}

pub struct Schema {
    /// The schema's bytes in the footer, by which the next file is seen to have the same.
    pub encoded: Vec<u8>,
    /// Of the file that this was built for.
    origin: FileMetaData,
    pub descriptor: SchemaDescPtr,
    pub writer: Writer,
    pub columns: Vec<Node>,
    /// In the order of the descriptor's columns.
    pub leaves: Vec<Leaf>,
    pub layout: Arc<Layout>,
}

pub struct Node {
    pub name: String,
    pub id: Option<i32>,
    /// The definition level from which the node is not null.
    pub defined: u32,
    pub leaves: Range<usize>,
    pub shape: Shape,
}

pub enum Shape {
    Leaf,
    /// A group without leaves, of which a file can store nothing.
    Empty,
    Struct(Vec<Node>),
    Variant(Vec<Node>),
    /// It has an entry from the next definition level on, and `repetition` continues it.
    List {
        repetition: u32,
        element: Box<Node>,
    },
    Map {
        repetition: u32,
        entry: Box<[Node; 2]>,
    },
}

impl Schema {
    pub fn new(file: &FileMetaData, encoded: &[u8], options: SchemaOptions) -> Outcome<Self> {
        let descriptor = file.schema_descr_ptr();
        let mut builder = Builder {
            descriptor: &descriptor,
            options,
            leaves: Vec::new(),
            path: Vec::new(),
            unknown_annotations: Vec::new(),
        };
        let columns = builder.children(descriptor.root_schema(), Levels::default())?;
        let Builder { leaves, unknown_annotations, .. } = builder;
        let writer = Writer::named(file.created_by().unwrap_or_default());
        let mut schema = Self {
            encoded: encoded.to_vec(),
            origin: file.clone(),
            descriptor,
            writer,
            columns,
            leaves,
            layout: Arc::default(),
        };
        let layout = schema.apply(Metadata::read(file.key_value_metadata().map_or(&[], Vec::as_slice)));
        Ok(Self { layout: Arc::new(Layout { unknown_annotations, ..layout }), ..schema })
    }

    /// Whether `file` has the same writer and key/value pairs, on which the leaves' meanings depend.
    pub fn has_metadata_of(&self, file: &FileMetaData) -> bool {
        (self.origin.created_by(), self.origin.key_value_metadata()) == (file.created_by(), file.key_value_metadata())
    }

    /// Gives the leaves the types and the calendar that their writer meant, and describes the resulting columns.
    fn apply(&mut self, metadata: Metadata) -> Layout {
        let Metadata { columns: meanings, calendar, mut cautions } = metadata;
        let mut columns = Vec::new();
        for node in &self.columns {
            let (stored, column) = (node.logical(&self.leaves), || node.name.clone());
            let leaves = &mut self.leaves[node.leaves.clone()];
            if let Some(meaning) = meanings.get(&node.name) {
                cautions.extend(meaning.extension.clone().map(|name| Caution::Extension { column: column(), name }));
                if meaning.leaves.len() == leaves.len() {
                    for (leaf, meant) in leaves.iter_mut().zip(&meaning.leaves) {
                        if let Some(logical) = meant.as_ref().and_then(|meant| refine(&leaf.meaning.logical, meant)) {
                            leaf.meaning.logical = logical;
                        }
                    }
                } else if meaning.leaves.iter().flatten().any(LogicalType::is_duration) {
                    cautions.push(Caution::Mismatch(column()));
                }
            }
            for leaf in leaves.iter_mut().filter(|leaf| leaf.meaning.logical.has_days()) {
                leaf.meaning.is_julian = calendar.applies_to(&leaf.meaning.logical);
                leaf.meaning.may_be_infinite = self.writer.writes_infinities && leaf.physical != Physical::Int96;
            }
            if leaves.iter().any(Leaf::is_julian_timestamp) {
                cautions.extend(calendar.zone.clone().map(|zone| Caution::LegacyZone { column: column(), zone }));
            }
            columns.push(node.describe(&self.leaves, stored));
        }
        cautions.truncate(MAX_NOTES);
        let has_legacy_calendar = self.leaves.iter().any(|leaf| leaf.meaning.is_julian);
        Layout { columns, cautions, has_legacy_calendar, ..Layout::default() }
    }
}

impl Node {
    /// `stored` is its type by the Parquet schema alone.
    fn describe(&self, leaves: &[Leaf], stored: LogicalType) -> LayoutColumn {
        let logical = self.logical(leaves);
        let physical = match leaves[self.leaves.clone()].first().filter(|_| logical == LogicalType::Null) {
            Some(leaf) if leaf.physical == Physical::Boolean => Some(LogicalType::Boolean),
            Some(_) => Some(LogicalType::signed(32)),
            None => Some(stored).filter(|stored| *stored != logical),
        };
        let required = self.defined == 0 && logical != LogicalType::Null;
        LayoutColumn { name: self.name.clone(), required, logical, physical, ids: self.ids(), field_key: None }
    }

    fn ids(&self) -> FieldIds {
        let parts = match &self.shape {
            Shape::Struct(fields) => &fields[..],
            Shape::List { element, .. } => std::slice::from_ref(&**element),
            Shape::Map { entry, .. } => &entry[..],
            _ => &[],
        };
        FieldIds::new(self.id, parts.iter().map(Self::ids).collect())
    }

    pub fn logical(&self, leaves: &[Leaf]) -> LogicalType {
        match &self.shape {
            Shape::Leaf => leaves[self.leaves.start].meaning.logical.clone(),
            Shape::Empty => LogicalType::Null,
            Shape::Variant(_) => LogicalType::Variant,
            Shape::Struct(fields) => LogicalType::Struct(
                fields.iter().map(|node| Field { name: node.name.clone(), logical: node.logical(leaves) }).collect(),
            ),
            Shape::List { element, .. } => LogicalType::List(element.logical(leaves).into()),
            Shape::Map { entry, .. } => {
                LogicalType::Map(entry[0].logical(leaves).into(), entry[1].logical(leaves).into())
            }
        }
    }
}

#[derive(Clone, Copy, Default)]
struct Levels {
    definition: u32,
    repetition: u32,
}

impl Levels {
    fn inside(self, field: &Type) -> Self {
        Self {
            definition: self.definition + u32::from(field.is_optional() || is_repeated(field)),
            repetition: self.repetition + u32::from(is_repeated(field)),
        }
    }
}

fn is_repeated(field: &Type) -> bool {
    field.get_basic_info().repetition() == Repetition::REPEATED
}

fn fields(field: &Type) -> &[Arc<Type>] {
    if field.is_group() { field.get_fields() } else { &[] }
}

struct Builder<'a> {
    descriptor: &'a SchemaDescriptor,
    options: SchemaOptions,
    leaves: Vec<Leaf>,
    path: Vec<&'a str>,
    unknown_annotations: Vec<String>,
}

impl<'a> Builder<'a> {
    fn children(&mut self, group: &'a Type, levels: Levels) -> Outcome<Vec<Node>> {
        fields(group).iter().map(|field| self.field(field, levels)).collect()
    }

    fn field(&mut self, field: &'a Type, outer: Levels) -> Outcome<Node> {
        let levels = outer.inside(field);
        self.path.push(field.name());
        let value = self.value(field, levels)?;
        self.path.pop();
        if !is_repeated(field) {
            return Ok(value);
        }
        let first_leaf = value.leaves.start;
        Ok(self.node(field, outer, first_leaf, Shape::List { repetition: levels.repetition, element: value.into() }))
    }

    fn node(&self, field: &Type, levels: Levels, first_leaf: usize, shape: Shape) -> Node {
        let leaves = first_leaf..self.leaves.len();
        let shape = if leaves.is_empty() { Shape::Empty } else { shape };
        let id =
            field.get_basic_info().has_id().then(|| field.get_basic_info().id()).filter(|_| self.options.has_field_ids);
        Node { name: field.name().to_owned(), id, defined: levels.definition, leaves, shape }
    }

    /// One occurrence of a field.
    fn value(&mut self, field: &'a Type, levels: Levels) -> Outcome<Node> {
        let first_leaf = self.leaves.len();
        let shape = match (Annotation::of(field), fields(field)) {
            (annotation, _) if field.is_primitive() => self.leaf(annotation)?,
            (Some(Annotation::Map), [entries]) if is_repeated(entries) && fields(entries).len() == 2 => {
                let (inner, entry) = (levels.inside(entries), fields(entries));
                let entry = [self.field(&entry[0], inner)?, self.field(&entry[1], inner)?].into();
                Shape::Map { repetition: inner.repetition, entry }
            }
            // A map without values is a list of its keys.
            (Some(Annotation::List | Annotation::Map), [repeated]) if is_repeated(repeated) => {
                self.list(field, repeated, levels.inside(repeated))?
            }
            (annotation, _) => {
                let fields = self.children(field, levels)?;
                let has_metadata =
                    fields.iter().any(|field| field.name == "metadata" && matches!(field.shape, Shape::Leaf));
                match annotation {
                    Some(Annotation::Scalar(LogicalType::Variant)) if has_metadata => Shape::Variant(fields),
                    None | Some(Annotation::Map) => Shape::Struct(fields),
                    Some(_) => {
                        self.note_unknown();
                        Shape::Struct(fields)
                    }
                }
            }
        };
        Ok(self.node(field, levels, first_leaf, shape))
    }

    /// The repeated field either wraps the element or, from older writers, is the element.
    fn list(&mut self, list: &Type, repeated: &'a Type, inner: Levels) -> Outcome<Shape> {
        let is_element = repeated.name() == "array" || repeated.name().strip_suffix("_tuple") == Some(list.name());
        let element = match fields(repeated) {
            [wrapped] if !is_element && !is_repeated(wrapped) => self.field(wrapped, inner)?,
            _ => self.value(repeated, inner)?,
        };
        Ok(Shape::List { repetition: inner.repetition, element: element.into() })
    }

    /// The crate has checked that the annotation suits the physical type.
    fn leaf(&mut self, annotation: Option<Annotation>) -> Outcome<Shape> {
        let mut leaf = Leaf::unannotated(&self.descriptor.columns()[self.leaves.len()])?;
        match annotation {
            Some(Annotation::Scalar(logical)) => leaf.meaning.logical = logical,
            Some(_) => self.note_unknown(),
            None if self.options.binary_as_string && leaf.physical == Physical::Bytes => {
                leaf.meaning.logical = LogicalType::Text
            }
            None => {}
        }
        self.leaves.push(leaf);
        Ok(Shape::Leaf)
    }

    fn note_unknown(&mut self) {
        if self.unknown_annotations.len() < MAX_NOTES {
            self.unknown_annotations.push(self.path.join("."));
        }
    }
}
