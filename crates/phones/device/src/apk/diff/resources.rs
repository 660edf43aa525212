//! The names of a build's resources, and which files hold its layouts, as `ResourceTypes.h` lays them out.

use std::collections::HashMap;
use std::rc::Rc;

use tapswarm_core::Hasher;

use crate::apk::binary_xml::{Element, Value, half, pool_strings, table_strings, word};

const PACKAGE: usize = 0x0200;
const TYPE: usize = 0x0201;
const SPARSE: u8 = 0x01;
const SHORT_OFFSETS: u8 = 0x02;
const COMPLEX_ENTRY: usize = 0x01;
const COMPACT_ENTRY: usize = 0x08;
const TYPE_STRING: usize = 0x03;
/// The kinds of resource that say what is on a screen.
const LAYOUT_TYPES: [&str; 4] = ["layout", "menu", "navigation", "xml"];
/// Several times what the largest apps have.
const MAX_NAME_BYTES: usize = 64 << 20;
const MAX_PACKAGES: usize = 16;

#[derive(Default)]
pub(super) struct Resources {
    /// Such as `layout/cart`, by id.
    pub names: HashMap<u32, Rc<str>>,
    name_bytes: usize,
}

/// A layout's name, and the path of one of its variants.
pub(super) type LayoutFile = (Rc<str>, Rc<str>);

impl Resources {
    /// Adds a `resources.arsc`. Nothing if it is damaged.
    pub(super) fn add(&mut self, table: &[u8]) -> Option<Vec<LayoutFile>> {
        let (values, mut layouts) = (table_strings(table)?, Vec::new());
        for package in chunks(table, PACKAGE).take(MAX_PACKAGES) {
            let pool = |at| pool_strings(package.get(word(package, at)?..)?);
            let (package_id, types, keys) = (word(package, 8)? as u32, pool(268)?, pool(276)?);
            for chunk in chunks(package, TYPE) {
                let type_id = *chunk.get(8)?;
                let Some(kind) = types.get(usize::from(type_id).wrapping_sub(1)) else { continue };
                for (index, entry) in entries(chunk)? {
                    let Some((key, text)) = key_and_text(entry) else { continue };
                    let id = package_id << 24 | u32::from(type_id) << 16 | index as u32;
                    if !self.names.contains_key(&id) {
                        let name = format!("{kind}/{}", keys.get(key)?);
                        self.name_bytes = Some(self.name_bytes + name.len())
                            .filter(|&all| all <= MAX_NAME_BYTES)?;
                        self.names.insert(id, name.into());
                    }
                    let path = text
                        .and_then(|text| values.get(text))
                        .filter(|_| LAYOUT_TYPES.contains(&&**kind));
                    layouts.extend(path.map(|path| (self.names[&id].clone(), path.clone())));
                }
            }
        }
        Some(layouts)
    }

    /// The same in every build for the same resource, and for any other number.
    pub(super) fn mix(&self, hash: Hasher, number: u32) -> Hasher {
        self.names.get(&number).map_or_else(|| hash.number(number.into()), |name| hash.text(name))
    }

    pub(super) fn digest(&self, layout: &[Element]) -> u64 {
        let mut hash = Hasher::new("layout");
        for element in layout {
            hash = hash.number(element.depth as u64).text(&element.name);
            for attribute in &element.attributes {
                let named =
                    self.mix(hash.text(&attribute.name), attribute.resource_id.unwrap_or(0));
                hash = match &attribute.value {
                    Value::Text(text) => named.text(text),
                    &Value::Reference(id) => self.mix(named, id),
                    &(Value::Number(bits) | Value::Other(bits)) => named.number(bits.into()),
                };
            }
        }
        hash.finish()
    }
}

/// A chunk's children of one kind.
fn chunks(parent: &[u8], kind: usize) -> impl Iterator<Item = &[u8]> {
    let mut rest = half(parent, 2).and_then(|header| parent.get(header..)).unwrap_or_default();
    let all = std::iter::from_fn(move || {
        let (chunk, after) = rest.split_at_checked(word(rest, 4)?.max(8))?;
        rest = after;
        Some(chunk)
    });
    all.filter(move |chunk| half(chunk, 0) == Some(kind))
}

/// Each with its number within its type.
fn entries(chunk: &[u8]) -> Option<impl Iterator<Item = (usize, &[u8])>> {
    let (flags, count) = (*chunk.get(9)?, word(chunk, 12)?.min(1 << 16));
    let (offsets, data) = (chunk.get(half(chunk, 2)?..)?, chunk.get(word(chunk, 16)?..)?);
    let place = move |at: usize| match flags {
        _ if flags & SPARSE != 0 => Some((half(offsets, 4 * at)?, 4 * half(offsets, 4 * at + 2)?)),
        _ if flags & SHORT_OFFSETS != 0 => half(offsets, 2 * at)
            .map(|units| (at, if units == 0xffff { usize::MAX } else { 4 * units })),
        _ => Some((at, word(offsets, 4 * at)?)),
    };
    Some(
        (0..count)
            .map_while(place)
            .filter_map(|(index, offset)| Some((index, data.get(offset..)?))),
    )
}

/// The places of its name, and of its value if that is text.
fn key_and_text(entry: &[u8]) -> Option<(usize, Option<usize>)> {
    let flags = half(entry, 2)?;
    if flags & COMPACT_ENTRY != 0 {
        return Some((half(entry, 0)?, word(entry, 4).filter(|_| flags >> 8 == TYPE_STRING)));
    }
    let value = entry.get(half(entry, 0)?..).filter(|_| flags & COMPLEX_ENTRY == 0);
    let text = value.filter(|value| value.get(3) == Some(&(TYPE_STRING as u8)));
    Some((word(entry, 4)?, text.and_then(|value| word(value, 4))))
}
