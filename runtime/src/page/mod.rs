//! The page on which people see their questions, tasks and alerts, and answer.
//!
//! It has one thread of its own. The node only hands it what there is to see, and never waits for a browser.

mod admission;
mod inbox;
mod routes;
mod tls;
mod token;

use std::{
    convert::Infallible,
    io,
    net::SocketAddr,
    path::PathBuf,
    sync::Arc,
    thread::{self, JoinHandle},
    time::Duration,
};

use admission::Admission;
use hyper::{server::conn::http1, service::service_fn};
use hyper_util::rt::{TokioIo, TokioTimer};
pub use inbox::{Notices, Posed};
use netwright_model::{site::PageSettings, text_file::FileError};
use routes::Routes;
pub use routes::{Refusal, Reply};
pub use token::Token;
use tokio::{
    io::{AsyncRead, AsyncWrite},
    net::{TcpListener, TcpStream},
    sync::watch,
    time::{sleep, timeout},
};
use tokio_rustls::TlsAcceptor;

/// For each of a handshake, a request's head and its body.
const PATIENCE: Duration = Duration::from_secs(10);
/// A connection carries one request, and is cut after this however slowly it reads.
const LONGEST_CONNECTION: Duration = Duration::from_secs(60);
const LONGEST_HEAD: usize = 16 << 10;
const ACCEPT_PAUSE: Duration = Duration::from_millis(100);

/// None of these quotes a file, which may be the key's.
#[derive(Debug, thiserror::Error)]
pub enum PageError {
    #[error("the page cannot listen on {0}: {1}")]
    Listen(SocketAddr, io::Error),
    #[error("the page cannot read {0}")]
    File(#[from] FileError),
    #[error("the page finds no {wanted} in PEM form in {}", path.display())]
    Pem { path: PathBuf, wanted: &'static str },
    #[error("the page's key is not the one that its certificate was made for")]
    Mismatch,
    #[error("the page cannot use its certificate and key: {0}")]
    Tls(rustls::Error),
}

/// A page's settings, with its files read.
pub struct Setup {
    listen: SocketAddr,
    tls: Option<TlsAcceptor>,
}

/// Dropping it closes the port and every connection.
pub struct Page {
    notices: Option<watch::Sender<Option<Arc<Notices>>>>,
    thread: Option<JoinHandle<()>>,
}

impl Setup {
    pub fn read(settings: &PageSettings) -> Result<Self, PageError> {
        let tls = settings.tls().map(|(certificate, key)| tls::acceptor(certificate, key)).transpose()?;
        Ok(Self { listen: settings.listen, tls })
    }

    /// `forward` takes an answer to the node, and must not block.
    pub fn open(self, forward: impl Fn(Reply) + Send + Sync + 'static) -> Result<Page, PageError> {
        let Self { listen, tls } = self;
        let open = || {
            let listener = std::net::TcpListener::bind(listen)?;
            listener.set_nonblocking(true)?;
            let runtime = tokio::runtime::Builder::new_current_thread().enable_io().enable_time().build()?;
            let listener = runtime.block_on(async { TcpListener::from_std(listener) })?;
            let (notices, mut seen) = watch::channel(None);
            runtime.spawn(accept(listener, tls, Arc::new(Routes::new(seen.clone(), Box::new(forward)))));
            let serve = move || runtime.block_on(async { while seen.changed().await.is_ok() {} });
            let thread = thread::Builder::new().name("page".to_owned()).spawn(serve)?;
            Ok(Page { notices: Some(notices), thread: Some(thread) })
        };
        open().map_err(|cause| PageError::Listen(listen, cause))
    }
}

impl Page {
    /// From now on only the links in these work. Until the first call, requests wait.
    pub fn show(&self, notices: Notices) {
        if let Some(sender) = self.notices.as_ref().filter(|it| it.borrow().as_deref() != Some(&notices)) {
            sender.send_replace(Some(Arc::new(notices)));
        }
    }
}

impl Drop for Page {
    fn drop(&mut self) {
        self.notices = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}

async fn accept(listener: TcpListener, tls: Option<TlsAcceptor>, routes: Arc<Routes>) {
    let mut admission = Admission::default();
    loop {
        let Ok((stream, peer)) = listener.accept().await else {
            // Out of descriptors, which other connections will soon give back.
            sleep(ACCEPT_PAUSE).await;
            continue;
        };
        let Some(seat) = admission.admit(peer.ip()) else { continue };
        let connection = connect(stream, tls.clone(), Arc::clone(&routes));
        tokio::spawn(async move {
            let _seat = seat;
            timeout(LONGEST_CONNECTION, connection).await
        });
    }
}

async fn connect(stream: TcpStream, tls: Option<TlsAcceptor>, routes: Arc<Routes>) {
    let _ = stream.set_nodelay(true);
    let Some(tls) = tls else { return serve(Box::new(stream), &routes).await };
    if let Ok(Ok(stream)) = timeout(PATIENCE, tls.accept(stream)).await {
        serve(Box::new(stream), &routes).await;
    }
}

/// Boxed, so that the node holds the server's code once.
trait Stream: AsyncRead + AsyncWrite + Unpin + Send {}

impl<T: AsyncRead + AsyncWrite + Unpin + Send> Stream for T {}

async fn serve(stream: Box<dyn Stream>, routes: &Routes) {
    let service = service_fn(|request| async { Ok::<_, Infallible>(routes.respond(request).await) });
    let mut http = http1::Builder::new();
    http.timer(TokioTimer::new()).header_read_timeout(PATIENCE).max_buf_size(LONGEST_HEAD).keep_alive(false);
    // A browser that goes away or makes no sense is nothing to report.
    let _ = http.serve_connection(TokioIo::new(stream), service).await;
}
