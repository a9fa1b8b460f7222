//! A file's schema as a tree, with the list and map spellings of older writers resolved.

use std::ops::Range;
use std::sync::Arc;

use schema_profile_core::fault::{Fault, Outcome, ensure, ensure_name_fits};
use schema_profile_core::model::{Field, LogicalType, MAX_COLUMNS, MAX_NESTING};
use schema_profile_core::stats::{Caution, Layout, LayoutColumn};

use super::leaf::{Annotation, Leaf, Physical};
use super::metadata::{Metadata, Writer, refine};
use super::thrift::{BINARY, I32, Reader, STRUCT};
use crate::runtime::memory::Memory;

const MOST_WORTH_TELLING: usize = 100;
const OPTIONAL: i64 = 1;
const REPEATED: i64 = 2;
/// What the tree, the leaves and the layout take for each element, at most.
const BYTES_PER_ELEMENT: usize = 400;
const COPIES_OF_ELEMENT: usize = 10;

pub struct Schema {
    /// The schema's bytes in the footer, by which the same schema is recognized in the next file.
    pub encoded: Vec<u8>,
    /// The footer's key/value pairs and its writer's name, which have to be the same too.
    pub said: [Vec<u8>; 2],
    pub columns: Vec<Node>,
    pub leaves: Vec<Leaf>,
    pub layout: Arc<Layout>,
}

pub struct Node {
    pub name: String,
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

#[derive(Default)]
struct Element {
    name: String,
    physical: Option<i64>,
    fixed_width: i64,
    repetition: i64,
    children: u64,
    annotation: Option<Annotation>,
}

impl Schema {
    pub fn parse(reader: &mut Reader, binary_as_string: bool, memory: &Memory) -> Outcome<Self> {
        let encoded = reader.rest();
        let mut elements = Vec::new();
        reader.structs(|reader| {
            // A list takes three elements.
            if elements.len() > 3 * MAX_COLUMNS {
                return Err(Fault::PastLimit("columns", MAX_COLUMNS));
            }
            let start = reader.position;
            elements.push(Element::parse(reader)?);
            memory.charge(BYTES_PER_ELEMENT + COPIES_OF_ELEMENT * (reader.position - start))?;
            Ok(())
        })?;

        let mut builder = Builder {
            elements: &elements,
            binary_as_string,
            leaves: Vec::new(),
            path: Vec::new(),
            unknown_annotations: Vec::new(),
        };
        let root = builder.next()?;
        let columns = builder.children(root, Levels::default())?;
        ensure(builder.elements.is_empty(), "its schema has fields outside the root")?;
        let Builder { leaves, unknown_annotations, .. } = builder;
        if leaves.len() > MAX_COLUMNS {
            return Err(Fault::PastLimit("columns", MAX_COLUMNS));
        }
        let encoded = encoded[..encoded.len() - reader.rest().len()].to_vec();
        let layout = Arc::new(Layout { unknown_annotations, ..Layout::default() });
        Ok(Self { encoded, said: Default::default(), columns, leaves, layout })
    }

    /// Reads the leaves as their writer meant them, and completes the layout.
    pub fn honour(&mut self, metadata: Metadata, writer: Writer) {
        let Metadata { columns: meanings, calendar, mut cautions } = metadata;
        let mut columns = Vec::new();
        for node in &self.columns {
            let (stored, column) = (node.logical(&self.leaves), || node.name.clone());
            let leaves = &mut self.leaves[node.leaves.clone()];
            if let Some(meaning) = meanings.get(&node.name) {
                cautions.extend(meaning.extension.clone().map(|name| Caution::Extension { column: column(), name }));
                if meaning.leaves.len() == leaves.len() {
                    for (leaf, meant) in leaves.iter_mut().zip(&meaning.leaves) {
                        if let Some(logical) = meant.as_ref().and_then(|meant| refine(&leaf.logical, meant)) {
                            leaf.logical = logical;
                        }
                    }
                } else if meaning.leaves.iter().flatten().any(LogicalType::is_duration) {
                    cautions.push(Caution::Mismatch(column()));
                }
            }
            for leaf in leaves.iter_mut().filter(|leaf| leaf.logical.has_days()) {
                leaf.is_julian = calendar.applies_to(&leaf.logical);
                leaf.may_be_infinite = writer.writes_infinities && leaf.physical != Physical::Int96;
            }
            if leaves.iter().any(Leaf::is_julian_timestamp) {
                cautions.extend(calendar.zone.clone().map(|zone| Caution::LegacyZone { column: column(), zone }));
            }
            columns.push(node.describe(&self.leaves, stored));
        }
        cautions.truncate(MOST_WORTH_TELLING);
        let has_legacy_calendar = self.leaves.iter().any(|leaf| leaf.is_julian);
        let unknown_annotations = self.layout.unknown_annotations.clone();
        self.layout = Arc::new(Layout { columns, unknown_annotations, cautions, has_legacy_calendar });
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
        LayoutColumn { name: self.name.clone(), required, logical, physical }
    }

