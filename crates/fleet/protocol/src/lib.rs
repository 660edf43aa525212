//! What clients, coordinators and host workers say to each other, in one process or over gRPC.

mod ids;
mod origin;
mod secrets;
mod spec;
mod status;
mod summary;
mod sync;
mod token;

pub use ids::{CampaignId, Digest, Fence, IdError, Name};
pub use origin::{BuildLabel, BuildLabelError, Origin};
pub use secrets::{Keyring, LEAST_HIDDEN_CHARS, Secrets};
pub use spec::{
    CampaignSpec, MAX_APKS, MAX_PHONES, MAX_SECRET_KIB, PhoneFilter, SpecError, StrategyShare,
};
pub use status::{CampaignStatus, DeviceState, DeviceStatus, Ending, Phase};
pub use summary::{
    BaselineSummary, CodeSummary, CrashSummary, HistorySummary, JvmSummary, ReplaySummary,
    SimulatorSummary, Summary, Verdict,
};
pub use sync::{
    Assignment, Condition, Discoveries, HostReport, LeaseOrder, Orders, PhoneReport, ShardEnd,
    ShardOutcome, ShardReport,
};
pub use token::{Token, WeakTokenError};

/// The size of the pieces that files are streamed in.
pub const PART_BYTES: usize = 1 << 20;

fn is_zero(count: &u64) -> bool {
    *count == 0
}
