//! Gets a fleet's history, for `tapswarm history`.

use tapswarm_api::v1;
use tapswarm_config::settings::SettingsFile;
use tapswarm_core::Package;
use tapswarm_history::Listing;
use tapswarm_protocol::Name;

use super::session::{CoordinatorArgs, STREAM_DEADLINE, Session, campaigns, next_message};
use crate::exit::{Failure, OrFailure};
use crate::runtime::Clock;

#[derive(clap::Args)]
pub struct HistoryArgs {
    /// Show only this team's history from the fleet [default: all that the token may see]
    #[arg(long, value_name = "NAME")]
    team: Option<Name>,
    #[command(flatten)]
    _settings: SettingsFile,
    #[command(flatten)]
    coordinator: CoordinatorArgs,
}

impl HistoryArgs {
    pub fn fetch(&self, package: Option<&Package>) -> Result<Listing, Failure> {
        let request = &v1::GetHistoryRequest {
            team: self.team.as_ref().map(Name::to_string).unwrap_or_default(),
            package: package.map(Package::to_string).unwrap_or_default(),
        };
        let download = |transport| async move {
            let mut parts = campaigns(transport).get_history(request.clone()).await?.into_inner();
            let mut json = Vec::new();
            while let Some(part) = next_message(&mut parts).await? {
                json.extend(part.data);
            }
            Ok(json)
        };
        let json = Clock::Real.block_on(async {
            Session::new(&self.coordinator)?.call(STREAM_DEADLINE, download).await
        })?;
        serde_json::from_slice(&json).or_trouble()
    }
}
