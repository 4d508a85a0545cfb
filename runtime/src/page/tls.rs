//! Reading the page's certificate and key.

use std::{path::Path, sync::Arc};

use netwright_model::text_file::{self, Cause};
use rustls::{
    ServerConfig,
    pki_types::{CertificateDer, PrivateKeyDer, pem::PemObject},
};
use tokio_rustls::TlsAcceptor;

use super::PageError;

const LIMIT_MB: u64 = 1;

pub fn acceptor(certificate: &Path, key: &Path) -> Result<TlsAcceptor, PageError> {
    let chain: Result<Vec<_>, _> = CertificateDer::pem_slice_iter(&read(certificate)?).collect();
    let chain = chain.ok().filter(|chain| !chain.is_empty());
    let chain =
        chain.ok_or_else(|| PageError::Pem { path: certificate.to_owned(), wanted: "certificate" })?;
    let secret = PrivateKeyDer::from_pem_slice(&read(key)?);
    let secret =
        secret.map_err(|_| PageError::Pem { path: key.to_owned(), wanted: "unencrypted private key" })?;
    let config = ServerConfig::builder_with_provider(crate::mqtt::ciphers())
        .with_safe_default_protocol_versions()
        .and_then(|builder| builder.with_no_client_auth().with_single_cert(chain, secret));
    match config {
        Ok(config) => Ok(Arc::new(config).into()),
        Err(rustls::Error::InconsistentKeys(_)) => Err(PageError::Mismatch),
        Err(other) => Err(PageError::Tls(other)),
    }
}

fn read(path: &Path) -> Result<Vec<u8>, PageError> {
    // A pipe or a terminal would keep the node's thread waiting.
    let bytes = match path.metadata() {
        Ok(found) if !found.is_file() => Err(Cause::Malformed("it is not a plain file".to_owned())),
        _ => text_file::read_bytes(path, LIMIT_MB),
    };
    Ok(bytes.map_err(|cause| cause.in_file(path))?)
}
