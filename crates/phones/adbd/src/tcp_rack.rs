//! Simulated phones that listen on loopback, for `adb connect`.

use std::io;
use std::net::{Ipv4Addr, SocketAddr};
use std::ops::RangeInclusive;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;
use tapswarm_core::SimulatorScore;
use tapswarm_simulator::AppModel;
use tapswarm_simulator::score::Tally;
use tokio::net::TcpListener;
use tokio::task::JoinSet;

use crate::android::{Device, DeviceState, Image};
use crate::{Fault, FaultRate, adbd};

/// Android 5 to 16.
const API_LEVELS: RangeInclusive<u32> = 21..=36;
const MAX_PHONES: usize = 1000;

#[derive(Clone, Debug)]
pub struct RackOptions {
    pub phones: usize,
    /// The others follow it.
    pub first_port: u16,
    pub seed: u64,
    pub faults: Vec<FaultRate>,
    pub api_level: u32,
    /// Whether the model's app is on the phones from the start.
    pub installed: bool,
    /// How long [`Fault::Drop`] lasts.
    pub outage: Duration,
    /// How long [`Fault::Hang`] lasts.
    pub hang: Duration,
    /// Whether a tap on a field brings up the soft keyboard.
    pub keyboard: bool,
    /// From an action until the screen that it opens is still.
    pub settle_time: Duration,
    /// How long [`Fault::SlowScreen`] lasts.
    pub loading_time: Duration,
    /// How long a planted ANR freezes the app. Without it, the ANR is reported at once.
    pub freeze_time: Option<Duration>,
}

impl Default for RackOptions {
    fn default() -> Self {
        Self {
            phones: 1,
            first_port: 6555,
            seed: 0,
            faults: Vec::new(),
            api_level: 33,
            installed: true,
            outage: Duration::from_secs(3),
            hang: Duration::from_secs(30),
            keyboard: false,
            settle_time: Duration::ZERO,
            loading_time: Duration::from_secs(2),
            freeze_time: None,
        }
    }
}

#[derive(Debug, thiserror::Error)]
pub enum RackError {
    #[error("a rack holds 1 to {MAX_PHONES} phones, not {0}")]
    Phones(usize),
    #[error(
        "{phones} ports from {first} on do not lie within 1 to 65535; choose another first port"
    )]
    Ports { first: u16, phones: usize },
    #[error("API level {0} is not simulated; choose one from {least} to {most}", least = API_LEVELS.start(), most = API_LEVELS.end())]
    ApiLevel(u32),
    #[error("cannot listen on {address}: {cause}; choose another first port")]
    Listen { address: SocketAddr, cause: io::Error },
}

/// The phones run on the caller's tokio runtime, and stop when this is dropped.
pub struct TcpRack {
    model: Arc<AppModel>,
    addresses: Vec<SocketAddr>,
    phones: Vec<DeviceState>,
    _listeners: JoinSet<()>,
}

impl TcpRack {
    /// Every phone listens by the time this returns.
    pub async fn start(model: Arc<AppModel>, options: RackOptions) -> Result<Self, RackError> {
        let RackOptions { phones: count, first_port: first, api_level, .. } = options;
        if !(1..=MAX_PHONES).contains(&count) {
            return Err(RackError::Phones(count));
        }
        if !API_LEVELS.contains(&api_level) {
            return Err(RackError::ApiLevel(api_level));
        }
        let last = (first.checked_add(count as u16 - 1).filter(|_| first != 0))
            .ok_or(RackError::Ports { first, phones: count })?;
        let addresses: Vec<SocketAddr> =
            (first..=last).map(|port| (Ipv4Addr::LOCALHOST, port).into()).collect();
        let image = Arc::new(Image::new(Arc::clone(&model), options));
        let (mut phones, mut listeners) = (Vec::new(), JoinSet::new());
        for (&address, index) in addresses.iter().zip(0..) {
            let listener = (TcpListener::bind(address).await)
                .map_err(|cause| RackError::Listen { address, cause })?;
            let phone = Arc::new(Mutex::new(Device::boot(Arc::clone(&image), index)));
            listeners.spawn(adbd::listen(listener, Arc::clone(&phone)));
            phones.push(phone);
        }
        Ok(Self { model, addresses, phones, _listeners: listeners })
    }

    /// What `adb connect` takes, in the phones' order.
    pub fn addresses(&self) -> &[SocketAddr] {
        &self.addresses
    }

    /// What all phones together have counted since the start.
    pub fn score(&self) -> SimulatorScore {
        let mut together = Tally::default();
        self.phones.iter().for_each(|phone| phone.lock().count_into(&mut together));
        together.beyond(&Tally::default(), &self.model)
    }

    /// A fault of one request spoils the next such request, once for each call. A lasting fault
    /// holds until [`Self::mend`]. Any other happens at once. Phones count from 0.
    ///
    /// # Panics
    ///
    /// If the rack has no such phone.
    pub fn inject(&self, phone: usize, fault: Fault) {
        self.phones[phone].lock().inject(fault);
    }

    /// Ends a lasting fault, an outage or a hang, or withdraws a fault that has not struck yet.
    ///
    /// # Panics
    ///
    /// If the rack has no such phone.
    pub fn mend(&self, phone: usize, fault: Fault) {
        self.phones[phone].lock().mend(fault);
    }
}
