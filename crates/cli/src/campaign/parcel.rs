//! Gathers what phones need besides the app: steering, secrets, a mapping and a baseline's replays.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::Context as _;
use sha2::{Digest as _, Sha256};
use tapswarm_api::PART_BYTES;
use tapswarm_core::Package;
use tapswarm_fleet::{CampaignSpec, Digest, Keyring};
use tapswarm_logcat::Mapping;
use tapswarm_steering::{ActivityName, Avoid, Kit, Steering};
use tempfile::NamedTempFile;

use super::{CampaignOptions, secrets};
use crate::context::Context;
use crate::exit::{Blame, Failure};
use crate::text_file;

/// Those of the largest apps are a few hundred.
const MAX_MAPPING_MIB: usize = 1024;

/// The files that a spec names by their digests.
#[derive(Default)]
pub struct Parcel {
    pub files: Vec<(Digest, PathBuf)>,
    /// What two of them hold. Neither is read again, since a pipe can be read only once.
    pub steering: Steering,
    pub mapping: Option<Arc<Mapping>>,
    kit: Option<NamedTempFile>,
}

impl Parcel {
    pub fn add(&mut self, path: &Path) -> Result<Digest, Failure> {
        let digest = digest(path)
            .with_context(|| format!("cannot read {}", path.display()))
            .or_bad_input()?;
        self.files.push((digest.clone(), path.to_owned()));
        Ok(digest)
    }
}

impl CampaignOptions {
    pub fn read_keyring(&self) -> Result<Keyring, Failure> {
        secrets::read(&self.secrets, self.accounts.as_ref())
    }

    pub fn read_mapping(&self) -> Result<Option<Arc<Mapping>>, Failure> {
        Ok(self.mapping.as_deref().map(read_mapping).transpose()?.map(Arc::new))
    }

    /// With the activity lists in it.
    pub fn read_steering(&self, app: &Package, keyring: &Keyring) -> Result<Steering, Failure> {
        let mut steering = self.steering.clone();
        steering.allowed_activities.extend(read_activities(self.act_whitelist_file.as_deref())?);
        let avoided = read_activities(self.act_blacklist_file.as_deref())?.into_iter();
        steering
            .avoid
            .extend(avoided.map(|name| Avoid { activity: Some(name), ..Avoid::default() }));
        let secrets = keyring.for_seat(0);
        steering.validate(Some(app), &|name| secrets.0.contains_key(name)).or_bad_input()?;
        Ok(steering)
    }

    /// Names the kit and the mapping in `spec`.
    pub fn pack(&self, spec: &mut CampaignSpec, context: &Context) -> Result<Parcel, Failure> {
        let mut parcel = Parcel::default();
        let kit = Kit {
            steering: self.read_steering(&spec.package, &spec.keyring)?,
            regressions: context.regressions(&spec.package)?,
            collects_coverage: self.coverage.unwrap_or(false),
            ..Kit::default()
        };
        if kit != Kit::default() {
            let mut file = NamedTempFile::with_prefix("steering-").or_trouble()?;
            file.write_all(&serde_json::to_vec(&kit).or_trouble()?).or_trouble()?;
            (spec.kit, parcel.kit) = (Some(parcel.add(file.path())?), Some(file));
        }
        parcel.steering = kit.steering;
        if let Some(path) = &self.mapping {
            let bytes = text_file::read_bytes(path, MAX_MAPPING_MIB)?;
            // Parsed even for a fleet, so that a wrong file costs no phone's time.
            parcel.mapping = Some(Arc::new(parse_mapping(path, &bytes)?));
            let digest = Digest::from(<[u8; 32]>::from(Sha256::digest(&bytes)));
            parcel.files.push((digest.clone(), path.clone()));
            spec.mapping = Some(digest);
        }
        Ok(parcel)
    }
}

pub fn read_mapping(path: &Path) -> Result<Mapping, Failure> {
    parse_mapping(path, &text_file::read_bytes(path, MAX_MAPPING_MIB)?)
}

fn parse_mapping(path: &Path, bytes: &[u8]) -> Result<Mapping, Failure> {
    Mapping::parse(bytes).or_bad_file(path)
}

fn read_activities(path: Option<&Path>) -> Result<Vec<ActivityName>, Failure> {
    let Some(path) = path else { return Ok(Vec::new()) };
    let text = text_file::read_rules(path)?;
    let name = |(number, line): (usize, &str)| {
        line.parse().map_err(|flaw| {
            Failure::bad_input(format!("{}, line {number}: {flaw}", path.display()))
        })
    };
    tapswarm_fastbot::list_entries(&text).map(name).collect()
}

pub fn parts(mut file: File) -> impl Iterator<Item = io::Result<Vec<u8>>> {
    std::iter::from_fn(move || {
        let mut part = Vec::with_capacity(PART_BYTES);
        let size = Read::by_ref(&mut file).take(PART_BYTES as u64).read_to_end(&mut part);
        size.map(|size| (size > 0).then_some(part)).transpose()
    })
}

fn digest(path: &Path) -> io::Result<Digest> {
    let mut hasher = Sha256::new();
    for part in parts(File::open(path)?) {
        hasher.update(part?);
    }
    Ok(<[u8; 32]>::from(hasher.finalize()).into())
}
