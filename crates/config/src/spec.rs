//! Fills in the defaults, and turns a campaign's options into what a coordinator takes.

use std::path::Path;
use std::time::Duration;

use tapswarm_core::{Budget, Exploration, Motif, Package};
use tapswarm_device::Apk;
use tapswarm_motif::MotifFile;
use tapswarm_protocol::{CampaignSpec, StrategyShare};
use tapswarm_simulator::AppModel;
use uuid::Uuid;

use crate::{CampaignOptions, ConfigError, text_file};

const DEFAULT_DURATION: Duration = Duration::from_secs(600);

/// The app, as far as the options tell.
pub struct NamedApp {
    pub package: Option<Package>,
    pub model: Option<AppModel>,
    /// Empty for an app that is only named.
    pub activities: Vec<String>,
}

impl CampaignOptions {
    pub fn read_app(&self) -> Result<NamedApp, ConfigError> {
        if self.uses_jvm() {
            self.check_jvm()?;
        }
        let model = self.sim.as_deref().map(AppModel::load).transpose().map_err(ConfigError::of)?;
        let (found, activities) = match (&model, self.apk.is_empty()) {
            (Some(model), _) => {
                (Some(("simulated app", model.package().clone())), model.activities.clone())
            }
            (None, false) => {
                let Apk { package, activities, aliases, .. } =
                    Apk::of_files(&self.apk).map_err(ConfigError::of)?;
                (
                    Some(("APK", package)),
                    activities.into_iter().chain(aliases.into_keys()).collect(),
                )
            }
            (None, true) => (None, Vec::new()),
        };
        match (&self.package, found) {
            (Some(named), Some((source, found))) if *named != found => {
                Err(ConfigError::invalid(format!(
                    "the {source} is {found}, not {named}; correct the package or leave it out"
                )))
            }
            (named, found) => Ok(NamedApp {
                package: found.map(|(_, found)| found).or(named.clone()),
                model,
                activities,
            }),
        }
    }

    fn check_jvm(&self) -> Result<(), ConfigError> {
        let flaw = if self.sim.is_some() {
            "give --jvm or --sim, not both"
        } else if !self.serial.is_empty() {
            "JVM phones are all alike, so give --phones N in place of --serial"
        } else if self.apk.is_empty() {
            "JVM phones have no app of their own; give --apk FILE"
        } else {
            return Ok(());
        };
        Err(ConfigError::invalid(flaw))
    }

    /// Without the APKs' digests, and on `default_phones` unless the options say otherwise.
    pub fn spec(&self, package: Package, default_phones: u32) -> Result<CampaignSpec, ConfigError> {
        let duration = self.duration.or(self.steps.is_none().then_some(DEFAULT_DURATION));
        let usual = Exploration::default();
        let exploration = Exploration {
            mode: self.mode.unwrap_or_default(),
            budget: Budget { duration, steps: self.steps },
            throttle: self.throttle.unwrap_or(usual.throttle),
            waits_for_stillness: self.throttle.is_none(),
            seed: self.seed.unwrap_or_else(new_seed),
            driver: self.driver.unwrap_or_default(),
            clear_data: self.clear_data.unwrap_or(usual.clear_data),
            grant_permissions: self.grant_permissions.unwrap_or(usual.grant_permissions),
            screenshots: self.screenshots.unwrap_or(usual.screenshots),
            model: self.model.clone().unwrap_or(usual.model),
            likeliest: self.likeliest.unwrap_or(usual.likeliest),
            without: self.without.iter().copied().collect(),
            triage: self.triage,
            motifs: self.motifs.as_deref().map(read_motifs).transpose()?.unwrap_or_default(),
            motif_rate: self.motif_rate,
        };
        let mut spec = CampaignSpec::new(package, exploration);
        let weights = self.strategy.map(|only| (only, 1)).into_iter();
        let shares: Vec<_> = weights
            .chain(self.strategies.clone())
            .map(|(strategy, weight)| StrategyShare { strategy, weight })
            .collect();
        if !shares.is_empty() {
            spec.strategies = shares;
        }
        spec.origin = self.origin();
        spec.keyring = self.read_keyring()?;
        spec.selector.serials = self.serial.iter().cloned().collect();
        spec.selector.simulated_only = self.sim.is_some();
        spec.selector.jvm = self.uses_jvm();
        self.size(&mut spec, default_phones)?;
        Ok(spec)
    }

    /// Sets the most phones to use, and validates the whole.
    pub fn size(&self, spec: &mut CampaignSpec, default_phones: u32) -> Result<(), ConfigError> {
        let accounts = Some(spec.keyring.accounts.len() as u32).filter(|&count| count > 0);
        spec.max_phones = self.phones.unwrap_or(default_phones.min(accounts.unwrap_or(u32::MAX)));
        spec.validate().map_err(ConfigError::of)
    }
}

fn read_motifs(path: &Path) -> Result<Vec<Motif>, ConfigError> {
    text_file::read(path, 1)?
        .parse()
        .map(MotifFile::into_motifs)
        .map_err(|error| ConfigError::in_file(path, error))
}

/// Short enough to type again. A UUID's last bits are random.
fn new_seed() -> u64 {
    Uuid::now_v7().as_u64_pair().1 % 1_000_000_000
}
