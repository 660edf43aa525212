//! The ways in which a phone on a [`crate::TcpRack`] can be told to fail.

use std::str::FromStr;

use rand::RngExt;
use tapswarm_core::Random;

/// When a fault strikes, and so what its rate means.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Timing {
    /// Spoils one request of a certain kind. Injecting it spoils the next.
    Request,
    /// Happens after a touch, a key or a text. Injecting it makes it happen at once.
    Event,
    /// Lasts until mended. The rate is each phone's chance to start out with it.
    Condition,
}

macro_rules! faults {
    ($($fault:ident, $name:literal, $timing:ident, $help:literal;)*) => {
        #[derive(Clone, Copy, Debug, PartialEq, Eq, strum::Display)]
        pub enum Fault {
            $(#[doc = $help] #[strum(to_string = $name)] $fault,)*
        }

        impl Fault {
            pub const ALL: &[Self] = &[$(Self::$fault),*];

            fn facts(self) -> (&'static str, Timing, &'static str) {
                match self {
                    $(Self::$fault => ($name, Timing::$timing, $help),)*
                }
            }
        }
    };
}

faults! {
    IdleState, "idle-state", Request, "`uiautomator dump` gets no idle state, keeps the old file and exits 0";
    NullRoot, "null-root", Request, "`uiautomator dump` finds no root node, keeps the old file and exits 0";
    StaleDump, "stale-dump", Request, "`uiautomator dump` reports success and keeps the old file";
    SilentDump, "silent-dump", Request, "`uiautomator dump` dies of a null pointer and prints nothing";
    AlreadyRegistered, "already-registered", Request, "another tool holds UiAutomation when the agent or a dump starts";
    EmptyDump, "empty-dump", Request, "the agent's dump has no window";
    ReorderedDump, "reordered-dump", Request, "the agent's dump lists its windows in a new order";
    NullScreenshot, "null-screenshot", Request, "a screenshot comes back null or empty";
    CrashDialog, "crash-dialog", Request, "a crash or an ANR of the app leaves its dialog up";
    SlowScreen, "slow-screen", Request, "a screen shows only a spinner for --loading-time";
    AgentDeath, "agent-death", Event, "the agent is killed";
    AgentDisconnect, "agent-disconnect", Event, "the agent answers `UiAutomation not connected` until it is restarted";
    Drop, "drop", Event, "the phone is unplugged, and comes back after some seconds";
    Hang, "hang", Event, "the phone stays connected and answers nothing for a while";
    Lock, "lock", Event, "the display goes off and the phone locks";
    Shade, "shade", Event, "the notification shade comes down";
    PermissionDialog, "permission-dialog", Event, "the app asks for a runtime permission";
    OtherCrash, "other-crash", Event, "another app crashes, and its dialog comes up";
    AppDeath, "app-death", Event, "the system kills the app without a crash";
    SavePassword, "save-password", Event, "autofill asks whether to save a password";
    CredentialSheet, "credential-sheet", Event, "Credential Manager offers a saved sign-in";
    FullScreenNotice, "full-screen-notice", Event, "Android explains how to leave full screen";
    PhotoPicker, "photo-picker", Event, "the app opens the photo picker";
    FilePicker, "file-picker", Event, "the app opens the file picker";
    NoAgent, "no-agent", Condition, "the agent cannot start";
    Unauthorized, "unauthorized", Condition, "the phone does not trust this computer's adb key";
    NoInjection, "no-injection", Condition, "the vendor forbids injected input";
    SlowFocus, "slow-focus", Condition, "a tapped field gets the focus 300 ms later";
    BrokenPaste, "broken-paste", Condition, "the agent cannot clear or paste, as on API 36.1";
    StiffPager, "stiff-pager", Condition, "a sideways swipe must be quick or long, as on a pager";
    GestureNavigation, "gesture-navigation", Condition, "dumps lack the navigation bar";
    SecondDisplay, "second-display", Condition, "the agent's dump has a window of another display";
    SecondUser, "second-user", Condition, "user 10 is the current user, and `pm` acts for user 0 by default";
    SimCard, "sim-card", Condition, "a SIM card is inserted";
    LowBattery, "low-battery", Condition, "the battery is at 4%";
    Hot, "hot", Condition, "the battery is at 52 °C";
}

impl Fault {
    pub fn name(self) -> &'static str {
        self.facts().0
    }

    /// One line for `--help`.
    pub fn help(self) -> &'static str {
        self.facts().2
    }

    pub(crate) fn timing(self) -> Timing {
        self.facts().1
    }
}

