//! Sums up a method's instructions, by Android's "Dalvik bytecode format", and notes what they name.

use std::collections::HashMap;

use tapswarm_core::{Hasher, MethodKey};

use super::dex::{Dex, Method, unnumbered};
use super::resources::Resources;
use crate::apk::binary_xml::{half, word};

const PACKED_SWITCH: usize = 0x0100;
const SPARSE_SWITCH: usize = 0x0200;
const ARRAY_DATA: usize = 0x0300;
const GOTO: u64 = 0x28;

/// What a method can name.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub(super) enum Use {
    Method(MethodKey),
    /// It makes an instance, or puts the class into an intent.
    Class(u64),
    Resource(u64),
}

impl Use {
    pub(super) fn class(name: &str) -> Self {
        Self::Class(Hasher::new("class").text(name).finish())
    }

    pub(super) fn resource(name: &str) -> Self {
        Self::Resource(Hasher::new("resource").text(name).finish())
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Table {
    Strings,
    Types,
    Fields,
    Methods,
}

pub(super) struct Digester<'d> {
    dex: &'d Dex<'d>,
    resources: &'d Resources,
    /// What each row of the file's tables comes to.
    rows: HashMap<(Table, usize), (u64, Option<Use>)>,
}

impl<'d> Digester<'d> {
    pub(super) fn new(dex: &'d Dex<'d>, resources: &'d Resources) -> Self {
        Self { dex, resources, rows: HashMap::new() }
    }

    /// The digest is the same in any build that has the same source for the method.
    pub(super) fn digest(&mut self, method: &Method<'_>, uses: &mut Vec<Use>) -> Option<u64> {
        let code = method.instructions;
        self.dex.spend(code.len())?;
        let starts = starts(code)?;
        let mut hash = Hasher::new("code").number(method.is_synchronized.into());
        for catch in self.dex.catches(method)? {
            let exception =
                catch.exception.map_or(Some(0), |at| Some(self.row(Table::Types, at)?.0))?;
            let places = [catch.guarded.start, catch.guarded.end, catch.handler];
            let numbers = places.map(|at| starts.partition_point(|&start| start < at) as u64);
            hash = numbers.into_iter().fold(hash.number(exception), Hasher::number);
        }
        for &start in &starts {
            let bytes = &code[start..start + size(&code[start..])?];
            // An instruction grows when its operand does, so a jump is told by its target's number.
            let place = |units: isize| start.checked_add_signed(2 * units);
            let target =
                |units| place(units).map(|at| starts.partition_point(|&it| it < at) as u64);
            let (short, long) = (
                || Some(half(bytes, 2)? as i16 as isize),
                || Some(word(bytes, 2)? as i32 as isize),
            );
            let head = hash.bytes(&bytes[..2]);
            let mut named = |hash: Hasher, table, index| {
                let (likeness, named) = self.row(table, index)?;
                let is_use = table != Table::Types || matches!(bytes[0], 0x1c | 0x22);
                uses.extend(named.filter(|_| is_use));
                Some(hash.number(likeness))
            };
            hash = match bytes[0] {
                0x1a => named(hash.number(bytes[1].into()), Table::Strings, half(bytes, 2)?)?,
                0x1b => named(hash.number(bytes[1].into()), Table::Strings, word(bytes, 2)?)?,
                0x1c | 0x1f | 0x20 | 0x22..=0x25 => {
                    named(head, Table::Types, half(bytes, 2)?)?.bytes(&bytes[4..])
                }
                0x52..=0x6d => named(head, Table::Fields, half(bytes, 2)?)?,
                0x6e..=0x72 | 0x74..=0x78 | 0xfa | 0xfb => {
                    named(head, Table::Methods, half(bytes, 2)?)?.bytes(&bytes[4..6])
                }
                0xfc..=0xff => head,
                0x14 | 0x15 => {
                    let value =
                        if bytes[0] == 0x14 { word(bytes, 2)? } else { half(bytes, 2)? << 16 }
                            as u32;
                    uses.extend(self.resources.names.get(&value).map(|name| Use::resource(name)));
                    self.resources.mix(hash.number(0x14).number(bytes[1].into()), value)
                }
                0x28 => hash.number(GOTO).number(target(bytes[1] as i8 as isize)?),
                0x29 => hash.number(GOTO).number(target(short()?)?),
                0x2a => hash.number(GOTO).number(target(long()?)?),
                0x32..=0x3d => head.number(target(short()?)?),
                0x26 => self.array(head, code.get(place(long()?)?..)?)?,
                0x2b | 0x2c => self.switch(
                    hash.number(bytes[1].into()),
                    code.get(place(long()?)?..)?,
                    &target,
                )?,
                _ => hash.bytes(bytes),
            };
        }
        Some(hash.finish())
    }

