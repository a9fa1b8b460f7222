//! The types of an Avro or ORC file as a tree: the layout that they give, and their arrays as batches have them.

use std::sync::Arc;

use arrow_array::cast::AsArray;
use arrow_array::types::Int32Type;
use arrow_array::{
    Array, ArrayRef, FixedSizeBinaryArray, Int32Array, ListArray, NullArray, StructArray, UnionArray, new_null_array,
};
use arrow_buffer::NullBuffer;
use arrow_schema::FieldRef;
use arrow_select::take::take;
use schema_profile_core::fault::{Fault, Outcome, ensure, malformed};
use schema_profile_core::model::{Field, LogicalType};
use schema_profile_core::stats::{Caution, FieldIds, Layout, LayoutColumn};

use crate::batch::{Batch, Meaning};

/// The most types of a schema, at all depths.
pub(super) const MAX_TYPES: usize = 100_000;
/// Arrow numbers a union's branches with one signed byte.
pub(super) const MAX_BRANCHES: usize = 127;

#[derive(Clone)]
pub(super) struct Node {
    pub name: String,
    pub id: Option<i32>,
    pub is_required: bool,
    pub shape: Shape,
}

#[derive(Clone)]
pub(super) enum Shape {
    Leaf(LogicalType),
    /// A date or a timestamp whose early days are counted in the Julian calendar.
    Julian(LogicalType),
    /// Stored as positions among these symbols.
    Enum(ArrayRef),
    /// A UUID that is stored as text.
    UuidText,
    List(Box<Node>),
    /// Stored as a list of these entries: structs of a key and a value.
    Map(Box<Node>),
    Struct(Vec<Node>),
    /// A struct with a field for each branch that is not null. Where there is just one, that branch itself.
    Union(Vec<Node>),
}

impl Node {
    pub fn new(shape: Shape) -> Self {
        Self { name: String::new(), id: None, is_required: true, shape }
    }

    pub fn map(key: Self, value: Self) -> Self {
        let entry = vec![Self { name: "key".into(), ..key }, Self { name: "value".into(), ..value }];
        Self::new(Shape::Map(Self::new(Shape::Struct(entry)).into()))
    }

    /// Its members are named as Spark names them.
    pub fn union(mut branches: Vec<Self>) -> Self {
        let is_required = !branches.iter().any(Self::is_null);
        for (index, branch) in branches.iter_mut().filter(|branch| !branch.is_null()).enumerate() {
            branch.name = format!("member{index}");
        }
        Self { is_required, ..Self::new(Shape::Union(branches)) }
    }

    pub fn is_null(&self) -> bool {
        matches!(self.shape, Shape::Leaf(LogicalType::Null))
    }

    pub fn parts(&self) -> &[Self] {
        match &self.shape {
            Shape::List(element) => std::slice::from_ref(element),
            Shape::Map(entry) => entry.parts(),
            Shape::Struct(parts) | Shape::Union(parts) => parts,
            _ => &[],
        }
    }

    pub fn any(&self, test: &impl Fn(&Self) -> bool) -> bool {
        test(self) || self.parts().iter().any(|part| part.any(test))
    }

    fn members(&self) -> Vec<&Self> {
        self.parts().iter().filter(|part| !(part.is_null() && matches!(self.shape, Shape::Union(_)))).collect()
    }

    fn logical(&self) -> LogicalType {
        match (&self.shape, &self.members()[..]) {
            (Shape::Leaf(logical) | Shape::Julian(logical), _) => logical.clone(),
            (Shape::Enum(_), _) => LogicalType::Enum,
            (Shape::UuidText, _) => LogicalType::Uuid,
            (_, []) => LogicalType::Null,
            (Shape::List(element), _) => LogicalType::List(element.logical().into()),
            (Shape::Map(_), [key, value]) => LogicalType::Map(key.logical().into(), value.logical().into()),
            (Shape::Union(_), [only]) => only.logical(),
            (_, members) => LogicalType::Struct(
                members.iter().map(|member| Field { name: member.name.clone(), logical: member.logical() }).collect(),
            ),
        }
    }

    fn ids(&self) -> FieldIds {
        match (&self.shape, &self.members()[..]) {
            (Shape::Union(_), [only]) => FieldIds::new(self.id, only.ids().parts),
            (_, members) => FieldIds::new(self.id, members.iter().map(|member| member.ids()).collect()),
        }
    }

    /// The decoder's array as a batch holds it. Where a struct around it is null, in `outer`, it has a filler.
    fn adapt(&self, array: &ArrayRef, outer: Option<&NullBuffer>) -> Outcome<(FieldRef, ArrayRef)> {
        let array: ArrayRef = match &self.shape {
            Shape::Leaf(LogicalType::Null) => Arc::new(NullArray::new(array.len())),
            Shape::Leaf(_) | Shape::Julian(_) => array.clone(),
            Shape::Enum(symbols) => pick(symbols, array.as_primitive::<Int32Type>())?,
            Shape::UuidText => Arc::new(parse_uuids(array, outer)?),
            Shape::List(element) | Shape::Map(element) => {
                let list = array.as_list::<i32>();
                let (field, values) = element.adapt(list.values(), None)?;
                let list = ListArray::try_new(field, list.offsets().clone(), values, list.nulls().cloned());
                Arc::new(list.map_err(malformed)?)
            }
            Shape::Struct(fields) => {
                let (outer, columns) = (NullBuffer::union(outer, array.nulls()), array.as_struct().columns());
                let columns = fields.iter().zip(columns).map(|(field, array)| field.adapt(array, outer.as_ref()));
                structure(columns.collect::<Outcome<_>>()?, array.nulls().cloned(), array.len())?
            }
            Shape::Union(branches) => {
                let (mut members, nulls) = spread(branches, array.as_union(), outer)?;
                if members.len() == 1 {
                    return Ok(members.remove(0));
                }
                structure(members, Some(nulls), array.len())?
            }
        };
        let mut field = arrow_schema::Field::new(&self.name, array.data_type().clone(), true);
        if let Shape::Julian(logical) = &self.shape {
            field
                .set_metadata(Meaning { logical: logical.clone(), is_julian: true, may_be_infinite: false }.metadata());
        }
        Ok((field.into(), array))
    }
}

