//! What a campaign's phones on one host share of its steering.

use std::collections::BTreeSet;
use std::error::Error;
use std::sync::Arc;
use std::time::Duration;
use std::{fs, io};

use parking_lot::RwLock;
use tapswarm_core::{Exploration, Package};
use tapswarm_logcat::Mapping;
use tapswarm_protocol::{CampaignSpec, Digest};
use tapswarm_steering::SteeringFile;
use tokio::task::spawn_blocking;

use crate::Link;
use crate::halt::Halt;
use crate::shard::patiently;

pub struct CampaignRules {
    pub(crate) file: SteeringFile,
    pub(crate) mapping: Option<Arc<Mapping>>,
    pub(crate) package: Package,
    pub(crate) throttle: Duration,
    pub(crate) waits_for_stillness: bool,
    /// The keys of widgets that have led off limits.
    pub(crate) exits: RwLock<BTreeSet<u64>>,
}

impl CampaignRules {
    pub fn new(
        package: Package,
        &Exploration { throttle, waits_for_stillness, .. }: &Exploration,
        file: SteeringFile,
        mapping: Option<Arc<Mapping>>,
    ) -> Self {
        Self { file, mapping, package, throttle, waits_for_stillness, exits: RwLock::default() }
    }

    pub(crate) async fn load(spec: &CampaignSpec, link: &dyn Link) -> Result<Self, Halt> {
        let mut file =
            read(spec.kit.as_ref(), link, SteeringFile::parse).await?.unwrap_or_default();
        let rechecks = read(spec.rechecks.as_ref(), link, SteeringFile::parse).await?;
        file.add_regressions(rechecks.map(|file| file.regressions).unwrap_or_default());
        let mapping = match link.parsed_mapping() {
            Some(mapping) => Some(mapping),
            None => read(spec.mapping.as_ref(), link, Mapping::parse).await?.map(Arc::new),
        };
        Ok(Self::new(spec.package.clone(), &spec.exploration, file, mapping))
    }
}

async fn read<T: Send + 'static, E: Error + Send + Sync + 'static>(
    digest: Option<&Digest>,
    link: &dyn Link,
    parse: fn(&[u8]) -> Result<T, E>,
) -> Result<Option<T>, Halt> {
    let Some(digest) = digest else { return Ok(None) };
    let path = patiently(|| link.file(digest)).await?;
    let work = spawn_blocking(move || parse(&fs::read(path)?).map_err(io::Error::other));
    let unusable =
        |why| Halt::Unfit(format!("cannot use the campaign's steering or mapping: {why}"));
    work.await.map_err(io::Error::from).flatten().map(Some).map_err(unusable)
}
