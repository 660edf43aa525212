//! What a campaign's phones on one host share of its steering.

use std::collections::BTreeSet;
use std::fs;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::RwLock;
use tapswarm_core::Package;
use tapswarm_fleet::{CampaignSpec, Digest};
use tapswarm_logcat::Mapping;
use tapswarm_steering::Kit;

use crate::Link;
use crate::engine::halt::Halt;
use crate::engine::shard::patiently;

pub struct Pilot {
    pub(in crate::engine) kit: Kit,
    pub(super) mapping: Option<Arc<Mapping>>,
    pub(super) package: Package,
    pub(super) throttle: Duration,
    /// The keys of widgets that have led off limits.
    pub(super) shunned: RwLock<BTreeSet<u64>>,
}

impl Pilot {
    pub fn new(
        package: Package,
        throttle: Duration,
        kit: Kit,
        mapping: Option<Arc<Mapping>>,
    ) -> Self {
        Self { kit, mapping, package, throttle, shunned: RwLock::default() }
    }

    pub(in crate::engine) async fn load(
        spec: &CampaignSpec,
        link: &dyn Link,
    ) -> Result<Self, Halt> {
        let kit = read(spec.kit.as_ref(), link, |it| Kit::parse(it).map_err(|it| it.to_string()));
        let kit = kit.await?.unwrap_or_default();
        let parse = |bytes: &[u8]| Mapping::parse(bytes).map(Arc::new).map_err(|it| it.to_string());
        let mapping = match link.parsed_mapping() {
            Some(mapping) => Some(mapping),
            None => read(spec.mapping.as_ref(), link, parse).await?,
        };
        Ok(Self::new(spec.package.clone(), spec.exploration.throttle, kit, mapping))
    }
}

async fn read<T: Send + 'static>(
    digest: Option<&Digest>,
    link: &dyn Link,
    parse: fn(&[u8]) -> Result<T, String>,
) -> Result<Option<T>, Halt> {
    let Some(digest) = digest else { return Ok(None) };
    let path = patiently(|| link.file(digest)).await?;
    let work =
        tokio::task::spawn_blocking(move || parse(&fs::read(path).map_err(|it| it.to_string())?));
    let parsed = work.await.unwrap_or_else(|error| Err(error.to_string()));
    parsed
        .map(Some)
        .map_err(|why| Halt::Unfit(format!("cannot use the campaign's steering or mapping: {why}")))
}
