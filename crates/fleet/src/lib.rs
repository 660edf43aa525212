//! What clients, coordinators and host workers say to each other, in one process or over gRPC.

mod ids;
mod spec;
mod sync;

pub use ids::{CampaignId, Digest, Fence, IdError, Name};
pub use spec::{CampaignSpec, MAX_PHONES, Selector, SpecError, StrategyShare};
pub use sync::{
    Assignment, Condition, Discoveries, HostReport, LeaseOrder, Orders, PhoneReport, ShardEnd,
    ShardOutcome, ShardReport,
};
