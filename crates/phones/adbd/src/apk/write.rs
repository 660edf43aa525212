//! The APK of a model's app: a binary manifest, and no code.

use std::io::{Cursor, Write};

use tapswarm_simulator::AppModel;
use zip::write::SimpleFileOptions;
use zip::{CompressionMethod, ZipWriter};

use super::kind;

pub(crate) const INSTALL_PERMISSION: &str = "android.permission.INTERNET";
pub(crate) const RUNTIME_PERMISSIONS: [&str; 3] = [
    "android.permission.ACCESS_FINE_LOCATION",
    "android.permission.CAMERA",
    "android.permission.RECORD_AUDIO",
];
const NAMESPACE: &str = "http://schemas.android.com/apk/res/android";
/// Android knows its attributes by these ids. Their names open the string pool, in this order.
const ATTRIBUTES: [(&str, u32); 6] = [
    ("name", 0x0101_0003),
    ("exported", 0x0101_0010),
    ("minSdkVersion", 0x0101_020c),
    ("versionCode", 0x0101_021b),
    ("versionName", 0x0101_021c),
    ("targetSdkVersion", 0x0101_0270),
];
const NONE: u32 = u32::MAX;

#[derive(Clone, Copy)]
enum Value<'v> {
    Text(&'v str),
    Number(u32),
    True,
}

/// An unsigned APK that declares the model's activities and a few permissions. It installs
/// on simulated phones alone.
pub fn apk_of(model: &AppModel) -> Vec<u8> {
    let mut zip = ZipWriter::new(Cursor::new(Vec::new()));
    let options = SimpleFileOptions::DEFAULT.compression_method(CompressionMethod::Stored);
    let written = (zip.start_file("AndroidManifest.xml", options))
        .and_then(|()| Ok(zip.write_all(&manifest(model))?))
        .and_then(|()| zip.finish());
    written.expect("memory takes every write").into_inner()
}

fn manifest(model: &AppModel) -> Vec<u8> {
    use Value::{Number, Text, True};

    let strings = ATTRIBUTES.iter().map(|(name, _)| (*name).to_owned()).collect();
    let mut xml = Document { strings, nodes: Vec::new() };
    let namespace = [xml.string("android"), xml.string(NAMESPACE)];
    xml.node(kind::START_NAMESPACE, &namespace);
    let package = ("package", Text(model.package().as_str()));
    xml.open("manifest", &[("versionCode", Number(1)), ("versionName", Text("1.0")), package]);
    xml.leaf("uses-sdk", &[("minSdkVersion", Number(21)), ("targetSdkVersion", Number(33))]);
    for permission in RUNTIME_PERMISSIONS.into_iter().chain([INSTALL_PERMISSION]) {
        xml.leaf("uses-permission", &[("name", Text(permission))]);
    }
    xml.open("application", &[]);
    for activity in &model.activities {
        if activity != model.launcher_activity() {
            xml.leaf("activity", &[("name", Text(activity))]);
            continue;
        }
        xml.open("activity", &[("name", Text(activity)), ("exported", True)]);
        xml.open("intent-filter", &[]);
        xml.leaf("action", &[("name", Text("android.intent.action.MAIN"))]);
        xml.leaf("category", &[("name", Text("android.intent.category.LAUNCHER"))]);
        xml.close("intent-filter");
        xml.close("activity");
    }
    xml.close("application");
    xml.close("manifest");
    xml.node(kind::END_NAMESPACE, &namespace);
    xml.finish()
}

struct Document {
    strings: Vec<String>,
    nodes: Vec<u8>,
}

impl Document {
    fn string(&mut self, text: &str) -> u32 {
        let index = self.strings.iter().position(|known| known == text).unwrap_or_else(|| {
            self.strings.push(text.to_owned());
            self.strings.len() - 1
        });
        index as u32
    }

    fn node(&mut self, kind: u16, fields: &[u32]) {
        let (line, comment) = (1, NONE);
        self.nodes.extend(chunk(kind, &[line, comment], &words(fields)));
    }

    /// Attributes go in the order of their ids.
    fn open(&mut self, name: &str, attributes: &[(&str, Value<'_>)]) {
        let start_and_size = 20 | 20 << 16;
        let mut fields = vec![NONE, self.string(name), start_and_size, attributes.len() as u32, 0];
        for &(name, value) in attributes {
            let name = self.string(name);
            let is_androids = (name as usize) < ATTRIBUTES.len();
            let namespace = if is_androids { self.string(NAMESPACE) } else { NONE };
            let (raw, kind, data) = match value {
                Value::Text(text) => (self.string(text), kind::STRING, self.string(text)),
                Value::Number(number) => (NONE, kind::DECIMAL, number),
                Value::True => (NONE, kind::BOOLEAN, u32::MAX),
            };
            fields.extend([namespace, name, raw, 8 | u32::from(kind) << 24, data]);
        }
        self.node(kind::START_ELEMENT, &fields);
    }

    fn close(&mut self, name: &str) {
        let name = self.string(name);
        self.node(kind::END_ELEMENT, &[NONE, name]);
    }

    fn leaf(&mut self, name: &str, attributes: &[(&str, Value<'_>)]) {
        self.open(name, attributes);
        self.close(name);
    }

    fn finish(self) -> Vec<u8> {
        let (mut offsets, mut text) = (Vec::new(), Vec::new());
        for string in &self.strings {
            offsets.push(text.len() as u32);
            let length = string.encode_utf16().count() as u16;
            let units = [length].into_iter().chain(string.encode_utf16()).chain([0]);
            text.extend(units.flat_map(u16::to_le_bytes));
        }
        text.resize(text.len().next_multiple_of(4), 0);
        let count = offsets.len() as u32;
        let header = [count, 0, 0, 28 + 4 * count, 0];
        let pool = chunk(kind::STRING_POOL, &header, &[words(&offsets), text].concat());
        let ids = chunk(kind::RESOURCE_MAP, &[], &words(&ATTRIBUTES.map(|(_, id)| id)));
        chunk(kind::DOCUMENT, &[], &[pool, ids, self.nodes].concat())
    }
}

fn words(words: &[u32]) -> Vec<u8> {
    words.iter().flat_map(|word| word.to_le_bytes()).collect()
}

fn chunk(kind: u16, header: &[u32], body: &[u8]) -> Vec<u8> {
    let header_size = 8 + 4 * header.len() as u32;
    let start = [u32::from(kind) | header_size << 16, header_size + body.len() as u32];
    [&words(&start), &words(header), body].concat()
}
