//! The contract suite's app, on a simulated phone behind a real adb server.

use std::net::Ipv4Addr;
use std::ops::{Deref, DerefMut};
use std::path::PathBuf;

use tapswarm_adbd::{Fault, RackOptions, TcpRack};
use tapswarm_contract::{PATIENCE, Subject, model};
use tapswarm_core::trace::IncidentKind;
use tapswarm_core::{DriverChoice, Serial};
use tapswarm_phone::Connection;
use tapswarm_testkit::{AdbServer, agent_jar, free_port};

use crate::AdbRack;

/// The oldest, the first with runtime permissions, one with the `am_` events, and the newest.
macro_rules! on_every_release {
    ($tests:ident) => {
        $tests!(api_21, 21);
        $tests!(api_23, 23);
        $tests!(api_28, 28);
        $tests!(api_36, 36);
    };
}
pub(super) use on_every_release;

pub struct Rig {
    subject: Subject,
    pub server: AdbServer,
    pub phones: TcpRack,
}

impl Rig {
    pub async fn over_adb(driver: DriverChoice, api_level: u32) -> Self {
        let options = RackOptions { api_level, ..RackOptions::default() };
        Self::with(driver, Some(agent_jar()), options).await
    }

    pub async fn with(driver: DriverChoice, jar: Option<PathBuf>, options: RackOptions) -> Self {
        // Outages and hangs last until a test ends them.
        let options =
            RackOptions { first_port: free_port(), outage: PATIENCE, hang: PATIENCE, ..options };
        let api_level = options.api_level;
        let (server, phones) =
            (AdbServer::start(), TcpRack::start(model(), options).await.unwrap());
        let serial: Serial = phones.addresses()[0].to_string().parse().unwrap();
        let rack = AdbRack::at((Ipv4Addr::LOCALHOST, server.port()).into(), jar);
        rack.connect(&serial).await.unwrap();
        let subject =
            Subject { driver, ..Subject::new(Box::new(rack), driver.to_string().leak()).await };
        assert_eq!(subject.phone.info().api_level, api_level);
        Self { subject, server, phones }
    }

    pub async fn launched(mut self) -> Self {
        self.launch().await;
        self
    }

    /// The text of the one incident since the last news.
    pub async fn only_incident(&mut self, expected: IncidentKind) -> String {
        let mut incidents = self.phone.news(false).await.incidents;
        assert!(incidents.iter().map(|(kind, _)| *kind).eq([expected]), "{incidents:?}");
        incidents.remove(0).1
    }

    pub async fn connection(&self) -> Option<Connection> {
        self.rack.list().await.unwrap().pop().map(|attached| attached.connection)
    }

    pub fn inject(&self, fault: Fault) {
        self.phones.inject(0, fault);
    }

    pub fn mend(&self, fault: Fault) {
        self.phones.mend(0, fault);
    }

    /// Runs a command through the real adb client.
    pub fn shell(&self, command: &str) -> String {
        let output = self.server.command().args(["shell", command]).output();
        String::from_utf8(output.unwrap().stdout).unwrap()
    }
}

impl Deref for Rig {
    type Target = Subject;

    fn deref(&self) -> &Subject {
        &self.subject
    }
}

impl DerefMut for Rig {
    fn deref_mut(&mut self) -> &mut Subject {
        &mut self.subject
    }
}
