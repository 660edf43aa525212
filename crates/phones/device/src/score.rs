//! The count that a simulated phone keeps of itself. Nothing else here knows of the simulator.

use std::collections::HashSet;

use serde::Deserialize;
use tapswarm_core::{Cause, SimulatorScore, SimulatorTotals};
use tapswarm_phone::PhoneError;

use crate::adb::{Device, QUICK, ShellCommand};

const WHAT: &str = "reading the simulator's score";

#[derive(Deserialize)]
struct Count {
    totals: SimulatorTotals,
    score: SimulatorScore,
}

pub(crate) struct Scoreboard {
    device: Device,
    told_screens: HashSet<String>,
    told_crashes: HashSet<String>,
}

impl Scoreboard {
    pub async fn reset(device: &Device) -> Result<(Self, SimulatorTotals), PhoneError> {
        device.run(WHAT, &ShellCommand::new("dumpsys tapswarm reset", &[]), QUICK).await?;
        let board = Self {
            device: device.clone(),
            told_screens: HashSet::new(),
            told_crashes: HashSet::new(),
        };
        let totals = board.count().await?.totals;
        Ok((board, totals))
    }

    /// What cannot be read now is told by a later call.
    pub async fn untold(&mut self) -> SimulatorScore {
        let mut score = self.count().await.map(|count| count.score).unwrap_or_default();
        score.screens.retain(|name| self.told_screens.insert(name.clone()));
        score.crashes.retain(|name| self.told_crashes.insert(name.clone()));
        score
    }

    async fn count(&self) -> Result<Count, PhoneError> {
        let output =
            self.device.run(WHAT, &ShellCommand::new("dumpsys tapswarm", &[]), QUICK).await?;
        serde_json::from_slice(&output.0).map_err(|error| {
            PhoneError::failed(Cause::new(format!("{WHAT} failed: {error}"), error))
        })
    }
}
