//! Stands in for `kafka.rs` in a build without that feature, so that `--kafka` is never ignored.

use crate::exit::Failure;

#[derive(clap::Args)]
pub struct KafkaArgs {
    #[arg(long, env = "TAPSWARM_KAFKA", hide = true)]
    kafka: Vec<String>,
}

impl KafkaArgs {
    pub fn refuse_if_given(&self) -> Result<(), Failure> {
        let is_given = self.kafka.iter().any(|broker| !broker.is_empty());
        if is_given { Err(Failure::lacks_feature("kafka")) } else { Ok(()) }
    }
}
