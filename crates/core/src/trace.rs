//! The trace: everything that one phone did in one campaign, as JSON Lines.
//!
//! A trace is only ever appended to, one whole [`Record`] a line, so a killed process leaves at
//! worst a cut last line. Every result derives from traces.

mod reader;

use serde::{Deserialize, Serialize};
use strum::Display;

pub use self::reader::{TraceError, TraceReader};
use crate::{
    Action, Author, Budget, ChangeKind, CodePackage, Crash, IdRuns, Layout, Mode, ModelName,
    Package, PhoneInfo, ReplayStep, ScreenId, Signature, SimulatorScore, SimulatorTotals, StateId,
    StrategyName, TimedStep, Unsupported,
};

/// The newest that can be read.
pub const TRACE_FORMAT: u32 = 2;
/// Well above the record of the largest screen that the dump's limits allow in practice.
pub const MAX_RECORD_BYTES: u64 = 64 << 20;

/// The folder of a campaign's results that holds `*.jsonl` traces.
pub const TRACES_FOLDER: &str = "traces";
/// The folder inside [`TRACES_FOLDER`] that holds the files which [`Picture`]s name.
pub const PICTURES_FOLDER: &str = "pictures";

/// The oldest format that holds this phone's trace, so that earlier releases read all they can.
/// Format 2 adds JVM phones, whose results a reader of format 1 would pass off as a device's.
pub fn format_for(phone: &PhoneInfo) -> u32 {
    if phone.is_jvm { 2 } else { 1 }
}

/// Times are `at_ms`: milliseconds since the campaign started, virtual ones on virtual time.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(tag = "type", rename_all = "snake_case")]
pub enum Record {
    /// Always first.
    Header(Header),
    /// Follows the header, once the app is ready on the phone. Absent if that failed.
    Ready(Ready),
    /// Written before the first step that names the screen, and again if its state changes.
    Screen(ScreenRecord),
    /// Written at the model's first answer, and when another bundle starts to answer.
    Model(ModelRecord),
    Step(Step),
    Crash(CrashRecord),
    /// A finding that is no crash.
    Finding(CrashRecord),
    Incident(Incident),
    /// What the simulator has counted since its previous score in this trace.
    Score(SimulatorScore),
    Triage(TriageRecord),
    Script(ScriptRecord),
    Rules(RulesRecord),
    Routine(RoutineRecord),
    Regression(RegressionRecord),
    Coverage(CoverageRecord),
    Code(CodeRecord),
    Unsupported(UnsupportedRecord),
    /// Only in a campaign that aims at something.
    Aim(AimRecord),
    Entered(EnteredRecord),
    /// Last, unless the process was killed.
    End(End),
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Header {
    pub format: u32,
    /// The [`crate::HASH_VERSION`] of the identifiers in this trace.
    pub hash: u32,
    pub package: Package,
    pub strategy: StrategyName,
    pub mode: Mode,
    pub budget: Budget,
    pub seed: u64,
    /// Numbers the campaign's traces from 0. One phone can leave several, one for each lease.
    pub shard: u32,
    pub phone: PhoneInfo,
    /// The host worker's name; absent in an embedded run.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub host: Option<String>,
    /// When the campaign started, in Unix milliseconds; absent on virtual time.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub started_unix_ms: Option<u64>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Ready {
    pub at_ms: u64,
    /// `agent`, `shell`, `jvm` or `simulator`.
    pub driver: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub version: Option<String>,
    /// Every activity that the app declares, as full class names; empty where unknown.
    pub activities: Vec<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub simulator: Option<SimulatorTotals>,
    /// The app's own code, where the phone measures it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub code: Option<Vec<CodePackage>>,
}

/// A screen of the app under test.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScreenRecord {
    pub id: ScreenId,
    pub state: StateId,
    /// The full class name; empty where the phone did not say.
    pub activity: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub title: Option<String>,
    /// What the campaign calls it.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    /// Not empty where the title has proved to be content, as on a product's page. These states,
    /// its own first, are then one screen.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub same_screen: Vec<StateId>,
    pub layout: Layout,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Step {
    /// Counts this trace's steps from 0.
    pub index: u64,
    pub at_ms: u64,
    /// The screen acted on; absent when the app was not in front or could not be read.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub from: Option<ScreenId>,
    pub action: Action,
    /// The widget aimed at, in words.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub target: Option<String>,
    /// Why this action was chosen.
    pub reason: String,
    /// Absent if the model was not asked.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub advice: Option<Advice>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub motif: Option<MotifStep>,
    pub outcome: Outcome,
}

/// A step's place in a motif.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct MotifStep {
    pub name: String,
    /// From 1.
    pub event: u8,
    pub of: u8,
}

/// A person's session, or a suite that no other had beaten when it was evaluated.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ScriptRecord {
    pub at_ms: u64,
    pub author: Author,
    pub steps: Vec<TimedStep>,
}

/// Steering's rules, in words. Each is declared once, and is matched at most once in a trace.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct RulesRecord {
    pub declared: Vec<String>,
    pub matched: Vec<String>,
}

