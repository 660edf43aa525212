//! Why a coordinator turns a request down.

use std::time::Duration;

use tapswarm_core::Serial;
use tapswarm_protocol::{CampaignId, Name, SpecError};

use crate::{ArtifactError, StoreError};

#[derive(Debug, thiserror::Error)]
pub enum CoordinatorError {
    #[error(transparent)]
    InvalidSpec(#[from] SpecError),
    #[error("this fleet runs campaigns of up to {}; ask for a shorter duration", humantime::format_duration(*.0))]
    TooLong(Duration),
    #[error("{0} campaigns are already waiting or running; submit again later")]
    QueueFull(usize),
    #[error("campaign {0} was submitted with this key and other settings; use a new key")]
    KeyReused(CampaignId),
    #[error("there is no campaign {0}; it may have expired")]
    UnknownCampaign(CampaignId),
    #[error("there is no host {0}; `tapswarm devices` lists them")]
    UnknownHost(Name),
    #[error("host {0} has no phone {1}; `tapswarm devices` lists them")]
    UnknownPhone(Name, Serial),
    #[error("host {0} is online; stop it before you remove it")]
    HostOnline(Name),
    #[error("the phone {1} is still attached to host {0}; unplug it before you remove it")]
    PhoneAttached(Name, Serial),
    #[error(
        "another process holds the host name {0}; if that process has died, the name is freed \
         when its leases expire"
    )]
    NameInUse(Name),
    #[error("a later report from this host has already arrived")]
    StaleReport,
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Artifacts(#[from] ArtifactError),
}
