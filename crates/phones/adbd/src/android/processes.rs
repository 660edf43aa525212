//! The shell user's processes that last: the agent, logcat and background jobs.

use std::sync::Arc;

use rand::RngExt;
use tokio::sync::watch;

use super::{Device, DeviceState};
use crate::Fault;

pub(crate) const ALREADY_REGISTERED: &str = "java.lang.IllegalStateException: UiAutomationService \
    android.accessibilityservice.IAccessibilityServiceClient$Stub$Proxy@41b7c2ealready registered!";
const MAX_PROCESSES: usize = 256;

pub(crate) struct Process {
    pub pid: u32,
    pub arguments: Vec<String>,
    /// Set on the holder of UiAutomation.
    pub agent: Option<Agent>,
    alive: watch::Sender<()>,
}

#[derive(Clone, Copy)]
pub(crate) struct Agent {
    pub port: u16,
    pub is_connected: bool,
}

/// Tells when a process has left the table.
#[derive(Clone)]
pub(crate) struct ExitWatch(watch::Receiver<()>);

impl ExitWatch {
    pub async fn ended(mut self) {
        let _ = self.0.changed().await;
    }
}

/// Keeps a process in the table for as long as its command runs.
pub(crate) struct Running {
    pub pid: u32,
    lifeline: ExitWatch,
    phone: DeviceState,
}

impl Running {
    /// Absent when the table is full.
    pub fn start(phone: &DeviceState, arguments: &[String]) -> Option<Self> {
        let mut device = phone.lock();
        if device.processes.len() == MAX_PROCESSES {
            return None;
        }
        let (pid, (alive, lifeline)) = (device.new_pid(), watch::channel(()));
        device.processes.push(Process { pid, arguments: arguments.to_vec(), agent: None, alive });
        Some(Self { pid, lifeline: ExitWatch(lifeline), phone: Arc::clone(phone) })
    }

    pub fn lifeline(&self) -> ExitWatch {
        self.lifeline.clone()
    }
}

impl Drop for Running {
    fn drop(&mut self) {
        self.phone.lock().kill(self.pid);
    }
}

impl Device {
    pub fn new_pid(&mut self) -> u32 {
        self.last_pid += self.random.random_range(1..90);
        if self.last_pid > 32_000 {
            self.last_pid = 2_000;
        }
        self.last_pid
    }

    pub fn kill(&mut self, pid: u32) {
        self.processes.retain(|process| process.pid != pid);
    }

    pub fn agent(&mut self) -> Option<&mut Agent> {
        self.processes.iter_mut().find_map(|process| process.agent.as_mut())
    }

    /// Only one program at a time may hold UiAutomation.
    pub fn is_automation_taken(&mut self) -> bool {
        self.agent().is_some() || self.faults.spoils(Fault::AlreadyRegistered)
    }

    pub fn kill_agent(&mut self) {
        self.processes.retain(|process| process.agent.is_none());
    }

    pub fn agent_on(&self, port: u16) -> Option<ExitWatch> {
        let listens = |process: &&Process| process.agent.is_some_and(|agent| agent.port == port);
        self.processes.iter().find(listens).map(|process| ExitWatch(process.alive.subscribe()))
    }
}
