//! The translator's `code.json`: which methods and lines each probe proves covered.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use super::ClassHits;
use crate::MethodKey;

const CODE_MAP_VERSION: u32 = 1;
pub const MAX_CODE_MAP_BYTES: u64 = 256 << 20;
/// Of methods, and of lines.
pub const MAX_CODE_IDS: u64 = 20_000_000;
const MAX_PACKAGES: usize = 20_000;
const MAX_PACKAGE_NAME_BYTES: usize = 1024;

/// One package of the app's own code. Ids count from 0, package by package.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodePackage {
    pub name: String,
    pub methods: u32,
    /// 0 where the APK has no line numbers.
    pub lines: u32,
}

#[derive(derive_more::Debug, PartialEq, Eq)]
#[debug("CodeMap of {} classes", classes.len())]
pub struct CodeMap {
    packages: Vec<CodePackage>,
    classes: BTreeMap<u64, Class>,
    /// By the methods' ids.
    method_keys: BTreeMap<u32, MethodKey>,
}

#[derive(Debug, thiserror::Error)]
pub enum CodeMapError {
    #[error("the code map is not valid: {0}")]
    Malformed(String),
    #[error("the code map has version {0}, and this tapswarm reads version {CODE_MAP_VERSION}")]
    OtherVersion(u32),
    #[error("the app's code is too large to measure: it has more than {0} {1}")]
    TooLarge(u64, &'static str),
}

#[derive(Deserialize)]
struct Version {
    version: u32,
}

#[derive(Deserialize)]
struct File {
    packages: Vec<CodePackage>,
    classes: Vec<Class>,
}

#[derive(PartialEq, Eq, Deserialize)]
struct Class {
    id: String,
    name: String,
    probes: Box<[Probe]>,
    /// The id of the first of `methods`.
    #[serde(default)]
    first_method: u32,
    /// Each is a name and a descriptor.
    #[serde(default)]
    methods: Vec<(String, String)>,
}

#[derive(PartialEq, Eq, Deserialize)]
struct Probe {
    methods: Box<[u32]>,
    lines: Box<[u32]>,
}

impl CodePackage {
    /// How many methods and how many lines the packages have in all.
    pub fn totals(packages: &[Self]) -> (u64, u64) {
        packages.iter().fold((0, 0), |(methods, lines), package| {
            (methods + u64::from(package.methods), lines + u64::from(package.lines))
        })
    }
}

impl CodeMap {
    pub fn parse(json: &[u8]) -> Result<Self, CodeMapError> {
        let malformed = |error: serde_json::Error| CodeMapError::Malformed(error.to_string());
        at_most(json.len() as u64, MAX_CODE_MAP_BYTES, "bytes in its code map")?;
        let Version { version } = serde_json::from_slice(json).map_err(malformed)?;
        if version != CODE_MAP_VERSION {
            return Err(CodeMapError::OtherVersion(version));
        }
        let File { packages, mut classes } = serde_json::from_slice(json).map_err(malformed)?;
        let (methods, lines) = CodePackage::totals(&packages);
        let longest_name = packages.iter().map(|package| package.name.len()).max().unwrap_or(0);
        at_most(packages.len() as u64, MAX_PACKAGES as u64, "packages")?;
        at_most(longest_name as u64, MAX_PACKAGE_NAME_BYTES as u64, "bytes in a package's name")?;
        at_most(methods, MAX_CODE_IDS, "methods")?;
        at_most(lines, MAX_CODE_IDS, "lines")?;
        let mut method_keys = BTreeMap::new();
        for class in &mut classes {
            let methods = (class.first_method..=u32::MAX).zip(std::mem::take(&mut class.methods));
            method_keys.extend(methods.map(|(id, (name, descriptor))| {
                (id, MethodKey::of(&class.name, &name, &descriptor))
            }));
        }
        let classes = classes.into_iter().map(|class| Ok((class.check(methods, lines)?, class)));
        Ok(Self { packages, method_keys, classes: classes.collect::<Result<_, _>>()? })
    }

    pub fn packages(&self) -> &[CodePackage] {
        &self.packages
    }

    pub fn method_key(&self, id: u32) -> Option<MethodKey> {
        self.method_keys.get(&id).copied()
    }

    pub fn method_keys(&self) -> impl Iterator<Item = MethodKey> {
        self.method_keys.values().copied()
    }

    /// Nothing unless the hits fit a class of the map. They come from the app's own process, so
    /// even the name is taken from the map.
    pub fn recognize(&self, mut hits: ClassHits) -> Option<ClassHits> {
        let class = self.classes.get(&hits.id).filter(|class| class.probes.len() == hits.probes)?;
        hits.name = class.name.clone().into_bytes();
        Some(hits)
    }

    /// The ids of the methods, and of the lines, that each of the hits proves covered.
    pub fn covered(&self, hits: &ClassHits) -> impl Iterator<Item = (&[u32], &[u32])> {
        let probes = self.classes.get(&hits.id).into_iter().flat_map(|class| &class.probes);
        let hit = probes.enumerate().filter(|(index, _)| hits.is_hit(*index));
        hit.map(|(_, probe)| (&*probe.methods, &*probe.lines))
    }
}

impl Class {
    /// Returns the class's id.
    fn check(&self, methods: u64, lines: u64) -> Result<u64, CodeMapError> {
        at_most(self.name.len() as u64, u16::MAX.into(), "bytes in a class's name")?;
        let malformed = |why| CodeMapError::Malformed(format!("the class {:?} {why}", self.name));
        let are_below = |ids: &[u32], total| ids.iter().all(|&id| u64::from(id) < total);
        let fits =
            |probe: &Probe| are_below(&probe.methods, methods) && are_below(&probe.lines, lines);
        if !self.probes.iter().all(fits) {
            return Err(malformed("names a method or a line that no package has"));
        }
        u64::from_str_radix(&self.id, 16)
            .map_err(|_| malformed("has an id that is not hexadecimal"))
    }
}

fn at_most(count: u64, limit: u64, what: &'static str) -> Result<(), CodeMapError> {
    if count > limit { Err(CodeMapError::TooLarge(limit, what)) } else { Ok(()) }
}
