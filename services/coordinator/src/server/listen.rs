//! Listens, and puts each service behind its gate.

use std::sync::Arc;
use std::time::Duration;

use tapswarm_api::MAX_MESSAGE_BYTES;
use tapswarm_api::v1::campaign_service_server::{self, CampaignServiceServer};
use tapswarm_api::v1::device_service_server::{self, DeviceServiceServer};
use tapswarm_api::v1::host_service_server::{self, HostServiceServer};
use tokio::net::TcpListener;
use tokio::sync::Semaphore;
use tokio::time::sleep;
use tokio_util::sync::CancellationToken;
use tonic::service::Routes;
use tonic::service::interceptor::InterceptedService;
use tonic::transport::server::TcpIncoming;
use tonic::transport::{Identity, Server, ServerTlsConfig};
use tonic_health::ServingStatus;
use tonic_health::server::HealthReporter;

use super::access::{Gate, Role, Tokens};
use super::api::Api;
use super::dashboard;
use crate::artifacts::objects::sweep;
use crate::{Coordinator, ObjectArtifacts, Screens};

const PING_EVERY: Duration = Duration::from_secs(20);
const HANDSHAKE_TIMEOUT: Duration = Duration::from_secs(10);
const HEALTH_EVERY: Duration = Duration::from_secs(2);
/// Calls that are still open then are cut, and their clients go to another coordinator.
const GRACE: Duration = Duration::from_secs(5);
/// Each takes temporary disk space of up to the limit on an APK.
const UPLOADS_AT_ONCE: usize = 8;

pub struct ServerSettings {
    /// Without any, everyone may do everything.
    pub tokens: Option<Tokens>,
    pub tls: Option<TlsIdentity>,
    pub max_apk_bytes: u64,
}

/// In PEM.
pub struct TlsIdentity {
    pub certificate: Vec<u8>,
    pub key: Vec<u8>,
}

#[derive(Debug, thiserror::Error)]
pub enum ServeError {
    #[error("cannot use the TLS certificate and key")]
    Tls(#[source] tonic::transport::Error),
    #[error(transparent)]
    Reflection(#[from] tonic_reflection::server::Error),
    #[error("cannot serve")]
    Transport(#[source] tonic::transport::Error),
}

pub async fn serve(
    listener: TcpListener,
    settings: ServerSettings,
    coordinator: Arc<Coordinator>,
    artifacts: Arc<ObjectArtifacts>,
    screens: Screens,
    shutdown: CancellationToken,
) -> Result<(), ServeError> {
    let ServerSettings { tokens, tls, max_apk_bytes } = settings;
    sweep(&std::env::temp_dir());
    let mut server =
        Server::builder().accept_http1(true).http2_keepalive_interval(Some(PING_EVERY));
    if let Some(TlsIdentity { certificate, key }) = tls {
        let tls = ServerTlsConfig::new().identity(Identity::from_pem(certificate, key));
        server = server.tls_config(tls.timeout(HANDSHAKE_TIMEOUT)).map_err(ServeError::Tls)?;
    }
    let uploads = Arc::new(Semaphore::new(UPLOADS_AT_ONCE));
    let api =
        Api { coordinator, artifacts, screens, max_apk_bytes, uploads, shutdown: shutdown.clone() };
    let tokens = tokens.map(Arc::new);
    let gate = |roles| Gate { tokens: tokens.clone(), roles };
    let people = gate(&[Role::Submitter, Role::Operator]);
    let hosts = HostServiceServer::new(api.clone()).max_decoding_message_size(MAX_MESSAGE_BYTES);
    let reflection = || {
        tonic_reflection::server::Builder::configure()
            .register_encoded_file_descriptor_set(tapswarm_api::v1::DESCRIPTORS)
            .register_encoded_file_descriptor_set(tonic_health::pb::FILE_DESCRIPTOR_SET)
    };
    // Probes carry no token.
    let (reporter, health) = tonic_health::server::health_reporter();
    let is_local =
        listener.local_addr().is_ok_and(|address| address.ip().to_canonical().is_loopback());
    let pages = dashboard::routes(api.clone(), people.clone(), is_local);
    let serving = server
        .add_routes(Routes::from(Routes::default().into_axum_router().merge(pages)))
        .add_service(health)
        .add_service(CampaignServiceServer::with_interceptor(api.clone(), people.clone()))
        .add_service(DeviceServiceServer::with_interceptor(api.clone(), people.clone()))
        .add_service(InterceptedService::new(hosts, gate(&[Role::Host])))
        .add_service(InterceptedService::new(reflection().build_v1()?, people.clone()))
        .add_service(InterceptedService::new(reflection().build_v1alpha()?, people))
        .serve_with_incoming_shutdown(
            TcpIncoming::from(listener).with_nodelay(Some(true)),
            shutdown.cancelled(),
        );
    let reporting = async {
        shutdown.run_until_cancelled(report_health(&api.coordinator, &reporter)).await;
        sleep(GRACE).await;
    };
    tokio::select! {
        served = serving => served.map_err(ServeError::Transport),
        () = reporting => Ok(()),
    }
}

/// The process as a whole, under the empty name, is always serving: a restart would not bring
/// Redis back. Each service is while the store answers.
async fn report_health(coordinator: &Coordinator, reporter: &HealthReporter) {
    let services = [
        campaign_service_server::SERVICE_NAME,
        device_service_server::SERVICE_NAME,
        host_service_server::SERVICE_NAME,
    ];
    loop {
        let is_ready = coordinator.take_census().await;
        let status = if is_ready { ServingStatus::Serving } else { ServingStatus::NotServing };
        for service in services {
            reporter.set_service_status(service, status).await;
        }
        sleep(HEALTH_EVERY).await;
    }
}
