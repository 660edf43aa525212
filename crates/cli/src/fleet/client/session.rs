//! Calls a fleet's coordinators, and waits out their absence.

use std::path::PathBuf;
use std::time::Duration;

use tapswarm_api::v1::campaign_service_client::CampaignServiceClient;
use tapswarm_api::{Access, Connection, MAX_MESSAGE_BYTES, Transport, v1};
use tapswarm_config::text_file;
use tapswarm_protocol::{CampaignId, CampaignStatus};
use tokio::time::{Instant, sleep, timeout};
use tonic::{Code, Status, Streaming};

use crate::exit::{Failure, OrFailure};
use crate::terminal;

pub const DEFAULT_COORDINATOR: &str = "127.0.0.1:7420";
pub const CALL_DEADLINE: Duration = Duration::from_secs(15);
/// For a whole upload, download or watch. Silence ends one much sooner.
pub const STREAM_DEADLINE: Duration = Duration::from_secs(3600);
const SILENCE: Duration = Duration::from_secs(30);
const RETRY_PAUSE: Duration = Duration::from_millis(500);

#[derive(clap::Args)]
#[command(next_help_heading = "Coordinator")]
pub struct CoordinatorArgs {
    /// The coordinator's URL; for failover, list several with commas between them
    #[arg(long, value_name = "URL", env = "TAPSWARM_COORDINATOR", value_delimiter = ',')]
    #[arg(default_value = DEFAULT_COORDINATOR)]
    coordinator: Vec<String>,
    /// A bearer token. Prefer the environment variable, since other users can see flags
    #[arg(long, env = "TAPSWARM_TOKEN", hide_env_values = true)]
    token: Option<String>,
    /// The CA that signed the coordinator's certificate, in PEM [default: the system's]
    #[arg(long, value_name = "FILE", env = "TAPSWARM_CA")]
    ca: Option<PathBuf>,
}

impl CoordinatorArgs {
    pub fn connect(&self) -> Result<Connection, Failure> {
        let authority = self.ca.as_deref().map(text_file::read_pem).transpose()?;
        let token = self.token.clone().filter(|token| !token.is_empty());
        Connection::new(&Access { urls: self.coordinator.clone(), token, authority }).or_bad_input()
    }
}

pub struct Session {
    connection: Connection,
    /// How long a coordinator may be out of reach.
    pub patience: Duration,
}

impl Session {
    /// It tries each coordinator once, until it is given more patience.
    pub fn new(args: &CoordinatorArgs) -> Result<Self, Failure> {
        Ok(Self { connection: args.connect()?, patience: Duration::ZERO })
    }

    pub async fn call<T, F: Future<Output = Result<T, Status>>>(
        &self,
        deadline: Duration,
        call: impl Fn(Transport) -> F,
    ) -> Result<T, Failure> {
        let (mut failures, mut first_failure) = (0, None);
        loop {
            let status = match self.connection.call(deadline, &call).await {
                Err(status) if status.code() == Code::Unavailable => status,
                answer => return answer.map_err(refusal),
            };
            failures += 1;
            let (since, why) = (*first_failure.get_or_insert_with(Instant::now), status.message());
            if failures % self.connection.coordinator_count() != 0 {
                continue;
            }
            if since.elapsed() >= self.patience {
                return Err(Failure::trouble(format!(
                    "cannot reach a coordinator ({why}); check --coordinator, and that one is running"
                )));
            }
            if failures == self.connection.coordinator_count() {
                let patience = humantime::format_duration(self.patience);
                terminal::tell(format_args!(
                    "cannot reach a coordinator; retrying for up to {patience}: {why}"
                ));
            }
            sleep(RETRY_PAUSE).await;
        }
    }

    pub async fn campaign(&self, id: CampaignId) -> Result<CampaignStatus, Failure> {
        let call = |transport| async move { campaigns(transport).get_campaign(naming(id)).await };
        self.call(CALL_DEADLINE, call).await?.into_inner().try_into().or_trouble()
    }

    pub async fn cancel(&self, id: CampaignId) -> Result<CampaignStatus, Failure> {
        let call =
            |transport| async move { campaigns(transport).cancel_campaign(naming(id)).await };
        self.call(CALL_DEADLINE, call).await?.into_inner().try_into().or_trouble()
    }
}

pub fn campaigns(transport: Transport) -> CampaignServiceClient<Transport> {
    CampaignServiceClient::new(transport).max_decoding_message_size(MAX_MESSAGE_BYTES)
}

pub fn naming(id: CampaignId) -> v1::GetCampaignRequest {
    v1::GetCampaignRequest { id: id.to_string() }
}

pub async fn next_message<T>(stream: &mut Streaming<T>) -> Result<Option<T>, Status> {
    timeout(SILENCE, stream.message())
        .await
        .map_err(|_| Status::unavailable("the coordinator stopped responding"))?
}

fn refusal(status: Status) -> Failure {
    match status.code() {
        Code::InvalidArgument
        | Code::OutOfRange
        | Code::NotFound
        | Code::AlreadyExists
        | Code::Unauthenticated
        | Code::PermissionDenied => Failure::bad_input(status.message()),
        Code::Unimplemented => Failure::trouble(
            "the server is not a tapswarm coordinator, or is too old for this command",
        ),
        _ => Failure::trouble(status.message()),
    }
}
