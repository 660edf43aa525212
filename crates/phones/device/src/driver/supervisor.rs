//! Keeps a driver going: restarts a dead agent, and hands over to shell commands.

use std::path::PathBuf;
use std::sync::Arc;
use std::time::Duration;

use tapswarm_core::trace::IncidentKind;
use tapswarm_core::{DriverChoice, Point};
use tapswarm_phone::{PhoneError, Screenshot};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout};

use super::agent::AgentDriver;
use super::focus::{self, Focus};
use super::seam::{Driver, DriverError, Input};
use super::shell::ShellDriver;
use super::typing;
use crate::adb::{Device, ShellCommand};
use crate::incidents::Incidents;

/// An agent that dies this often, with no healthy stretch between, is not worth its restarts.
const MAX_DEATHS: u32 = 4;
const HEALTHY_STRETCH_CALLS: u32 = 10;
/// Longer than nearly any dump of an app that answers. The shell's first waits a second for quiet.
const AGENT_STALL: Duration = Duration::from_millis(1500);
const SHELL_STALL: Duration = Duration::from_secs(3);
/// Android gives up on an injected event after 30 s.
const POKE_DEADLINE: Duration = Duration::from_secs(35);
const FOCUS_PATIENCE: Duration = Duration::from_millis(1500);
const FOCUS_POLL: Duration = Duration::from_millis(50);

pub(crate) struct Supervisor {
    device: Device,
    jar: Option<PathBuf>,
    choice: DriverChoice,
    incidents: Incidents,
    driver: Box<dyn Driver>,
    /// Cleared only once a driver runs, so the next call finishes a restart that was cancelled.
    due: Option<Restart>,
    deaths: u32,
    calls_since_death: u32,
    last_dump: Arc<str>,
    /// Types where the agent cannot.
    typist: ShellDriver,
    pokes: JoinSet<()>,
}

#[derive(Clone)]
enum Restart {
    /// At the start and after a lost connection, neither of which is the agent's fault.
    Expected,
    AfterDeath(String),
}

impl Supervisor {
    /// Starts nothing before [`Self::ensure_running`].
    pub fn new(
        device: Device,
        jar: Option<PathBuf>,
        choice: DriverChoice,
        incidents: Incidents,
    ) -> Self {
        let driver = Box::new(ShellDriver::new(device.clone(), incidents.clone()));
        let due = (choice != DriverChoice::Shell).then_some(Restart::Expected);
        let (typist, last_dump, pokes) =
            (ShellDriver::new(device.clone(), incidents.clone()), Arc::default(), JoinSet::new());
        Self {
            device,
            jar,
            choice,
            incidents,
            driver,
            due,
            deaths: 0,
            calls_since_death: 0,
            last_dump,
            typist,
            pokes,
        }
    }

