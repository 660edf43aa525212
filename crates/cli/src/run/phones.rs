//! Looks at adb's phones before a campaign, so that an empty or locked-out rack fails at once.

use tapswarm_config::CampaignOptions;
use tapswarm_core::{DriverChoice, Package, Serial};
use tapswarm_device::AdbRack;
use tapswarm_device::agent::default_jar_path;
use tapswarm_phone::{Connection, Phone, PhoneError, Rack};

use crate::exit::{Failure, OrFailure};
use crate::terminal;

pub struct Phones {
    pub rack: AdbRack,
    /// Includes those that are not usable yet: they join as soon as they are.
    pub count: u32,
    /// Never empty.
    ready: Vec<Serial>,
}

impl Phones {
    pub async fn find(options: &CampaignOptions) -> Result<Self, Failure> {
        let rack = AdbRack::from_env(Some(default_jar_path())).or_bad_input()?;
        // The server's own failure would otherwise be told once for each serial.
        rack.list().await.or_trouble()?;
        let mut complaints = std::collections::BTreeMap::new();
        for serial in &options.serial {
            let why = match rack.connect(serial).await {
                Ok(()) => "adb does not list it; check the cable and `adb devices`".to_owned(),
                Err(error) => error.to_string(),
            };
            complaints.insert(serial.clone(), why);
        }
        let mut ready = Vec::new();
        for attached in rack.list().await.or_trouble()? {
            if options.serial.is_empty() || options.serial.contains(&attached.serial) {
                complaints.remove(&attached.serial);
                match attached.connection {
                    Connection::Ready => ready.push(attached.serial),
                    Connection::Unusable(why) => drop(complaints.insert(attached.serial, why)),
                }
            }
        }
        let complaints: Vec<_> =
            complaints.iter().map(|(serial, why)| format!("{serial}: {why}")).collect();
        if ready.is_empty() {
            return Err(Failure::trouble(if complaints.is_empty() {
                "adb sees no phone; plug one in with USB debugging on and check `adb devices`, \
                 or try --sim"
                    .to_owned()
            } else {
                format!("no phone is usable\n  {}", complaints.join("\n  "))
            }));
        }
        for complaint in &complaints {
            terminal::tell(format_args!("warning: starting without {complaint}"));
        }
        if options.driver == Some(DriverChoice::Agent) && !default_jar_path().exists() {
            return Err(Failure::trouble(
                "the uiautomator2 agent is missing; run `tapswarm agent fetch`",
            ));
        }
        Ok(Self { rack, count: (ready.len() + complaints.len()) as u32, ready })
    }

    pub async fn open_first(&self) -> Result<Box<dyn Phone>, PhoneError> {
        self.rack.open(&self.ready[0]).await
    }

    /// A phone of `tapswarm sim` can run one app only, so it need not be named.
    pub async fn simulated_app(&self) -> Option<Package> {
        self.open_first().await.ok()?.info().simulated_app.clone()
    }
}