/// What a phone aims at is declared first. Later records name what it has got to, each thing once.
#[derive(Clone, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
#[serde(default)]
pub struct AimRecord {
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub targets: Vec<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub changes: Option<Vec<AimedChange>>,
    pub changes_left_out: u64,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub reached: Vec<String>,
    #[serde(skip_serializing_if = "Vec::is_empty")]
    pub ran: Vec<String>,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct AimedChange {
    pub name: String,
    pub kind: ChangeKind,
    /// Absent if nothing is known of where it runs.
    pub target: Option<String>,
    /// Whether this phone can tell that it has run.
    pub is_measured: bool,
}

/// A run of one of steering's scripts: its first success, or its first failure.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RoutineRecord {
    pub name: String,
    /// Those that were taken, in words.
    pub steps: Vec<String>,
    pub failure: Option<String>,
    pub is_optional: bool,
    /// The screen at the failure: a file in [`PICTURES_FOLDER`].
    pub picture: Option<String>,
}

/// Activities that were in front on this phone, and in which exploring has not been so far. A script
/// or a replay entered them, or the app passed through them by itself.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct EnteredRecord {
    pub activities: Vec<String>,
}

/// A baseline's crash that its replay did not bring back.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct RegressionRecord {
    pub signature: Signature,
    /// Every step found its own widget on its own screen, so the crash is fixed and not merely out of reach.
    pub ran_to_end: bool,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CoverageRecord {
    /// A JaCoCo execution data file, in Base64.
    pub jacoco: String,
}

/// The methods and lines that exploring has covered on this phone since its previous such record.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CodeRecord {
    pub at_ms: u64,
    #[serde(default, skip_serializing_if = "IdRuns::is_empty")]
    pub methods: IdRuns,
    #[serde(default, skip_serializing_if = "IdRuns::is_empty")]
    pub lines: IdRuns,
}

/// How often the last step met one of the phone's limits.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct UnsupportedRecord {
    pub unsupported: Unsupported,
    pub occurrences: u64,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Advice {
    Given,
    /// No answer came in time, and the step was chosen without one.
    Missed,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct ModelRecord {
    /// As the campaign asked for it.
    pub name: ModelName,
    /// Of the bundle that answered.
    pub version: String,
}

/// What was in front after a step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Outcome {
    Screen(ScreenId),
    /// Another app or a system dialog, by its package.
    Foreign(String),
    Closed,
    Crashed,
    /// The screen could not be read.
    Unknown,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct CrashRecord {
    pub at_ms: u64,
    /// The last step before the log told of the crash; absent if there was none. An ANR is logged
    /// seconds after its cause, so the cause can be an earlier step.
    pub after_step: Option<u64>,
    pub crash: Crash,
    /// A baseline's replay brought it, and so it is no occurrence of this campaign's.
    #[serde(default, skip_serializing_if = "std::ops::Not::not")]
    pub is_replayed: bool,
    /// The log around the crash. Evidence is kept for a signature's first occurrences only.
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub log: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pictures: Vec<Picture>,
}

/// A way to a crash, and how often it led there on this phone.
///
/// A signature can have several, in one trace or in many. The one to show is complete, or else has
/// reproduced, or else is the shortest. Records with the same steps add up.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct TriageRecord {
    pub at_ms: u64,
    pub signature: Signature,
    /// After a launch.
    pub steps: Vec<ReplayStep>,
    /// The screen before each step, where this trace holds it; empty if the steps were not replayed.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub screens: Vec<Option<ScreenId>>,
    /// Here a picture's `step` is an index into `steps`.
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub pictures: Vec<Picture>,
    /// How many steps lay between the launch and the crash when it was found.
    pub original_steps: u32,
    /// 0 for the steps as they were found, which every phone records at its first sight of a crash.
    pub attempts: u32,
    pub reproduced: u32,
    /// Whether shortening and measuring ran to their end.
    pub is_complete: bool,
}

impl TriageRecord {
    /// Steps that have not been replayed.
    pub fn as_found(signature: Signature, at_ms: u64, steps: Vec<ReplayStep>) -> Self {
        let (screens, pictures, attempts, reproduced, is_complete) = Default::default();
        let original_steps = steps.len() as u32;
        Self {
            at_ms,
            signature,
            steps,
            screens,
            pictures,
            original_steps,
            attempts,
            reproduced,
            is_complete,
        }
    }
}

/// A screenshot taken just before a step.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Picture {
    pub step: u64,
    /// A plain `*.png` or `*.jpg` file name in [`PICTURES_FOLDER`].
    pub file: String,
}

/// Trouble with the phone or the tooling, as opposed to the app.
#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Incident {
    pub at_ms: u64,
    pub kind: IncidentKind,
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[derive(Serialize, Deserialize, Display)]
#[serde(rename_all = "snake_case")]
pub enum IncidentKind {
    #[strum(to_string = "phone lost")]
    PhoneLost,
    #[strum(to_string = "phone returned")]
    PhoneReturned,
    #[strum(to_string = "agent restarted")]
    AgentRestarted,
    /// Shell commands took over from the agent.
    #[strum(to_string = "shell commands took over")]
    DriverFallback,
    #[strum(to_string = "screen unreadable")]
    DumpFailed,
    #[strum(to_string = "action failed")]
    ActionFailed,
    #[strum(to_string = "screen locked")]
    ScreenLocked,
    /// The shared graph did not answer, and the phone went on with its own view.
    #[strum(to_string = "shared graph unreachable")]
    GraphUnreachable,
    /// The model stopped answering, and the phone went on without it.
    #[strum(to_string = "model unreachable")]
    ModelUnreachable,
}

#[derive(Clone, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct End {
    pub at_ms: u64,
    pub reason: EndReason,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub detail: String,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum EndReason {
    /// The steps or the time ran out.
    Budget,
    /// Someone stopped the campaign.
    Interrupted,
    /// The phone's lease ended early: it was drained, wanted elsewhere, or its host was cut off.
    Released,
    /// The phone could not go on.
    Failed,
}