#[derive(Debug, thiserror::Error, PartialEq, Eq)]
pub enum FaultError {
    #[error("there is no fault named {0:?}; choose among {names}", names = all_names())]
    Unknown(String),
    #[error("the fault {0} needs a rate from 0 to 1, as in {0}=0.01")]
    Rate(Fault),
}

fn all_names() -> String {
    Fault::ALL.iter().map(|fault| fault.name()).collect::<Vec<_>>().join(", ")
}

impl FromStr for Fault {
    type Err = FaultError;

    fn from_str(name: &str) -> Result<Self, FaultError> {
        let known = Self::ALL.iter().copied().find(|fault| fault.name() == name);
        known.ok_or_else(|| FaultError::Unknown(name.to_owned()))
    }
}

/// A fault and its chance at each occasion, written `drop=0.01`. A lasting fault's bare name,
/// such as `no-agent`, gives it to every phone.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct FaultRate {
    fault: Fault,
    rate: f64,
}

impl FromStr for FaultRate {
    type Err = FaultError;

    fn from_str(text: &str) -> Result<Self, FaultError> {
        let (name, rate) = text.split_once('=').map_or((text, None), |(n, rate)| (n, Some(rate)));
        let fault: Fault = name.parse()?;
        let rate = match rate {
            Some(rate) => rate.parse().ok().filter(|rate| (0.0..=1.0).contains(rate)),
            None => (fault.timing() == Timing::Condition).then_some(1.0),
        };
        rate.map(|rate| Self { fault, rate }).ok_or(FaultError::Rate(fault))
    }
}

/// Decides when one phone's faults strike.
pub(crate) struct FaultInjector {
    rates: Vec<FaultRate>,
    random: Random,
    /// The conditions that hold, and the injected faults that wait for their request.
    pending: Vec<Fault>,
}

impl FaultInjector {
    pub fn new(rates: &[FaultRate], random: Random) -> Self {
        let mut faults = Self { rates: rates.to_vec(), random, pending: Vec::new() };
        faults.pending = faults.draw(|fault| fault.timing() == Timing::Condition);
        faults
    }

    pub fn arm(&mut self, fault: Fault) {
        self.pending.push(fault);
    }

    pub fn disarm(&mut self, fault: Fault) {
        self.pending.retain(|&pending| pending != fault);
    }

    pub fn holds(&self, condition: Fault) -> bool {
        self.pending.contains(&condition)
    }

    /// Whether `fault` spoils the request at hand.
    pub fn spoils(&mut self, fault: Fault) -> bool {
        let armed = self.pending.iter().position(|&pending| pending == fault);
        armed.map(|at| self.pending.remove(at)).is_some()
            || !self.draw(|rated| rated == fault).is_empty()
    }

    /// What follows the input at hand.
    pub fn events(&mut self) -> Vec<Fault> {
        self.draw(|fault| fault.timing() == Timing::Event)
    }

    fn draw(&mut self, is_due: impl Fn(Fault) -> bool) -> Vec<Fault> {
        (self.rates.iter())
            .filter(|rated| is_due(rated.fault) && self.random.random_bool(rated.rate))
            .map(|rated| rated.fault)
            .collect()
    }
}

#[cfg(test)]
mod tests {
    use tapswarm_core::seeded;

    use super::*;

    #[test]
    fn a_rate_is_a_name_and_a_chance() {
        assert_eq!("drop=0.01".parse(), Ok(FaultRate { fault: Fault::Drop, rate: 0.01 }));
        assert_eq!("no-agent".parse(), Ok(FaultRate { fault: Fault::NoAgent, rate: 1.0 }));
        for bad in ["drop", "drop=", "drop=2", "drop=-1", "drop=NaN"] {
            assert_eq!(bad.parse::<FaultRate>(), Err(FaultError::Rate(Fault::Drop)));
        }
        let unknown = "dorp=1".parse::<FaultRate>().unwrap_err().to_string();
        assert!(unknown.contains("\"dorp\"") && unknown.contains("drop, hang"), "{unknown}");
    }

    #[test]
    fn faults_strike_at_their_rate_and_repeat_with_the_seed() {
        let strikes = |seed| {
            let mut faults = FaultInjector::new(&["null-root=0.2".parse().unwrap()], seeded(seed));
            assert!(!faults.spoils(Fault::IdleState) && faults.events().is_empty());
            (0..1000).filter(|_| faults.spoils(Fault::NullRoot)).collect::<Vec<_>>()
        };
        assert!((160..240).contains(&strikes(1).len()));
        assert_eq!(strikes(1), strikes(1));
        assert_ne!(strikes(1), strikes(2));
    }
}
