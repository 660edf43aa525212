//! Android's compiled XML and the strings of its resource table, as `ResourceTypes.h` lays it out.

use std::rc::Rc;

const STRING_POOL: u16 = 0x0001;
const START_ELEMENT: u16 = 0x0102;
const END_ELEMENT: u16 = 0x0103;
const RESOURCE_MAP: u16 = 0x0180;
const CHUNK_HEADER_BYTES: usize = 8;
const ATTRIBUTE_BYTES: usize = 20;
const UTF8_FLAG: usize = 0x100;
const TYPE_REFERENCES: [u8; 4] = [0x01, 0x02, 0x07, 0x08];
const TYPE_STRING: u8 = 0x03;
const TYPE_INTEGERS: std::ops::RangeInclusive<u8> = 0x10..=0x1f;
/// Entries may overlap, so a small pool could otherwise unfold into gigabytes.
const MAX_POOL_TEXT_BYTES: usize = 32 << 20;
/// An empty string takes ten times the memory that its entry does.
const MAX_POOL_STRINGS: usize = 2 << 20;

#[derive(Debug)]
pub(super) struct Element {
    /// The root's is 0.
    pub depth: usize,
    pub name: Rc<str>,
    pub attributes: Vec<Attribute>,
}

#[derive(Debug)]
pub(super) struct Attribute {
    /// Android knows its own attributes by this alone, and obfuscators blank their names.
    pub resource_id: Option<u32>,
    pub name: Rc<str>,
    pub value: Value,
}

#[derive(Debug)]
pub(super) enum Value {
    Text(Rc<str>),
    /// Booleans too: 0 is false.
    Number(u32),
    /// The id of a resource, or of a theme's attribute.
    Reference(u32),
    /// The bits of a dimension or a fraction.
    Other(u32),
}

/// The elements in document order; absent if the document is damaged.
pub(super) fn parse(document: &[u8]) -> Option<Vec<Element>> {
    let mut rest = document.get(half(document, 2)?..word(document, 4)?)?;
    let (mut strings, mut resource_ids) = (Vec::new(), &[][..]);
    let (mut elements, mut depth) = (Vec::new(), 0_usize);
    while rest.len() >= CHUNK_HEADER_BYTES {
        let (chunk, after) = rest.split_at_checked(word(rest, 4)?.max(CHUNK_HEADER_BYTES))?;
        let body = chunk.get(half(chunk, 2)?..)?;
        match half(chunk, 0)? as u16 {
            STRING_POOL if strings.is_empty() => strings = string_pool(chunk, body)?,
            RESOURCE_MAP => resource_ids = body,
            START_ELEMENT => {
                elements.push(element(body, depth, &strings, resource_ids)?);
                depth += 1;
            }
            END_ELEMENT => depth = depth.saturating_sub(1),
            _ => {}
        }
        rest = after;
    }
    Some(elements)
}

/// Every text value of a `resources.arsc`, which are in the pool that follows its header.
pub(super) fn table_strings(table: &[u8]) -> Option<Vec<Rc<str>>> {
    pool_strings(table.get(half(table, 2)?..)?)
}

pub(super) fn pool_strings(pool: &[u8]) -> Option<Vec<Rc<str>>> {
    string_pool(
        pool,
        pool.get(half(pool, 2)?..).filter(|_| half(pool, 0) == Some(STRING_POOL.into()))?,
    )
}

fn element(body: &[u8], depth: usize, strings: &[Rc<str>], ids: &[u8]) -> Option<Element> {
    let (start, stride, count) = (half(body, 8)?, half(body, 10)?, half(body, 12)?);
    let attribute = |index: usize| {
        let record = body.get(start + index * stride.max(ATTRIBUTE_BYTES)..)?;
        let (name, data) = (word(record, 4)?, word(record, 16)?);
        let value = match *record.get(15)? {
            TYPE_STRING => strings.get(data).cloned().map_or(Value::Other(0), Value::Text),
            kind if TYPE_REFERENCES.contains(&kind) => Value::Reference(data as u32),
            kind if TYPE_INTEGERS.contains(&kind) => Value::Number(data as u32),
            _ => Value::Other(data as u32),
        };
        let resource_id = name.checked_mul(4).and_then(|at| word(ids, at)).map(|id| id as u32);
        Some(Attribute { resource_id, name: strings.get(name).cloned().unwrap_or_default(), value })
    };
    let attributes = (0..count).map(attribute).collect::<Option<_>>()?;
    Some(Element { depth, name: strings.get(word(body, 4)?)?.clone(), attributes })
}

fn string_pool(chunk: &[u8], offsets: &[u8]) -> Option<Vec<Rc<str>>> {
    let is_utf8 = word(chunk, 16)? & UTF8_FLAG != 0;
    let data = chunk.get(word(chunk, 20)?..)?;
    let mut strings = Vec::new();
    let mut total = 0;
    for index in 0..word(chunk, 8).filter(|&count| count <= MAX_POOL_STRINGS)? {
        let entry = data.get(word(offsets, index * 4)?..);
        // Android reads a string only when it is used, so packers leave broken ones around.
        let text = entry.and_then(if is_utf8 { utf8 } else { utf16 }).unwrap_or_default();
        total += text.len();
        if total > MAX_POOL_TEXT_BYTES {
            return None;
        }
        strings.push(text.into());
    }
    Some(strings)
}

/// Two lengths come first, in UTF-16 units and in bytes; a set top bit extends each by a byte.
fn utf8(entry: &[u8]) -> Option<String> {
    fn length(bytes: &[u8]) -> Option<(usize, &[u8])> {
        match bytes {
            [short @ ..0x80, rest @ ..] => Some((usize::from(*short), rest)),
            [high, low, rest @ ..] => {
                Some((usize::from(high & 0x7f) << 8 | usize::from(*low), rest))
            }
            _ => None,
        }
    }
    let (bytes, text) = length(length(entry)?.1)?;
    Some(String::from_utf8_lossy(text.get(..bytes)?).into_owned())
}

fn utf16(entry: &[u8]) -> Option<String> {
    let (units, start) = match half(entry, 0)? {
        short @ ..0x8000 => (short, 2),
        high => ((high & 0x7fff) << 16 | half(entry, 2)?, 4),
    };
    let (pairs, _) = entry.get(start..)?.get(..units * 2)?.as_chunks();
    let units: Vec<_> = pairs.iter().copied().map(u16::from_le_bytes).collect();
    Some(String::from_utf16_lossy(&units))
}

pub(super) fn half(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u16::from_le_bytes(*bytes.get(at..)?.first_chunk()?).into())
}

pub(super) fn word(bytes: &[u8], at: usize) -> Option<usize> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?) as usize)
}
