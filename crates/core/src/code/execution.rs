//! JaCoCo's execution data, which its `.exec` files hold.

use std::collections::BTreeMap;

/// A header block: its type, JaCoCo's magic number and the format's version.
const HEADER: [u8; 5] = [0x01, 0xc0, 0xc0, 0x10, 0x07];
const SESSION_BLOCK: u8 = 0x10;
const CLASS_BLOCK: u8 = 0x11;

/// The probes of one class that were hit.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct ClassHits {
    pub(super) id: u64,
    /// In Java's modified UTF-8, and shorter than 64 KiB.
    pub(super) name: Vec<u8>,
    pub(super) probes: usize,
    /// A bit for each probe, lowest first.
    bits: Vec<u8>,
}

/// The union of all the hits that it was given.
#[derive(Default)]
pub struct ExecutionData(BTreeMap<u64, ClassHits>);

impl ClassHits {
    /// The classes of a file, or of several that are joined. A dying app can leave its last block
    /// cut short, so reading simply ends at the first one that makes no sense.
    pub fn read(mut file: &[u8]) -> impl Iterator<Item = Self> {
        std::iter::from_fn(move || {
            loop {
                if let Some(rest) = file.strip_prefix(&HEADER) {
                    file = rest;
                    continue;
                }
                match *file.split_off_first()? {
                    SESSION_BLOCK => read_text(&mut file).and(file.split_off(..16))?,
                    CLASS_BLOCK => return Self::read_block(&mut file),
                    _ => return None,
                };
            }
        })
        .fuse()
    }

    fn read_block(data: &mut &[u8]) -> Option<Self> {
        let id = u64::from_be_bytes(data.split_off(..8)?.try_into().ok()?);
        let name = read_text(data)?.to_vec();
        let probes = read_number(data)?;
        Some(Self { id, name, probes, bits: data.split_off(..probes.div_ceil(8))?.to_vec() })
    }

    /// A whole `.exec` file.
    pub fn write<'c>(classes: impl IntoIterator<Item = &'c Self>) -> Vec<u8> {
        let mut file = HEADER.to_vec();
        for class in classes {
            file.push(CLASS_BLOCK);
            file.extend(class.id.to_be_bytes());
            file.extend((class.name.len() as u16).to_be_bytes());
            file.extend(&class.name);
            write_number(&mut file, class.probes);
            file.extend(&class.bits);
        }
        file
    }

    pub(super) fn is_hit(&self, probe: usize) -> bool {
        self.bits.get(probe / 8).is_some_and(|byte| byte & (1 << (probe % 8)) != 0)
    }
}

impl ExecutionData {
    /// Returns whether any of the hits is new. JaCoCo refuses a file in which a class changes its
    /// number of probes, so such hits are dropped.
    pub fn add(&mut self, hits: &ClassHits) -> bool {
        let unhit = || ClassHits { bits: vec![0; hits.bits.len()], ..hits.clone() };
        let known = self.0.entry(hits.id).or_insert_with(unhit);
        let mut is_new = false;
        if known.probes == hits.probes {
            for (known, hit) in known.bits.iter_mut().zip(&hits.bits) {
                is_new |= hit & !*known != 0;
                *known |= hit;
            }
        }
        is_new
    }

    /// A whole `.exec` file, with each class once.
    pub fn to_file(&self) -> Vec<u8> {
        ClassHits::write(self.0.values())
    }
}

fn read_text<'d>(data: &mut &'d [u8]) -> Option<&'d [u8]> {
    let length = u16::from_be_bytes(data.split_off(..2)?.try_into().ok()?);
    data.split_off(..usize::from(length))
}

/// Seven bits a byte, lowest first.
fn read_number(data: &mut &[u8]) -> Option<usize> {
    let mut number = 0;
    for shift in (0..32).step_by(7) {
        let byte = *data.split_off_first()?;
        number |= usize::from(byte & 0x7f) << shift;
        if byte < 0x80 {
            return Some(number);
        }
    }
    None
}

fn write_number(file: &mut Vec<u8>, mut number: usize) {
    while number >= 0x80 {
        file.push(number as u8 | 0x80);
        number >>= 7;
    }
    file.push(number as u8);
}
