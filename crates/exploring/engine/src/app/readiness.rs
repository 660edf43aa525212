//! The readiness stage: closes the soft keyboard, and waits while the screen loads.

use std::collections::HashMap;
use std::time::Duration;

use tapswarm_core::{Action, Flags, Loading, Screen, ScreenId};
use tapswarm_phone::PhoneError;

use super::device::Device;
use super::{Situation, Snapshot};
use crate::recovery::LOOK_AGAIN_AFTER;

const LOADING_PATIENCE: Duration = Duration::from_secs(10);
/// A screen that has outlasted its patience gets a share of it next time, down to the least. It may
/// be a page that always looks so.
const NEXT_SHARE: u32 = 4;
const LEAST_PATIENCE: Duration = Duration::from_millis(600);
const MAX_REMEMBERED: usize = 1000;

#[derive(Default)]
pub(super) struct Readiness {
    /// By the screen, and whether a launch led to it.
    patience: HashMap<(ScreenId, bool), Duration>,
    /// The screen that the phone has given up waiting on, while it stays.
    stuck_on: Option<ScreenId>,
    has_just_launched: bool,
    is_going_back: bool,
}

impl Readiness {
    pub(super) fn notice(&mut self, action: &Action) {
        self.has_just_launched = *action == Action::Launch;
        self.is_going_back = *action == Action::Back;
        self.stuck_on.take_if(|_| self.has_just_launched);
    }

    pub(super) async fn await_loading(
        &mut self,
        device: &mut Device<'_>,
        mut seen: Snapshot,
    ) -> Result<Snapshot, PhoneError> {
        let (began, mut waited_on) = (device.phone.clock(), None);
        while let Some((id, loading)) = loading(&seen, device) {
            let key = (id, self.has_just_launched);
            let patience = self.patience.get(&key).copied().unwrap_or(LOADING_PATIENCE);
            if self.stuck_on == Some(id) {
                return Ok(seen);
            }
            if device.phone.clock() - began >= patience {
                if self.patience.len() < MAX_REMEMBERED {
                    self.patience.insert(key, (patience / NEXT_SHARE).max(LEAST_PATIENCE));
                }
                self.stuck_on = Some(id);
                if let Loading::Spinner(node) = loading {
                    seen.stuck_spinner =
                        Some(node).filter(|_| seen.screen().is_ok_and(has_no_controls));
                }
                seen.came_by_back = self.is_going_back;
                return Ok(seen);
            }
            waited_on = Some(key);
            device.phone.settle(LOOK_AGAIN_AFTER).await;
            seen = device.snapshot().await?;
        }
        if let Some(key) = waited_on {
            self.patience.remove(&key);
        }
        self.stuck_on = None;
        Ok(seen)
    }
}

fn loading(seen: &Snapshot, device: &Device<'_>) -> Option<(ScreenId, Loading)> {
    let screen = seen.screen().ok()?;
    let loading =
        screen.loading().filter(|_| Situation::of(seen, device.app, None) == Situation::App)?;
    Some((ScreenId::of(screen, seen.activity().map_or("", |resumed| &resumed.class)), loading))
}

fn has_no_controls(screen: &Screen<'_>) -> bool {
    !screen
        .front_nodes()
        .any(|(_, node)| node.is_visible() && node.flags.intersects(Flags::INTERACTIVE))
}

/// Returns the screen without it. The shell driver's dumps show no keyboard, so the phone is also
/// asked whenever a field has the focus.
pub(super) async fn close_keyboard(
    device: &mut Device<'_>,
    seen: &Snapshot,
) -> Result<Option<Snapshot>, PhoneError> {
    let is_typing = |screen: &Screen<'_>| {
        screen.front_nodes().any(|(_, node)| node.flags.contains(Flags::EDITABLE | Flags::FOCUSED))
    };
    let may_show = seen.screen().is_ok_and(|screen| screen.shows_keyboard() || is_typing(screen));
    if !may_show || !device.phone.close_keyboard().await? {
        return Ok(None);
    }
    device.snapshot().await.map(Some)
}
