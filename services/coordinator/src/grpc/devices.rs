//! `DeviceService`.

use std::collections::BTreeSet;

use tapswarm_api::v1::{self, device_service_server::DeviceService};
use tonic::{Request, Response, Status};

use super::access::{Caller, Role};
use super::refusal::parse;
use super::server::Api;

#[tonic::async_trait]
impl DeviceService for Api {
    async fn list_devices(
        &self,
        request: Request<v1::ListDevicesRequest>,
    ) -> Result<Response<v1::ListDevicesResponse>, Status> {
        let (caller, mut devices) = (Caller::of(&request)?, self.coordinator.devices().await?);
        if caller.team.is_some() {
            let campaigns = self.coordinator.campaigns().await?.into_iter();
            let own: BTreeSet<_> =
                campaigns.filter(|it| caller.sees(&it.spec.team)).map(|it| it.id).collect();
            for device in &mut devices {
                device.campaign.take_if(|id| !own.contains(id));
            }
        }
        let devices = devices.into_iter().map(Into::into).collect();
        Ok(Response::new(v1::ListDevicesResponse { devices }))
    }

    async fn set_drained(
        &self,
        request: Request<v1::SetDrainedRequest>,
    ) -> Result<Response<v1::SetDrainedResponse>, Status> {
        Caller::of(&request)?.require(&[Role::Operator])?;
        let v1::SetDrainedRequest { host, serial, drained } = request.into_inner();
        let serial = serial.as_deref().map(parse).transpose()?;
        self.coordinator.set_drained(&parse(&host)?, serial.as_ref(), drained).await?;
        Ok(Response::new(v1::SetDrainedResponse {}))
    }
}
