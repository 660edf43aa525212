//! Pairs a dump with the activity that it shows.
//!
//! No command gives both at once, and the log lags. So the activity is read from `dumpsys` after
//! the dump, and must be the one that was known before it; otherwise the dump is taken again. With
//! a throttle the log has told of a new activity in time, and one dump is enough.

use std::time::Duration;

use tapswarm_phone::{Observation, PhoneError};
use tokio::time::sleep;

use crate::adb::Device;
use crate::driver::Supervisor;
use crate::log::Follower;
use crate::system;

const MAX_DUMPS: u32 = 4;
const DRAWING_PAUSE: Duration = Duration::from_millis(150);

#[derive(Default)]
pub(crate) struct Observer {
    last: Option<Observation>,
}

impl Observer {
    pub async fn observe(
        &mut self,
        device: &Device,
        driver: &mut Supervisor,
        log: &Follower,
    ) -> Result<Observation, PhoneError> {
        let mut before = log.resumed();
        for attempt in 1..=MAX_DUMPS {
            let xml = driver.dump().await?;
            let front = system::front(device).await?;
            if let Some(resumed) = &front.resumed {
                log.set_resumed(resumed.clone());
            }
            let activity = front.resumed.or_else(|| log.resumed());
            if activity != before {
                before = activity;
                continue;
            }
            // An activity is resumed before it draws, and until then the old window is dumped.
            let shows_last_activity =
                self.last.as_ref().is_some_and(|last| last.activity != activity && last.xml == xml);
            let may_be_drawing =
                !front.is_locked && (front.is_between_windows || shows_last_activity);
            if may_be_drawing && attempt < MAX_DUMPS {
                sleep(DRAWING_PAUSE).await;
                continue;
            }
            return Ok(self.last.insert(Observation { xml, activity }).clone());
        }
        Err(PhoneError::failed("the activity kept changing while the screen was read"))
    }
}