/// `zone` is that of a writer whose Julian timestamps depend on one.
pub(super) fn layout(columns: &[Node], zone: Option<&str>) -> Layout {
    let describe = |node: &Node| {
        let logical = node.logical();
        let required = node.is_required && logical != LogicalType::Null;
        LayoutColumn { name: node.name.clone(), required, logical, physical: None, ids: node.ids(), field_key: None }
    };
    let caution = |node: &Node| {
        let zone =
            zone.filter(|_| node.any(&|part| matches!(part.shape, Shape::Julian(LogicalType::Timestamp { .. }))));
        Some(Caution::LegacyZone { column: node.name.clone(), zone: zone?.to_owned() })
    };
    Layout {
        columns: columns.iter().map(describe).collect(),
        cautions: columns.iter().filter_map(caution).collect(),
        has_legacy_calendar: columns.iter().any(|node| node.any(&|part| matches!(part.shape, Shape::Julian(_)))),
        ..Layout::default()
    }
}

/// The `chosen` of the `columns`, whose arrays `decoded` gives by position.
pub(super) fn batch(
    columns: &[Node],
    chosen: &[Option<usize>],
    rows: usize,
    decoded: impl Fn(usize) -> Outcome<ArrayRef>,
) -> Outcome<Batch<'static>> {
    let column = |position: &Option<usize>| match *position {
        Some(at) => columns[at].adapt(&decoded(at)?, None),
        None => Ok(Batch::column(Arc::new(NullArray::new(rows)))),
    };
    Ok(Batch::new(chosen.iter().map(column).collect::<Outcome<_>>()?, rows))
}

pub(super) fn structure(
    columns: Vec<(FieldRef, ArrayRef)>,
    nulls: Option<NullBuffer>,
    rows: usize,
) -> Outcome<ArrayRef> {
    if columns.is_empty() {
        return Ok(Arc::new(NullArray::new(rows)));
    }
    let (fields, arrays): (Vec<_>, _) = columns.into_iter().unzip();
    Ok(Arc::new(StructArray::try_new(fields.into(), arrays, nulls).map_err(malformed)?))
}

fn pick(values: &ArrayRef, positions: &Int32Array) -> Outcome<ArrayRef> {
    if values.is_empty() {
        return Ok(new_null_array(values.data_type(), positions.len()));
    }
    let is_known = |at: i32| (at as usize) < values.len();
    ensure(positions.iter().flatten().all(is_known), "a value is none of its enum's symbols")?;
    take(values, positions, None).map_err(malformed)
}

/// An array for each branch that is not null, and which rows have one of those. Each branch is wrapped in a struct.
fn spread(
    branches: &[Node],
    union: &UnionArray,
    outer: Option<&NullBuffer>,
) -> Outcome<(Vec<(FieldRef, ArrayRef)>, NullBuffer)> {
    let mut members = Vec::new();
    for (tag, branch) in (0..).zip(branches).filter(|(_, branch)| !branch.is_null()) {
        let own_rows = |outer: &NullBuffer| {
            outer.iter().zip(union.type_ids()).filter(|(_, own)| **own == tag).map(|(is_valid, _)| is_valid).collect()
        };
        let (field, values) = branch.adapt(union.child(tag).as_struct().column(0), outer.map(own_rows).as_ref())?;
        let rows = (0..union.len()).map(|row| (union.type_id(row) == tag).then(|| union.value_offset(row) as i32));
        members.push((field, pick(&values, &rows.collect())?));
    }
    Ok((members, union.type_ids().iter().map(|tag| !branches[*tag as usize].is_null()).collect()))
}

fn parse_uuids(texts: &ArrayRef, outer: Option<&NullBuffer>) -> Outcome<FixedSizeBinaryArray> {
    let parse = |text: &[u8]| {
        let digits = text.iter().filter(|byte| **byte != b'-').map(|byte| char::from(*byte).to_digit(16));
        let (count, number) = digits.fold((0, Some(0_u128)), |(count, number), digit| {
            (count + 1, number.zip(digit).map(|(number, digit)| number << 4 | u128::from(digit)))
        });
        number
            .filter(|_| count == 32)
            .map(u128::to_be_bytes)
            .ok_or(Fault::Damaged("a UUID is not 32 hexadecimal digits"))
    };
    let texts = texts.as_binary::<i32>().iter().enumerate();
    let uuids =
        texts.map(|(row, text)| text.filter(|_| outer.is_none_or(|it| it.is_valid(row))).map(parse).transpose());
    let uuids = uuids.collect::<Outcome<Vec<_>>>()?;
    FixedSizeBinaryArray::try_from_sparse_iter_with_size(uuids.into_iter(), 16).map_err(malformed)
}

/// For JSON that holds a schema. The parser has a limit of depth, of which a record or a struct takes three levels.
pub(crate) fn json_fault(cause: serde_json::Error) -> Fault {
    match cause.to_string() {
        reason if reason.starts_with("recursion limit") => {
            Fault::PastLimit("levels of nesting in its schema's JSON", 127)
        }
        reason => Fault::Malformed(reason),
    }
}
