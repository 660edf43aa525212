//! Turns the user's settings into a client, without I/O.

use redis::io::tcp::TcpSettings;
use redis::{Client, ConnectionAddr, IntoConnectionInfo, ProtocolVersion, TlsCertificates};
use rustls::pki_types::CertificateDer;
use rustls::pki_types::pem::PemObject;

use crate::RedisError;

pub(crate) fn client(
    url: &str,
    password: Option<&str>,
    authority_pem: Option<&[u8]>,
) -> Result<Client, RedisError> {
    let info = url.into_connection_info().map_err(|_| RedisError::BAD_URL)?;
    let is_tls = match info.addr() {
        ConnectionAddr::Tcp(..) => false,
        ConnectionAddr::TcpTls { insecure: false, .. } => true,
        _ => return Err(RedisError::BAD_URL),
    };
    // Replies have other shapes in RESP3, and `CLIENT SETINFO` would need a right of its own.
    let mut settings =
        info.redis_settings().clone().set_protocol(ProtocolVersion::RESP2).set_skip_set_lib_name();
    if let Some(password) = password {
        settings = settings.set_password(password);
    } else if settings.username().is_some() && settings.password().is_none() {
        // The client would skip `AUTH`, and so act as the default user.
        settings = settings.set_password("");
    }
    let info = info
        .set_redis_settings(settings)
        .set_tcp_settings(TcpSettings::default().set_nodelay(true));
    let Some(pem) = authority_pem else {
        return Client::open(info).map_err(|_| RedisError::BAD_URL);
    };
    if !is_tls {
        return Err(RedisError::AUTHORITY_WITHOUT_TLS);
    }
    // The client would accept a file without certificates, and then trust nobody.
    CertificateDer::from_pem_slice(pem).map_err(|_| RedisError::BAD_AUTHORITY)?;
    let certificates = TlsCertificates { client_tls: None, root_cert: Some(pem.to_vec()) };
    Client::build_with_tls(info, certificates).map_err(|_| RedisError::BAD_AUTHORITY)
}
