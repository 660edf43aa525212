//! What the installer learns from an APK.

use std::io::{Cursor, Read};

use tapswarm_core::Package;
use zip::ZipArchive;

use super::kind;

const MAX_MANIFEST_BYTES: u64 = 16 << 20;
const UTF8_POOL: usize = 0x100;

#[derive(Debug, Default)]
pub(crate) struct Apk {
    pub package: String,
    /// Absent for the base APK.
    pub split: Option<String>,
    pub min_api_level: u32,
    /// Those for which it has native libraries.
    pub abis: Vec<String>,
}

impl Apk {
    /// Absent when `bytes` are no APK.
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let mut zip = ZipArchive::new(Cursor::new(bytes)).ok()?;
        let mut manifest = Vec::new();
        let entry = zip.by_name("AndroidManifest.xml").ok()?;
        entry.take(MAX_MANIFEST_BYTES).read_to_end(&mut manifest).ok()?;
        let abi = |name: &str| Some(name.strip_prefix("lib/")?.split_once('/')?.0.to_owned());
        let abis = zip.file_names().filter_map(|name| abi(&name.ok()?)).collect();
        Some(Self { abis, ..Self::from_manifest(&manifest)? })
    }

    fn from_manifest(xml: &[u8]) -> Option<Self> {
        (number::<2>(xml, 0)? == usize::from(kind::DOCUMENT)).then_some(())?;
        let (mut apk, mut pool, mut rest) = (Self::default(), &[][..], xml.get(8..)?);
        while !rest.is_empty() {
            let (chunk, after) = rest.split_at_checked(number::<4>(rest, 4)?.max(8))?;
            match number::<2>(chunk, 0)? as u16 {
                kind::STRING_POOL => pool = chunk,
                kind::START_ELEMENT => apk.note(chunk.get(number::<2>(chunk, 2)?..)?, pool)?,
                _ => {}
            }
            rest = after;
        }
        let is_name = |name: &str| name.parse::<Package>().is_ok();
        let is_named =
            is_name(&apk.package) && !apk.split.as_ref().is_some_and(|s| s.contains('/'));
        is_named.then_some(apk)
    }

    fn note(&mut self, element: &[u8], pool: &[u8]) -> Option<()> {
        let text = |bytes: &[u8], at| string(pool, number::<4>(bytes, at)?);
        let tag = text(element, 4)?;
        if tag != "manifest" && tag != "uses-sdk" {
            return Some(());
        }
        let (start, size) = (number::<2>(element, 8)?, number::<2>(element, 10)?);
        for index in 0..number::<2>(element, 12)? {
            let attribute = element.get(start + index * size..)?;
            match text(attribute, 4)?.as_str() {
                "package" => self.package = text(attribute, 8).or_else(|| text(attribute, 16))?,
                "split" => self.split = text(attribute, 8).or_else(|| text(attribute, 16)),
                "minSdkVersion" if attribute.get(15) == Some(&kind::DECIMAL) => {
                    self.min_api_level = number::<4>(attribute, 16)? as u32;
                }
                _ => {}
            }
        }
        Some(())
    }
}

/// Whether `app_process` could load classes from this jar.
pub(crate) fn holds_code(jar: &[u8]) -> bool {
    ZipArchive::new(Cursor::new(jar)).is_ok_and(|zip| zip.index_for_name("classes.dex").is_some())
}

fn number<const BYTES: usize>(bytes: &[u8], at: usize) -> Option<usize> {
    let little_endian = bytes.get(at..)?.first_chunk::<BYTES>()?;
    Some(little_endian.iter().rev().fold(0, |number, &byte| number << 8 | usize::from(byte)))
}

fn string(pool: &[u8], index: usize) -> Option<String> {
    (index < number::<4>(pool, 8)?).then_some(())?;
    let offset = number::<4>(pool, number::<2>(pool, 2)? + 4 * index)?;
    let entry = pool.get(number::<4>(pool, 20)? + offset..)?;
    if number::<4>(pool, 16)? & UTF8_POOL == 0 {
        let text = entry.get(2..2 + 2 * number::<2>(entry, 0)?)?;
        return Some(encoding_rs::UTF_16LE.decode_without_bom_handling(text).0.into_owned());
    }
    // Two lengths of one or two bytes each come first, and a zero ends the text.
    let skip_length = |at: usize| Some(at + 1 + usize::from(entry.get(at)? >> 7));
    let text = entry.get(skip_length(skip_length(0)?)?..)?.split(|&byte| byte == 0).next()?;
    Some(String::from_utf8_lossy(text).into_owned())
}