    pub fn name(&self) -> &'static str {
        self.driver.name()
    }

    /// The agent ends with the connection that started it.
    pub async fn restore(&mut self) -> Result<(), PhoneError> {
        if self.choice != DriverChoice::Shell {
            self.due = Some(Restart::Expected);
        }
        self.ensure_running().await
    }

    pub async fn ensure_running(&mut self) -> Result<(), PhoneError> {
        let Some(restart) = self.due.clone() else { return Ok(()) };
        self.driver.stop().await?;
        let may_fall_back = self.choice == DriverChoice::Auto;
        let started = match &restart {
            Restart::AfterDeath(reason) if may_fall_back && self.deaths >= MAX_DEATHS => {
                Err(PhoneError::failed(format!("the agent keeps dying; the last time, {reason}")))
            }
            _ => AgentDriver::start(&self.device, self.jar.as_deref()).await,
        };
        match (started, restart) {
            (Ok(agent), restart) => {
                self.driver = Box::new(agent);
                if let Restart::AfterDeath(reason) = restart {
                    self.incidents.add(IncidentKind::AgentRestarted, reason);
                }
            }
            (Err(PhoneError::Failed(why) | PhoneError::Refused(why)), _) if may_fall_back => {
                self.incidents.add(IncidentKind::DriverFallback, why.to_string());
                self.driver =
                    Box::new(ShellDriver::new(self.device.clone(), self.incidents.clone()));
                self.choice = DriverChoice::Shell;
            }
            (Err(error), _) => return Err(error),
        }
        self.due = None;
        Ok(())
    }

    pub fn last_dump(&self) -> Arc<str> {
        self.last_dump.clone()
    }

    /// Whether a dump takes a moment, so that several can be compared.
    pub fn dumps_quickly(&self) -> bool {
        self.choice != DriverChoice::Shell
    }

    pub fn poke(&mut self) {
        send_harmless_keys(&mut self.pokes, &self.device);
    }

    pub async fn dump(&mut self) -> Result<Arc<str>, PhoneError> {
        self.ensure_running().await?;
        let mut result = self.dump_once().await;
        if matches!(result, Err(DriverError::Dead { .. })) {
            self.restart_after(result).await?;
            result = self.dump_once().await;
        }
        self.account(result).inspect(|xml| self.last_dump = xml.clone())
    }

    /// A freeze in a click handler shows only as a dump that stalls.
    async fn dump_once(&mut self) -> Result<Arc<str>, DriverError> {
        let stall = if self.dumps_quickly() { AGENT_STALL } else { SHELL_STALL };
        let mut dump = self.driver.dump();
        if let Ok(result) = timeout(stall, &mut dump).await {
            return result;
        }
        send_harmless_keys(&mut self.pokes, &self.device);
        dump.await
    }

    /// Taps the field at `at`, and replaces its content once it has the focus.
    pub async fn type_into(&mut self, at: Point, text: &str) -> Result<(), PhoneError> {
        let before = self.last_dump();
        self.inject(Input::Tap(at)).await?;
        let give_up = Instant::now() + FOCUS_PATIENCE;
        loop {
            match focus::after_tap(&before, at, &self.dump().await?) {
                Focus::OnTappedField => break,
                _ if Instant::now() < give_up => sleep(FOCUS_POLL).await,
                Focus::Unknown => break,
                Focus::OnAnotherField => {
                    return Err(PhoneError::failed(
                        "another field kept the focus, so nothing was typed",
                    ));
                }
            }
        }
        let erasing_keys = typing::erasing_keys(&before, at);
        let fill = Input::Fill(text, &erasing_keys);
        match self.inject(fill).await {
            // Android 16 (API 36.1) has lost a method through which the agent clears and pastes.
            Err(PhoneError::Failed(_)) if self.dumps_quickly() && self.due.is_none() => {
                let typed = self.typist.inject(fill).await;
                self.account(typed)
            }
            filled => filled,
        }
    }

    pub async fn screenshot(&mut self) -> Result<Option<Screenshot>, PhoneError> {
        self.ensure_running().await?;
        let mut result = self.driver.screenshot().await;
        if matches!(result, Err(DriverError::Dead { .. })) {
            self.restart_after(result).await?;
            result = self.driver.screenshot().await;
        }
        self.account(result)
    }

    /// Sends the input a second time only if the first provably never left the host.
    pub async fn inject(&mut self, input: Input<'_>) -> Result<(), PhoneError> {
        self.ensure_running().await?;
        let mut result = self.driver.inject(input).await;
        if matches!(result, Err(DriverError::Dead { may_have_landed: false, .. })) {
            self.restart_after(result).await?;
            result = self.driver.inject(input).await;
        }
        self.account(result)
    }

    pub async fn stop(&mut self) -> Result<(), PhoneError> {
        self.driver.stop().await
    }

    async fn restart_after<T>(&mut self, death: Result<T, DriverError>) -> Result<(), PhoneError> {
        drop(self.account(death));
        self.ensure_running().await
    }

    fn account<T>(&mut self, result: Result<T, DriverError>) -> Result<T, PhoneError> {
        match result {
            Ok(value) => {
                self.calls_since_death = self.calls_since_death.saturating_add(1);
                if self.calls_since_death >= HEALTHY_STRETCH_CALLS {
                    self.deaths = 0;
                }
                Ok(value)
            }
            Err(DriverError::Phone(error)) => Err(error),
            Err(DriverError::Dead { reason, .. }) => {
                self.deaths += 1;
                self.calls_since_death = 0;
                self.due = Some(Restart::AfterDeath(reason.clone()));
                Err(PhoneError::Failed(reason.into()))
            }
        }
    }
}

/// `KEYCODE_UNKNOWN` moves no focus and ends no touch mode. There are two, since Android 10 and
/// earlier count an ANR from the time that a second input waits behind the first.
fn send_harmless_keys(pokes: &mut JoinSet<()>, device: &Device) {
    while pokes.try_join_next().is_some() {}
    for device in [device.clone(), device.clone()].into_iter().skip(pokes.len()) {
        pokes.spawn(async move {
            // Any trouble with the phone fails the next call too.
            let _ = device
                .run("poking the app", &ShellCommand::new("input keyevent 0", &[]), POKE_DEADLINE)
                .await;
        });
    }
}
