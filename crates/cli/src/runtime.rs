//! The clock that a command runs on, the address that it listens on, and the signals that stop it.

use std::net::{SocketAddr, ToSocketAddrs};

use anyhow::Context;
use tokio::runtime::Builder;
use tokio::signal::unix::{Signal, SignalKind, signal};

use crate::exit::{Failure, OrFailure};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Clock {
    Real,
    /// Jumps ahead whenever every task waits. One thread, so tasks run in a repeatable order.
    Virtual,
}

impl Clock {
    pub fn block_on<T>(self, work: impl Future<Output = Result<T, Failure>>) -> Result<T, Failure> {
        let runtime = match self {
            Self::Real => Builder::new_multi_thread().enable_all().build(),
            Self::Virtual => Builder::new_current_thread().enable_all().start_paused(true).build(),
        };
        let runtime = runtime.or_trouble()?;
        let result = runtime.block_on(work);
        // Whatever still runs has been given up on.
        runtime.shutdown_background();
        result
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Interruption {
    CtrlC,
    Terminated,
}

pub struct Signals {
    interrupt: Signal,
    terminate: Signal,
}

impl Signals {
    pub fn catch() -> Result<Self, Failure> {
        Ok(Self {
            interrupt: signal(SignalKind::interrupt()).or_trouble()?,
            terminate: signal(SignalKind::terminate()).or_trouble()?,
        })
    }

    pub async fn next(&mut self) -> Interruption {
        tokio::select! {
            _ = self.interrupt.recv() => Interruption::CtrlC,
            _ = self.terminate.recv() => Interruption::Terminated,
        }
    }
}

pub fn socket_address(text: &str) -> anyhow::Result<SocketAddr> {
    text.to_socket_addrs()?.next().context("the name has no address")
}
