//! What a campaign must have done to pass, and the findings that it has muted.

use std::io;

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};
use strum::VariantNames;
use tapswarm_core::{Crash, CrashKind, Signature};

use crate::kept;

/// In a results folder.
pub const GATE_FILE: &str = "gate.json";

/// A campaign that fails any of these checks exits with status 3. A percentage of 0 turns its check off.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize, JsonSchema)]
#[serde(default, deny_unknown_fields)]
pub struct Gate {
    /// Whether the campaign must get past a login, if the app shows one.
    pub past_login: bool,
    /// The least percentage of screens to reach, compared with the baseline after the same number of steps.
    pub min_baseline_percent: u8,
    /// The least percentage of the campaign's phones that must take a step.
    pub min_phones_percent: u8,
    /// The least percentage of the steps or the duration that must be used when phones fail or are lost.
    pub min_budget_percent: u8,
    /// Screens or activities that the campaign must reach.
    pub required_screens: Vec<String>,
    /// The kinds of finding, other than crashes, that make the campaign exit with status 1.
    #[schemars(with = "Vec<String>", extend("items" = {"enum": CrashKind::VARIANTS}))]
    pub failing_findings: Vec<CrashKind>,
}

/// A finding must fit each of these that is given.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Mute {
    pub signature: Option<Signature>,
    pub exception: Option<String>,
    pub frame: Option<String>,
    pub reason: String,
}

#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub struct GateFile {
    pub gate: Gate,
    /// Those that were in force when the campaign began.
    pub mutes: Vec<Mute>,
    /// A finding that is open in the app's history fails nothing.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub has_history_as_baseline: bool,
}

impl Default for Gate {
    fn default() -> Self {
        let (required_screens, failing_findings) = Default::default();
        Self {
            past_login: true,
            min_baseline_percent: 50,
            min_phones_percent: 50,
            min_budget_percent: 50,
            required_screens,
            failing_findings,
        }
    }
}

impl GateFile {
    /// Nothing if it holds only the defaults.
    pub fn text(&self) -> io::Result<Option<String>> {
        (*self != Self::default()).then(|| kept::text(self)).transpose()
    }

    /// Each of a finding's variants must be muted, or a mute would hide another caller's crash.
    pub(crate) fn reason_to_mute(&self, variants: &[Crash]) -> Option<&str> {
        let mute = |variant| self.mutes.iter().find(|mute| mute.fits(variant));
        let mutes: Vec<_> = variants.iter().map(mute).collect::<Option<_>>()?;
        mutes.first().map(|mute| mute.reason.as_str())
    }

    pub(crate) fn is_advisory(&self, kind: CrashKind) -> bool {
        !kind.is_crash() && !self.gate.failing_findings.contains(&kind)
    }
}

impl Mute {
    fn fits(&self, finding: &Crash) -> bool {
        let lines = || finding.stack.lines().map(str::trim);
        let causes = lines().filter_map(|line| line.strip_prefix("Caused by: ")?.split(':').next());
        let mut classes = causes.chain([finding.error.as_str()]);
        let mut frames = frames(finding).chain(finding.location.as_deref());
        self.signature.is_none_or(|signature| finding.has(signature))
            && self.exception.as_ref().is_none_or(|name| {
                classes.any(|class| class == name || class.ends_with(&format!(".{name}")))
            })
            && self.frame.as_ref().is_none_or(|name| frames.any(|frame| has_whole(frame, name)))
    }
}

pub(crate) fn frames(finding: &Crash) -> impl Iterator<Item = &str> {
    finding
        .stack
        .lines()
        .map(str::trim)
        .filter(|line| line.starts_with("at ") || line.starts_with('#'))
}

/// `Cart.pay` is no part of `Cart.payLater`, nor `Cart.kt:4` of `Cart.kt:41`.
fn has_whole(frame: &str, name: &str) -> bool {
    let is_word = |c: char| c.is_alphanumeric() || c == '_';
    let joins = |outside: Option<char>, inside: Option<char>| {
        outside.is_some_and(is_word) && inside.is_some_and(is_word)
    };
    frame.match_indices(name).any(|(at, _)| {
        !joins(frame[..at].chars().next_back(), name.chars().next())
            && !joins(frame[at + name.len()..].chars().next(), name.chars().next_back())
    })
}
