//! Keeps a driver going: restarts a dead agent, and hands over to shell commands.

use std::path::PathBuf;
use std::sync::Arc;

use tapswarm_core::DriverChoice;
use tapswarm_core::trace::IncidentKind;
use tapswarm_phone::{PhoneError, Screenshot};

use super::agent::AgentDriver;
use super::seam::{Driver, DriverError, Input};
use super::shell::ShellDriver;
use crate::adb::Device;
use crate::incidents::Incidents;

/// An agent that dies this often, with no healthy stretch between, is not worth its restarts.
const MAX_DEATHS: u32 = 4;
const HEALTHY_STRETCH_CALLS: u32 = 10;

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
        Self { device, jar, choice, incidents, driver, due, deaths: 0, calls_since_death: 0 }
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

    pub async fn dump(&mut self) -> Result<Arc<str>, PhoneError> {
        self.ensure_running().await?;
        let mut result = self.driver.dump().await;
        if matches!(result, Err(DriverError::Dead { .. })) {
            self.restart_after(result).await?;
            result = self.driver.dump().await;
        }
        self.account(result)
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
