//! What `tapswarm doctor` tries of a fleet's servers.

use tapswarm_coordinator::ObjectArtifacts;
use tapswarm_device::Finding;

use super::common::RedisArgs;
use crate::doctor::finding;
use crate::exit::Failure;

#[derive(clap::Args)]
#[command(mut_arg("redis", |flag| flag.default_value("").hide_default_value(true)))]
pub struct Services {
    /// The artifact store to check: a folder or s3://BUCKET/PREFIX
    #[arg(long, value_name = "DIR_OR_URL", env = "TAPSWARM_ARTIFACTS")]
    artifacts: Option<String>,
    #[command(flatten)]
    redis: RedisArgs,
    #[command(flatten)]
    kafka: super::kafka::KafkaArgs,
}

impl Services {
    pub async fn examine(&self) -> Result<Vec<Finding>, Failure> {
        let mut findings = Vec::new();
        if self.redis.is_given() {
            let redis = self.redis.open()?;
            let mut found = finding(
                "redis",
                redis.check().await,
                "it answers",
                "check --redis and its password",
            );
            if let Ok(detail) = &mut found.1 {
                detail.extend(
                    redis.warnings().await.iter().map(|warning| format!("; but {warning}")),
                );
            }
            findings.push(found);
        }
        #[cfg(not(feature = "kafka"))]
        self.kafka.refuse_if_given()?;
        #[cfg(feature = "kafka")]
        if let Some(settings) = self.kafka.settings()? {
            let cluster = tokio::task::spawn_blocking(|| {
                tapswarm_kafka::Cluster::connect(settings).map(drop)
            })
            .await
            .map_err(Failure::trouble)?;
            findings.push(finding(
                "kafka",
                cluster,
                "its topics are there",
                "check --kafka and its login",
            ));
        }
        if let Some(location) = &self.artifacts {
            let store = async { ObjectArtifacts::open(location)?.check().await }.await;
            findings.push(finding(
                "artifacts",
                store,
                "it can be used",
                "check --artifacts, and that you have permission to write there",
            ));
        }
        Ok(findings)
    }
}
