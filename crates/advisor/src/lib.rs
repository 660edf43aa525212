//! How a phone asks the model: in its own process, or through Kafka.

mod local;
mod models;
mod on_rten;
mod seam;

pub use local::LocalAdvisor;
pub use models::{Models, ModelsError};
pub use on_rten::RtenRuntime;
pub use seam::{AdviceError, Advisor};
