//! Reads the code and the layouts of one build.

use std::collections::{BTreeMap, BTreeSet};
use std::fs::File;
use std::io::{BufReader, Read};
use std::path::{Path, PathBuf};
use std::rc::Rc;

use tapswarm_core::{Hasher, MethodKey};
use zip::ZipArchive;

use super::dex::{Dex, Member};
use super::instructions::{Digester, Use};
use super::resources::{LayoutFile, Resources};
use crate::apk::binary_xml::{self, Value};
use crate::apk::error::MAX_COMPARED_BYTES;
use crate::apk::read::{damaged, open};
use crate::apk::{ApkError, ApkErrorKind};

const TABLE: &str = "resources.arsc";

pub(super) struct Method {
    pub member: Member,
    pub key: MethodKey,
    /// Of its name and its instructions.
    pub digest: u64,
    pub is_virtual: bool,
    pub is_synthetic: bool,
    pub uses: Vec<Use>,
}

#[derive(Default)]
pub(super) struct Layout {
    /// One for each variant, such as that for a tablet.
    pub digests: BTreeSet<u64>,
    /// The names of the resources that it refers to.
    pub references: BTreeSet<Rc<str>>,
}

#[derive(Default)]
pub(super) struct Build {
    pub methods: Vec<Method>,
    pub layouts: BTreeMap<Rc<str>, Layout>,
    resources: Resources,
    bytes_read: u64,
}

type Archive = ZipArchive<BufReader<File>>;

impl Build {
    /// `apks` are a base APK and its splits. One's code can name another's resources.
    pub(super) fn read(apks: &[PathBuf]) -> Result<Self, ApkError> {
        let blame = |path: &Path| {
            let path = path.to_owned();
            move |kind| ApkError { path, kind }
        };
        let (mut build, mut parts) = (Self::default(), Vec::new());
        for path in apks {
            let mut archive = open(path).map_err(blame(path))?;
            let layouts = build.add_table(&mut archive).map_err(blame(path))?;
            parts.push((path, archive, layouts));
        }
        for (path, mut archive, layouts) in parts {
            for (name, file) in layouts {
                build.add_layout(&mut archive, name, &file).map_err(blame(path))?;
            }
            build.add_code(&mut archive).map_err(blame(path))?;
        }
        Ok(build)
    }

    fn add_table(&mut self, archive: &mut Archive) -> Result<BTreeSet<LayoutFile>, ApkErrorKind> {
        let Some(table) = self.entry(archive, TABLE)? else { return Ok(BTreeSet::new()) };
        let layouts = self.resources.add(&table);
        layouts.map(BTreeSet::from_iter).ok_or_else(|| damaged(format!("{TABLE} cannot be read")))
    }

    fn add_layout(
        &mut self,
        archive: &mut Archive,
        name: Rc<str>,
        file: &str,
    ) -> Result<(), ApkErrorKind> {
        // A resource shrinker leaves the names of the files that it removes.
        let Some(elements) = self.entry(archive, file)?.and_then(|xml| binary_xml::parse(&xml))
        else {
            return Ok(());
        };
        let layout = self.layouts.entry(name).or_default();
        layout.digests.insert(self.resources.digest(&elements));
        for attribute in elements.iter().flat_map(|element| &element.attributes) {
            if let Value::Reference(id) = attribute.value {
                layout.references.extend(self.resources.names.get(&id).cloned());
            }
        }
        Ok(())
    }

    fn add_code(&mut self, archive: &mut Archive) -> Result<(), ApkErrorKind> {
        let later = (2..).map(|number| format!("classes{number}.dex"));
        for name in ["classes.dex".to_owned()].into_iter().chain(later) {
            let Some(bytes) = self.entry(archive, &name)? else { break };
            let methods = read_methods(&bytes, &self.resources);
            self.methods.extend(methods.ok_or_else(|| damaged(format!("{name} cannot be read")))?);
        }
        Ok(())
    }

    fn entry(
        &mut self,
        archive: &mut Archive,
        name: &str,
    ) -> Result<Option<Vec<u8>>, ApkErrorKind> {
        let Some(index) = archive.index_for_name(name) else { return Ok(None) };
        let (entry, mut bytes) = (archive.by_index(index).map_err(damaged)?, Vec::new());
        let allowance = MAX_COMPARED_BYTES - self.bytes_read + 1;
        self.bytes_read += entry.take(allowance).read_to_end(&mut bytes).map_err(damaged)? as u64;
        if self.bytes_read > MAX_COMPARED_BYTES {
            return Err(ApkErrorKind::TooLargeToCompare);
        }
        Ok(Some(bytes))
    }
}

fn read_methods(bytes: &[u8], resources: &Resources) -> Option<Vec<Method>> {
    let dex = Dex::new(bytes)?;
    let (mut digester, mut methods) = (Digester::new(&dex, resources), Vec::new());
    for method in dex.methods()? {
        let (member, mut uses) = (dex.method(method.index)?, Vec::new());
        let code = digester.digest(&method, &mut uses)?;
        let digest = Hasher::new("method").number(member.likeness()).number(code);
        methods.push(Method {
            key: member.key(),
            digest: digest.finish(),
            is_virtual: method.is_virtual,
            is_synthetic: method.is_synthetic,
            member,
            uses,
        });
    }
    Some(methods)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    fn part_of_sample(name: &str) -> Vec<u8> {
        let mut archive = open(&tapswarm_testkit::sample("flaws.apk")).unwrap();
        Build::default().entry(&mut archive, name).unwrap().unwrap()
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

        #[test]
        fn damage_gives_no_panic(changes in prop::collection::vec(any::<(prop::sample::Index, u8)>(), 1..40)) {
            let [mut dex, mut table] = ["classes.dex", TABLE].map(part_of_sample);
            let mut resources = Resources::default();
            prop_assert!(resources.add(&table).is_some_and(|layouts| layouts.len() == 1));
            prop_assert!(read_methods(&dex, &resources).is_some_and(|methods| methods.len() > 1));
            for (place, byte) in changes {
                (*place.get_mut(&mut dex), *place.get_mut(&mut table)) = (byte, byte);
            }
            resources.add(&table);
            read_methods(&dex, &resources).iter().flatten().for_each(|it| drop(it.member.words()));
        }
    }
}
