//! Gathers what phones need besides the app: steering, secrets, a mapping and a baseline's replays.

use std::fs::File;
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;

use sha2::{Digest as _, Sha256};
use tapswarm_core::{BuildChanges, Package};
use tapswarm_device::{Apk, changes_between};
use tapswarm_logcat::Mapping;
use tapswarm_protocol::{CampaignSpec, Digest, Keyring, PART_BYTES};
use tapswarm_steering::{ActivityName, Avoid, Steering, SteeringFile};
use tempfile::NamedTempFile;

use crate::{CampaignOptions, ConfigError, ReportInputs, secrets, text_file};

/// Those of the largest apps are a few hundred.
const MAX_MAPPING_MIB: usize = 1024;

/// The files that a spec names by their digests.
#[derive(Default)]
pub struct Attachments {
    pub files: Vec<(Digest, PathBuf)>,
    /// What two of them hold. Neither is read again, since a pipe can be read only once.
    pub steering: Steering,
    pub mapping: Option<Arc<Mapping>>,
    temporary: Vec<NamedTempFile>,
}

impl Attachments {
    pub fn add(&mut self, path: &Path) -> Result<Digest, ConfigError> {
        let digest =
            digest(path).map_err(|error| ConfigError::Unreadable(path.to_owned(), error))?;
        self.files.push((digest.clone(), path.to_owned()));
        Ok(digest)
    }

    pub fn add_steering(&mut self, steering: &SteeringFile) -> Result<Digest, ConfigError> {
        let mut file = NamedTempFile::with_prefix("steering-")?;
        file.write_all(&serde_json::to_vec(steering).map_err(io::Error::from)?)?;
        let digest = self.add(file.path())?;
        self.temporary.push(file);
        Ok(digest)
    }
}

impl CampaignOptions {
    pub fn read_keyring(&self) -> Result<Keyring, ConfigError> {
        secrets::read(&self.secrets, self.accounts.as_ref())
    }

    pub fn read_mapping(&self) -> Result<Option<Arc<Mapping>>, ConfigError> {
        Ok(self.mapping.as_deref().map(read_mapping).transpose()?.map(Arc::new))
    }

    /// With the activity lists in it.
    pub fn read_steering(&self, app: &Package, keyring: &Keyring) -> Result<Steering, ConfigError> {
        let mut steering = self.steering.clone();
        if !self.focus.is_empty() {
            steering.focus.clone_from(&self.focus);
        }
        steering
            .allowed_activities
            .extend(read_activities(self.act_whitelist_file.as_deref(), &self.steering)?);
        let avoided =
            read_activities(self.act_blacklist_file.as_deref(), &self.steering)?.into_iter();
        steering
            .avoid
            .extend(avoided.map(|name| Avoid { activity: Some(name), ..Avoid::default() }));
        let secrets = keyring.for_seat(0);
        steering
            .validate(Some(app), &|name| secrets.0.contains_key(name))
            .map_err(ConfigError::of)?;
        Ok(steering)
    }

    fn read_changes(&self, app: &Package) -> Result<Option<BuildChanges>, ConfigError> {
        if self.changed_since.is_empty() {
            return Ok(None);
        }
        if self.apk.is_empty() {
            return Err(ConfigError::invalid(
                "--changed-since compares two APKs; give the newer one with --apk",
            ));
        }
        let older = Apk::of_files(&self.changed_since).map_err(ConfigError::of)?.package;
        if older != *app {
            return Err(ConfigError::invalid(format!(
                "--changed-since names a build of {older}, not of {app}"
            )));
        }
        changes_between(&self.changed_since, &self.apk).map(Some).map_err(ConfigError::of)
    }

    /// Names the steering file and the mapping in `spec`.
    pub fn pack(
        &self,
        spec: &mut CampaignSpec,
        inputs: &ReportInputs,
    ) -> Result<Attachments, ConfigError> {
        let mut attachments = Attachments::default();
        let for_hosts = SteeringFile {
            steering: self.read_steering(&spec.package, &spec.keyring)?,
            regressions: inputs.regressions(&spec.package)?,
            collects_coverage: self.coverage.unwrap_or(false),
            changes: self.read_changes(&spec.package)?,
            for_report: inputs.for_verdict()?,
            ..SteeringFile::default()
        };
        if for_hosts != SteeringFile::default() {
            spec.kit = Some(attachments.add_steering(&for_hosts)?);
        }
        attachments.steering = for_hosts.steering;
        if let Some(path) = &self.mapping {
            let bytes = text_file::read_bytes(path, MAX_MAPPING_MIB)?;
            // Parsed even for a fleet, so that a wrong file costs no phone's time.
            attachments.mapping = Some(Arc::new(parse_mapping(path, &bytes)?));
            let digest = Digest::from(<[u8; 32]>::from(Sha256::digest(&bytes)));
            attachments.files.push((digest.clone(), path.clone()));
            spec.mapping = Some(digest);
        }
        Ok(attachments)
    }
}

pub fn read_mapping(path: &Path) -> Result<Mapping, ConfigError> {
    parse_mapping(path, &text_file::read_bytes(path, MAX_MAPPING_MIB)?)
}

fn parse_mapping(path: &Path, bytes: &[u8]) -> Result<Mapping, ConfigError> {
    Mapping::parse(bytes).map_err(|error| ConfigError::in_file(path, error))
}

fn read_activities(
    path: Option<&Path>,
    steering: &Steering,
) -> Result<Vec<ActivityName>, ConfigError> {
    let Some(path) = path else { return Ok(Vec::new()) };
    let text = text_file::read_rules(path)?;
    let name = |(number, line): (usize, &str)| {
        let name = line.parse().and_then(|name| steering.check_name(&name).map(|()| name));
        name.map_err(|flaw| ConfigError::AtLine { path: path.into(), line: number, flaw })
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

pub(crate) fn digest(path: &Path) -> io::Result<Digest> {
    let mut hasher = Sha256::new();
    for part in parts(File::open(path)?) {
        hasher.update(part?);
    }
    Ok(<[u8; 32]>::from(hasher.finalize()).into())
}
