//! Deletion vectors: a bitmap of row positions, which Delta and Iceberg store in the same way.

use std::hash::{Hash, Hasher};

use roaring::RoaringTreemap;
use schema_profile_core::error::Result;
use schema_profile_core::fault::{Fault, Outcome, ensure, malformed};

use crate::table::log::{Log, told_by};

const MAGIC: [u8; 4] = 1_681_511_377_u32.to_le_bytes();

pub(crate) struct Vector {
    /// Of the file that holds it, which may be a commit.
    pub path: String,
    pub place: Place,
    pub cardinality: u64,
}

#[derive(Hash)]
pub(crate) enum Place {
    Inline(Vec<u8>),
    /// `length` counts the four bytes before the data and the checksum after it.
    InFile {
        offset: u64,
        length: u64,
    },
}

/// An inline vector is the same one after a checkpoint has taken it over from its commit.
impl Hash for Vector {
    fn hash<H: Hasher>(&self, state: &mut H) {
        let own_file = matches!(self.place, Place::InFile { .. }).then_some(&self.path);
        (own_file, &self.place, self.cardinality).hash(state);
    }
}

impl Vector {
    /// `data_file` is the one whose rows it deletes.
    pub fn load(&self, log: Log, data_file: &str) -> Result<RoaringTreemap> {
        let rows = match self.place {
            Place::Inline(ref data) => self.decode(data),
            Place::InFile { offset, length } => {
                unframe(&log.bytes(&log.file(&self.path, None).map_err(told_by(data_file))?, offset, length)?)
                    .and_then(|data| self.decode(data))
            }
        };
        rows.map_err(|fault| log.explain(fault, &self.path))
    }

    fn decode(&self, data: &[u8]) -> Outcome<RoaringTreemap> {
        let bitmap = data.strip_prefix(&MAGIC).ok_or(Fault::Damaged("a deletion vector is in an unrecognized form"))?;
        let rows = RoaringTreemap::deserialize_from(bitmap).map_err(malformed)?;
        ensure(rows.len() == self.cardinality, "a deletion vector has another number of rows than the log says")?;
        Ok(rows)
    }
}

fn unframe(framed: &[u8]) -> Outcome<&[u8]> {
    let (length, rest) = framed.split_first_chunk().ok_or(Fault::Cut)?;
    let (data, checksum) = rest.split_last_chunk().ok_or(Fault::Cut)?;
    ensure(
        u32::from_be_bytes(*length) as usize == data.len(),
        "a deletion vector has another length than the log says",
    )?;
    ensure(u32::from_be_bytes(*checksum) == crc32fast::hash(data), "a deletion vector fails its checksum")?;
    Ok(data)
}
