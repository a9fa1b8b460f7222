//! Folders whose schemas drift: the merge equals the reference, in every file order.

use std::fs;

use rand::{Rng, SeedableRng, rngs::StdRng, seq::SliceRandom};
use schema_profile_core::model::{Field, LogicalType};

use crate::compare::assert_matches_reference;
use crate::generator::{pick, write_file};
use crate::reference::{self, Figures};
use crate::seeds;

/// A column takes one of its family's types in each file. Some families widen, and some conflict.
const FAMILIES: [&str; 18] = [
    "int8 int16 int32 int64 uint8 uint32 uint64 null",
    "int32 int64 uint64 decimal(9,2) decimal(14,13) decimal(18,4) decimal(38,10) decimal(76,0)",
    "float16 float double",
    "int32 uint32 int8 float float16",
    "date int96 timestamp(ms) timestamp(ns)",
    "date int96 timestamp(us,utc) timestamp(ms)",
    "time(ms) time(ns) time(us,utc)",
    "string json enum binary fixed(3) fixed(17)",
    "int64 double decimal(18,4) float",
    "string boolean int8 int64 float double date time(ns) timestamp(us) uuid binary null",
    "list<null> list<int8> list<int64> list<decimal(9,2)>",
    "list<float> list<double> list<int32>",
    "list<string> list<binary> list<fixed(3)>",
    "list<date> list<timestamp(ms)> list<int96>",
    "map<int8,float> map<int64,double> map<decimal(9,2),int16>",
    "struct<a:int8> struct<a:decimal(9,2),b:string> struct<c:list<date>,a:int32> struct<b:binary>",
    "list<struct<a:float>> list<struct<b:struct<x:date>,a:double>> list<struct<b:struct<y:string>>>",
    "list<int32> list<string> struct<a:string> struct<a:double,b:date> map<string,int8> string",
];

const ORDERS: [[usize; 3]; 6] = [[0, 1, 2], [0, 2, 1], [1, 0, 2], [1, 2, 0], [2, 0, 1], [2, 1, 0]];

fn drifted_columns(rng: &mut StdRng, families: &[&str]) -> Vec<Field> {
    let mut columns = Vec::new();
    for (index, family) in families.iter().enumerate() {
        let name = format!("{}{index}", pick(rng, &["c", "c", "C"]));
        columns.push(Field { name, logical: pick(rng, &family.split(' ').collect::<Vec<_>>()).parse().unwrap() });
    }
    columns.shuffle(rng);
    columns.truncate(families.len() - rng.random_range(0..=1));
    columns
}

/// Drops what may follow the first file: the order of columns and fields, and the case of names.
fn without_order(mut columns: Vec<Figures>) -> Vec<Figures> {
    for column in &mut columns {
        column.name.make_ascii_lowercase();
        sort_fields(&mut column.logical_type);
    }
    columns.sort_by(|a, b| a.name.cmp(&b.name));
    columns
}

fn sort_fields(logical: &mut LogicalType) {
    match logical {
        LogicalType::List(inner) | LogicalType::Map(_, inner) => sort_fields(inner),
        LogicalType::Struct(fields) => {
            fields.sort_by(|a, b| a.name.cmp(&b.name));
            fields.iter_mut().for_each(|field| sort_fields(&mut field.logical));
        }
        _ => {}
    }
}

#[test]
fn drifting_files_merge_alike_in_every_order() {
    for seed in seeds(70) {
        let rng = &mut StdRng::seed_from_u64(seed);
        let families: Vec<_> = (0..6).map(|_| pick(rng, &FAMILIES)).collect();
        let originals = tempfile::tempdir().unwrap();
        let paths = [0, 1, 2].map(|index| originals.path().join(index.to_string()));
        for path in &paths {
            let columns = drifted_columns(rng, &families);
            let row_groups = pick(rng, &[&[0][..], &[1], &[5], &[20], &[40], &[9, 12], &[3, 0, 17]]);
            write_file(rng, path, &columns, row_groups);
        }
        let tables = paths.each_ref().map(|path| reference::read(path));

        let answers = ORDERS.map(|order| {
            let folder = tempfile::tempdir().unwrap();
            for (position, file) in order.into_iter().enumerate() {
                fs::copy(&paths[file], folder.path().join(format!("part-{position}.parquet"))).unwrap();
            }
            let (tables, case) = (order.map(|file| &tables[file]), format!("seed {seed}, order {order:?}"));
            without_order(assert_matches_reference(folder.path(), &tables, rng.random_range(1..=3), &case))
        });
        for (answer, order) in answers.iter().zip(ORDERS) {
            assert_eq!(*answer, answers[0], "seed {seed}, order {order:?}");
        }
    }
}