    fn row(&mut self, table: Table, index: usize) -> Option<(u64, Option<Use>)> {
        if let Some(&known) = self.rows.get(&(table, index)) {
            return Some(known);
        }
        let row = match table {
            Table::Strings => (Hasher::new("text").bytes(self.dex.string(index)?).finish(), None),
            Table::Types => {
                let class = self.dex.class(index)?;
                (Hasher::new("type").text(&unnumbered(&class)).finish(), Some(Use::class(&class)))
            }
            Table::Fields => {
                // Where the ids of resources are not final, code reads them from the class `R`.
                let field = self.dex.field(index)?;
                let kind = field.class.rsplit_once("/R$").map(|(_, kind)| kind);
                (
                    field.likeness(),
                    kind.map(|kind| Use::resource(&format!("{kind}/{}", field.name))),
                )
            }
            Table::Methods => {
                let method = self.dex.method(index)?;
                (method.likeness(), Some(Use::Method(method.key())))
            }
        };
        self.rows.insert((table, index), row);
        Some(row)
    }

    fn array(&self, hash: Hasher, payload: &[u8]) -> Option<Hasher> {
        let (width, count) = (half(payload, 2)?, word(payload, 4)?);
        let data = payload.get(8..)?.get(..width * count)?;
        self.dex.spend(data.len())?;
        let number = |hash, bytes: &[u8; 4]| self.resources.mix(hash, u32::from_le_bytes(*bytes));
        Some(if width == 4 {
            data.as_chunks().0.iter().fold(hash, number)
        } else {
            hash.bytes(data)
        })
    }

    /// A compiler packs the cases or not by their values, which may be the ids of resources.
    fn switch(
        &self,
        mut hash: Hasher,
        payload: &[u8],
        target: &dyn Fn(isize) -> Option<u64>,
    ) -> Option<Hasher> {
        /// The length of a switch instruction, so the offset of the one after it.
        const FALL_THROUGH: isize = 3;
        let (is_packed, count) = (half(payload, 0)? == PACKED_SWITCH, half(payload, 2)?);
        self.dex.spend(4 * count)?;
        for case in 0..count {
            let (key, jump) = match is_packed {
                true => (word(payload, 4)? + case, word(payload, 8 + 4 * case)?),
                false => (word(payload, 4 + 4 * case)?, word(payload, 4 + 4 * (count + case))?),
            };
            if jump as i32 as isize != FALL_THROUGH {
                hash = self.resources.mix(hash, key as u32).number(target(jump as i32 as isize)?);
            }
        }
        Some(hash)
    }
}

/// The offsets of the instructions, without padding and without the data of switches and arrays.
fn starts(code: &[u8]) -> Option<Vec<usize>> {
    let (mut starts, mut at) = (Vec::new(), 0);
    while at < code.len() {
        starts.extend((code[at] != 0).then_some(at));
        at += size(&code[at..])?;
    }
    (at == code.len()).then_some(starts)
}

/// In bytes.
fn size(code: &[u8]) -> Option<usize> {
    let units = match half(code, 0)? {
        PACKED_SWITCH => 4 + 2 * half(code, 2)?,
        SPARSE_SWITCH => 2 + 4 * half(code, 2)?,
        ARRAY_DATA => 4 + (half(code, 2)? * word(code, 4)?).div_ceil(2),
        first => match first as u8 {
            0x18 => 5,
            0xfa | 0xfb => 4,
            0x03 | 0x06 | 0x09 | 0x14 | 0x17 | 0x1b | 0x24..=0x26 | 0x2a..=0x2c => 3,
            0x6e..=0x72 | 0x74..=0x78 | 0xfc | 0xfd => 3,
            0x02 | 0x05 | 0x08 | 0x13 | 0x15 | 0x16 | 0x19 | 0x1a | 0x1c | 0x1f | 0x20 => 2,
            0x22 | 0x23 | 0x29 | 0x2d..=0x3d | 0x44..=0x6d | 0x90..=0xaf | 0xd0..=0xe2 => 2,
            0xfe | 0xff => 2,
            _ => 1,
        },
    };
    Some(2 * units)
}
