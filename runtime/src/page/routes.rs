//! The page's requests: its three files, waiting for news, and answering.

use std::{
    hash::{BuildHasher, RandomState},
    sync::Arc,
    time::Duration,
};

use http_body_util::{BodyExt, Full, Limited};
use hyper::{
    Method, Request, Response, StatusCode,
    body::{Bytes, Incoming},
    header::{AUTHORIZATION, CONTENT_TYPE, HeaderValue},
};
use serde::Deserialize;
use tokio::{
    sync::{OwnedSemaphorePermit, Semaphore, oneshot, watch},
    time::{Instant, timeout, timeout_at},
};

use super::{Notices, PATIENCE, Token};
use crate::node::Moment;

/// Then a browser is told that nothing has changed, and so learns that the node is still there.
const NEWS_WITHIN: Duration = Duration::from_secs(20);
const LONGEST_BODY: usize = 1 << 10;
const MOST_WAITING_ANSWERS: usize = 16;
const TEXT: &str = "text/plain; charset=utf-8";
const FILES: [(&str, &str, &str); 3] = [
    ("/", "text/html; charset=utf-8", include_str!("index.html")),
    ("/page.css", "text/css; charset=utf-8", include_str!("page.css")),
    ("/page.js", "text/javascript; charset=utf-8", include_str!("page.js")),
];
const HEADERS: [(&str, &str); 6] = [
    (
        "content-security-policy",
        "default-src 'none'; script-src 'self'; style-src 'self'; connect-src 'self'; base-uri 'none'; \
         form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'",
    ),
    ("referrer-policy", "no-referrer"),
    ("x-content-type-options", "nosniff"),
    ("cache-control", "no-store"),
    ("cross-origin-opener-policy", "same-origin"),
    ("cross-origin-resource-policy", "same-origin"),
];

#[derive(Clone, Copy, Debug, PartialEq, thiserror::Error)]
pub enum Refusal {
    #[error("This link does not work.")]
    Link,
    #[error("That question is no longer open.")]
    NotOpen,
    #[error("The request makes no sense.")]
    Senseless,
    #[error("The request is too long or too slow.")]
    TooLong,
    #[error("There is no such page.")]
    NoSuchPage,
    #[error("The answer was not taken in time. Please give it again.")]
    Busy,
}

/// An answer on its way to the node, which judges it again.
pub struct Reply {
    pub token: Token,
    pub number: u64,
    pub answer: String,
    pub sent: Moment,
    outcome: oneshot::Sender<Result<(), Refusal>>,
    /// Held until the node is done, even if the browser has gone.
    _turn: OwnedSemaphorePermit,
}

#[derive(Deserialize)]
struct Answer {
    number: u64,
    answer: String,
}

type Latest = watch::Receiver<Option<Arc<Notices>>>;
/// A content type, and a body.
type Content = (&'static str, Bytes);

pub struct Routes {
    notices: Latest,
    forward: Box<dyn Fn(Reply) + Send + Sync>,
    turns: Arc<Semaphore>,
    versions: RandomState,
}

impl Reply {
    pub fn conclude(self, outcome: Result<(), Refusal>) {
        let _ = self.outcome.send(outcome);
    }
}

impl Refusal {
    fn status(self) -> StatusCode {
        match self {
            Self::Link => StatusCode::FORBIDDEN,
            Self::NotOpen => StatusCode::CONFLICT,
            Self::Senseless => StatusCode::BAD_REQUEST,
            Self::TooLong => StatusCode::PAYLOAD_TOO_LARGE,
            Self::NoSuchPage => StatusCode::NOT_FOUND,
            Self::Busy => StatusCode::SERVICE_UNAVAILABLE,
        }
    }
}

impl Routes {
    pub fn new(notices: Latest, forward: Box<dyn Fn(Reply) + Send + Sync>) -> Self {
        let turns = Arc::new(Semaphore::new(MOST_WAITING_ANSWERS));
        Self { notices, forward, turns, versions: RandomState::new() }
    }

    pub async fn respond(&self, request: Request<Incoming>) -> Response<Full<Bytes>> {
        let content = match (request.method(), request.uri().path()) {
            (&Method::GET, "/inbox") => self.news(&request).await,
            (&Method::POST, "/answer") => self.answer(request).await,
            (&Method::GET | &Method::HEAD, wanted) => {
                let file = FILES.into_iter().find(|(path, ..)| *path == wanted);
                file.map(|(_, kind, text)| (kind, text.into())).ok_or(Refusal::NoSuchPage)
            }
            _ => Err(Refusal::NoSuchPage),
        };
        let status = content.as_ref().map_or_else(|refusal| refusal.status(), |_| StatusCode::OK);
        let (kind, body) = content.unwrap_or_else(|refusal| (TEXT, refusal.to_string().into()));
        let mut response = Response::new(Full::new(body));
        *response.status_mut() = status;
        let headers = response.headers_mut();
        headers.insert(CONTENT_TYPE, HeaderValue::from_static(kind));
        HEADERS
            .into_iter()
            .for_each(|(name, value)| _ = headers.insert(name, HeaderValue::from_static(value)));
        response
    }

    /// The person's inbox, once it is not the version in the query.
    async fn news(&self, request: &Request<Incoming>) -> Result<Content, Refusal> {
        let (token, mut latest, deadline) =
            (token(request)?, self.notices.clone(), Instant::now() + NEWS_WITHIN);
        loop {
            let notices = present(&mut latest).await?;
            let inbox = serde_json::to_string(&notices.inbox(token)?).map_err(|_| Refusal::Senseless)?;
            let version = format!("{:x}", self.versions.hash_one(&inbox));
            if request.uri().query() != Some(&version) || deadline <= Instant::now() {
                let news =
                    format!(r#"{{"version":"{version}","now":{},"inbox":{inbox}}}"#, notices.clock.now());
                return Ok(("application/json", news.into()));
            }
            drop((notices, inbox));
            if let Ok(Err(_closed)) = timeout_at(deadline, latest.changed()).await {
                return Err(Refusal::Busy);
            }
        }
    }

    async fn answer(&self, request: Request<Incoming>) -> Result<Content, Refusal> {
        let token = token(&request)?;
        let body = timeout(PATIENCE, Limited::new(request.into_body(), LONGEST_BODY).collect()).await;
        let body = body.ok().and_then(Result::ok).ok_or(Refusal::TooLong)?.to_bytes();
        let Answer { number, answer } = serde_json::from_slice(&body).map_err(|_| Refusal::Senseless)?;
        // Only what is likely to be taken costs the node's thread anything.
        present(&mut self.notices.clone()).await?.answerer(token, number, &answer)?;
        let turn = Arc::clone(&self.turns).try_acquire_owned().map_err(|_| Refusal::Busy)?;
        let (outcome, concluded) = oneshot::channel();
        (self.forward)(Reply { token, number, answer, sent: Moment::now(), outcome, _turn: turn });
        concluded.await.unwrap_or(Err(Refusal::Busy)).map(|()| (TEXT, Bytes::new()))
    }
}

fn token(request: &Request<Incoming>) -> Result<Token, Refusal> {
    let header = request.headers().get(AUTHORIZATION).and_then(|value| value.to_str().ok());
    header.and_then(|text| Token::read(text.strip_prefix("Bearer ")?)).ok_or(Refusal::Link)
}

async fn present(latest: &mut Latest) -> Result<Arc<Notices>, Refusal> {
    latest.wait_for(Option::is_some).await.ok().and_then(|it| it.clone()).ok_or(Refusal::Busy)
}
