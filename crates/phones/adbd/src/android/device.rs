//! All that one phone holds.

use std::collections::{BTreeMap, BTreeSet, VecDeque};
use std::mem;
use std::sync::Arc;
use std::time::Duration;

use jiff::{SignedDuration, Timestamp};
use parking_lot::Mutex;
use tapswarm_core::{Random, SimulatorScore};
use tapswarm_simulator::AppModel;
use tapswarm_simulator::log::{Buffer, DropboxEntry, Record};
use tapswarm_simulator::machine::{Front, Machine};
use tapswarm_simulator::score::Tally;

use super::files::Files;
use super::input::InputState;
use super::logd::Logd;
use super::main_thread::{Freeze, Transition};
use super::processes::Process;
use super::{Image, Link, Overlay};
use crate::Fault;
use crate::commands::Panel;
use crate::fault::{FaultInjector, Timing};

/// Android 7, which brought `cmd` and the second shell protocol.
pub(crate) const NOUGAT: u32 = 24;

pub(crate) type DeviceState = Arc<Mutex<Device>>;

#[derive(Default)]
pub(crate) struct InstallSession {
    /// By the names that the host gave them.
    pub apks: BTreeMap<String, Arc<Vec<u8>>>,
    pub replaces: bool,
    pub grants: bool,
}

pub(crate) struct Device {
    pub image: Arc<Image>,
    pub(super) index: u64,
    /// Phones' clocks are rarely right, so a driver must not compare them with its own.
    pub(super) clock_error: SignedDuration,
    pub random: Random,
    pub link: Link,
    pub faults: FaultInjector,

    pub(super) machine: Machine,
    /// What `machine` had counted before its tally was last reset.
    pub(super) earlier_tally: Tally,
    pub app_pid: Option<u32>,
    pub granted: BTreeSet<&'static str>,
    pub coverage_file: Vec<u8>,

    pub is_awake: bool,
    pub is_locked: bool,
    pub overlay: Option<Overlay>,
    pub(super) editing: InputState,
    pub(super) transition: Option<Transition>,
    pub(super) freeze: Option<Freeze>,
    pub panel: Panel,
    pub clipboard: Option<String>,
    /// Which window the agent lists first.
    pub(super) window_order: usize,

    pub files: Files,
    pub log: Logd,
    pub dropbox: VecDeque<DropboxEntry>,
    pub processes: Vec<Process>,
    pub(super) last_pid: u32,
    /// Those that are not part of the system.
    pub packages: BTreeSet<String>,
    pub install_sessions: BTreeMap<u32, InstallSession>,
    /// By namespace and name.
    pub settings: BTreeMap<(String, String), String>,
}

impl Device {
    pub fn model(&self) -> &AppModel {
        &self.image.model
    }

    /// The model's package.
    pub fn app(&self) -> &str {
        self.model().package().as_str()
    }

    pub fn api_level(&self) -> u32 {
        self.image.options.api_level
    }

    /// The one in front.
    pub fn user(&self) -> &'static str {
        if self.faults.holds(Fault::SecondUser) { "10" } else { "0" }
    }

    pub fn now(&self) -> Timestamp {
        Timestamp::now() + self.clock_error
    }

    pub fn write_log(&mut self, buffer: Buffer, pid: u32, priority: char, tag: &str, text: &str) {
        self.log.write(Record::new(buffer, self.now(), pid, priority, tag, text));
    }

    /// Since the last reset.
    pub fn score(&self) -> SimulatorScore {
        self.machine.tally.beyond(&Tally::default(), self.model())
    }

    pub fn reset_score(&mut self) {
        self.earlier_tally.absorb(&mem::take(&mut self.machine.tally));
    }

    /// Adds what was counted since the start.
    pub fn count_into(&self, tally: &mut Tally) {
        tally.absorb(&self.earlier_tally);
        tally.absorb(&self.machine.tally);
    }

    pub fn inject(&mut self, fault: Fault) {
        if fault.timing() != Timing::Event {
            self.faults.arm(fault);
        }
        match fault {
            Fault::Unauthorized => {
                self.link.trust(false);
                self.link.cut();
            }
            Fault::Drop => {
                self.link.keep_unplugged(self.image.options.outage);
                self.link.cut();
            }
            Fault::Hang => self.link.hang(self.image.options.hang),
            Fault::AgentDeath => self.kill_agent(),
            Fault::AgentDisconnect => {
                self.agent().into_iter().for_each(|agent| agent.is_connected = false);
            }
            Fault::Lock => self.sleep(),
            Fault::Shade => self.cover(Overlay::Shade),
            Fault::PermissionDialog if matches!(self.machine.front(), Front::App { .. }) => {
                self.cover(Overlay::Permission);
            }
            Fault::SavePassword => self.cover(Overlay::SavePassword),
            Fault::CredentialSheet => self.cover(Overlay::CredentialSheet),
            Fault::FullScreenNotice => self.cover(Overlay::FullScreenNotice),
            Fault::PhotoPicker => self.cover(Overlay::PhotoPicker),
            Fault::FilePicker => self.cover(Overlay::FilePicker),
            Fault::OtherCrash => self.crash_other_app(),
            Fault::AppDeath => self.end_app(),
            _ => {}
        }
    }

    pub fn mend(&mut self, fault: Fault) {
        self.faults.disarm(fault);
        match fault {
            Fault::Unauthorized => self.link.trust(true),
            Fault::Drop => self.link.keep_unplugged(Duration::ZERO),
            Fault::Hang => self.link.hang(Duration::ZERO),
            _ => {}
        }
    }
}