    pub fn logical(&self, leaves: &[Leaf]) -> LogicalType {
        match &self.shape {
            Shape::Leaf => leaves[self.leaves.start].logical.clone(),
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

impl Element {
    fn parse(reader: &mut Reader) -> Outcome<Self> {
        let mut element = Self::default();
        let (mut converted, mut scale, mut precision) = (None, 0, 0);
        reader.fields(|reader, id, kind| {
            match (id, kind) {
                (1, I32) => element.physical = Some(reader.integer()?),
                (2, I32) => element.fixed_width = reader.integer()?,
                (3, I32) => element.repetition = reader.integer()?,
                (4, BINARY) => {
                    let name = reader.binary()?;
                    ensure_name_fits(name.len())?;
                    element.name = String::from_utf8_lossy(name).into_owned();
                }
                (5, I32) => element.children = reader.count()?,
                (6, I32) => converted = Some(reader.integer()?),
                (7, I32) => scale = reader.integer()?,
                (8, I32) => precision = reader.integer()?,
                (10, STRUCT) => element.annotation = Some(Annotation::parse(reader)?),
                _ => reader.skip(kind)?,
            }
            Ok(())
        })?;
        if let (None | Some(Annotation::Unknown), Some(id)) = (&element.annotation, converted) {
            element.annotation = Some(Annotation::converted(id, precision, scale));
        }
        Ok(element)
    }
}

#[derive(Clone, Copy, Default)]
struct Levels {
    definition: u32,
    repetition: u32,
    depth: usize,
}

impl Levels {
    fn inside(self, element: &Element) -> Outcome<Self> {
        if self.depth >= MAX_NESTING {
            return Err(Fault::PastLimit("levels of nesting", MAX_NESTING));
        }
        Ok(Self {
            definition: self.definition + u32::from(matches!(element.repetition, OPTIONAL | REPEATED)),
            repetition: self.repetition + u32::from(element.repetition == REPEATED),
            depth: self.depth + 1,
        })
    }
}

struct Builder<'a> {
    /// Those not yet taken, in depth-first order.
    elements: &'a [Element],
    binary_as_string: bool,
    leaves: Vec<Leaf>,
    path: Vec<&'a str>,
    unknown_annotations: Vec<String>,
}

impl<'a> Builder<'a> {
    fn next(&mut self) -> Outcome<&'a Element> {
        self.elements.split_off_first().ok_or(Fault::Damaged("its schema is incomplete"))
    }

    fn children(&mut self, group: &Element, levels: Levels) -> Outcome<Vec<Node>> {
        (0..group.children).map(|_| self.field(levels)).collect()
    }

    fn field(&mut self, outer: Levels) -> Outcome<Node> {
        let element = self.next()?;
        let levels = outer.inside(element)?;
        self.path.push(&element.name);
        let value = self.value(element, levels)?;
        self.path.pop();
        if element.repetition != REPEATED {
            return Ok(value);
        }
        let first_leaf = value.leaves.start;
        Ok(self.node(element, outer, first_leaf, Shape::List { repetition: levels.repetition, element: value.into() }))
    }

    fn node(&self, element: &Element, levels: Levels, first_leaf: usize, shape: Shape) -> Node {
        let leaves = first_leaf..self.leaves.len();
        let shape = if leaves.is_empty() { Shape::Empty } else { shape };
        Node { name: element.name.clone(), defined: levels.definition, leaves, shape }
    }

    /// One occurrence of an element.
    fn value(&mut self, element: &'a Element, levels: Levels) -> Outcome<Node> {
        let first_leaf = self.leaves.len();
        let repeated = self.elements.first().filter(|child| element.children == 1 && child.repetition == REPEATED);
        let shape = match (&element.annotation, element.physical, repeated) {
            (_, Some(physical), _) if element.children == 0 => self.leaf(element, physical, levels)?,
            (Some(Annotation::Map), _, Some(entries)) if entries.children == 2 => {
                let inner = levels.inside(self.next()?)?;
                Shape::Map { repetition: inner.repetition, entry: [self.field(inner)?, self.field(inner)?].into() }
            }
            // A map without values is a list of its keys.
            (Some(Annotation::List | Annotation::Map), _, Some(_)) => self.list(element, levels)?,
            (annotation, ..) => {
                let fields = self.children(element, levels)?;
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
        Ok(self.node(element, levels, first_leaf, shape))
    }

    /// The repeated field either wraps the element or, from older writers, is the element.
    fn list(&mut self, list: &Element, levels: Levels) -> Outcome<Shape> {
        let repeated = self.next()?;
        let inner = levels.inside(repeated)?;
        let is_wrapper = repeated.children == 1
            && self.elements.first().is_some_and(|child| child.repetition != REPEATED)
            && repeated.name != "array"
            && repeated.name.strip_suffix("_tuple") != Some(&list.name);
        let element = if is_wrapper { self.field(inner)? } else { self.value(repeated, inner)? };
        Ok(Shape::List { repetition: inner.repetition, element: element.into() })
    }

    fn leaf(&mut self, element: &Element, physical: i64, levels: Levels) -> Outcome<Shape> {
        let mut leaf = Leaf {
            max_definition: levels.definition,
            max_repetition: levels.repetition,
            ..Leaf::physical(physical, element.fixed_width)?
        };
        match &element.annotation {
            Some(Annotation::Scalar(logical)) if leaf.can_hold(logical) => leaf.logical = logical.clone(),
            Some(_) => self.note_unknown(),
            None if self.binary_as_string && leaf.physical == Physical::Bytes => leaf.logical = LogicalType::Text,
            None => {}
        }
        self.leaves.push(leaf);
        Ok(Shape::Leaf)
    }

    fn note_unknown(&mut self) {
        if self.unknown_annotations.len() < MOST_WORTH_TELLING {
            self.unknown_annotations.push(self.path.join("."));
        }
    }
}
