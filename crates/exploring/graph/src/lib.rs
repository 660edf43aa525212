//! The state graph that phones share, and what is learned about an app beyond one campaign.

mod atlas;
mod change;
mod graph;
mod knowledge;
mod memory;
mod roster;
mod shared_state;
mod store;
mod transitions;
mod triage_queue;

pub use atlas::{
    ANYWHERE, Atlas, AtlasChanges, AtlasEntry, Landmark, MAX_ATLAS_ENTRIES, Route, RouteKey, Site,
    StoredAtlas, Survey, widget_key,
};
pub use change::{Change, Destination, Slot};
pub use graph::Graph;
pub use knowledge::{Knowledge, KnowledgeError, KnowledgeFile};
pub use memory::MemoryGraphs;
pub use roster::Roster;
pub use shared_state::SharedState;
pub use store::{GraphError, GraphSession, GraphStore, Membership, Replica};
pub use transitions::{Transition, Transitions};
pub use triage_queue::{Case, CaseProgress, OpenCase, TakenStep, TriageQueue};
