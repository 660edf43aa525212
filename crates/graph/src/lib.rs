//! The state graph that phones share, and what is learned about an app beyond one campaign.

mod atlas;
mod cases;
mod graph;
mod knowledge;
mod memory;
mod population;
mod redis;
mod roads;
mod store;
#[cfg(test)]
mod suite;

pub use atlas::{Atlas, Facet, Hop, KINSHIPS, Offer, Opening, Place, PlaceIndex, TAP_PRIOR};
pub use cases::{Case, Cases, Footprint, OpenCase, Progress};
pub use graph::{ActionStats, Change, Destination, Graph, MotifYield, Slot};
pub use knowledge::{Knowledge, KnowledgeError};
pub use memory::MemoryGraphs;
pub use population::{Gene, GeneKind, Population, Suite};
pub use roads::{Road, Roads};
pub use store::{GraphError, GraphSession, GraphStore, Membership, Replica};

pub use self::redis::RedisGraphs;
