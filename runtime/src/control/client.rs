//! The one handle to a node, on this machine or on a gateway.

use std::{
    io,
    path::{Path, PathBuf},
    sync::Arc,
};

use netwright_model::{site::Host, words::bullets};

use super::{
    Home, HomeError, Launcher, NodeName, ServiceAction, Unconfirmed,
    crew::Crew,
    local::{Local, Reach},
    remote::{Call, Gateway, GatewayError, Gateways},
    service::ServiceError,
    wire::{Request, Response},
};
use crate::{node::StoreError, os::NeedsUnix, record::RecordError};

#[derive(Debug, thiserror::Error)]
pub enum ClientError {
    #[error(transparent)]
    Home(#[from] HomeError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error(transparent)]
    Record(#[from] RecordError),
    #[error(transparent)]
    Service(#[from] ServiceError),
    #[error(transparent)]
    Gateway(#[from] GatewayError),
    #[error(transparent)]
    NeedsUnix(#[from] NeedsUnix),
    #[error("the node `{0}` is not running")]
    NotRunning(NodeName),
    /// With the node's title.
    #[error("nothing has been deployed to the node {0}")]
    NothingDeployed(String),
    #[error("the node could not start: {0}")]
    Start(String),
    #[error("the node did not answer: {0}")]
    Lost(#[from] io::Error),
    #[error("the node's answer makes no sense here: it may be of another version of Netwright")]
    Misunderstood,
    #[error("{0}")]
    Refused(String),
}

impl ClientError {
    /// With the actuators that other nodes left unconfirmed meanwhile, or with their failure.
    pub(super) fn beside(self, others: &Result<Vec<Unconfirmed>, Self>) -> Self {
        Self::Refused(match others {
            Ok(unconfirmed) => format!("{self}{}", bullets(unconfirmed)),
            Err(error) => format!("{self}\n{error}"),
        })
    }

    /// Whether trying again unasked could get the user locked out of a gateway.
    pub fn is_denial(&self) -> bool {
        matches!(self, Self::Gateway(error) if error.is_refusal())
    }
}

/// Every call blocks, and none waits for another, so clones can be used on other threads.
///
/// Clones, and the clients that [`Client::of`] and [`Client::on`] give, share one `ssh` for each
/// gateway. The first call starts it, and so does the first after it was lost.
#[derive(Clone, Debug)]
pub struct Client {
    local: Local,
    gateway: Option<Arc<Gateway>>,
    gateways: Gateways,
    /// Whether its name stands for one node, even if a split site was deployed under it.
    is_alone: bool,
}

impl Client {
    /// For a node on this machine.
    pub fn new(home: Home) -> Self {
        Self {
            local: Local { home, netwright: None },
            gateway: None,
            gateways: Gateways::default(),
            is_alone: false,
        }
    }

    /// For the user's node of this name on a gateway, or with no host, on this machine.
    pub fn open(name: NodeName, host: Option<&Host>) -> Result<Self, HomeError> {
        Ok(Self::new(Home::of(name)?).on(host))
    }

    /// For another node.
    pub fn of(&self, name: NodeName, host: Option<&Host>) -> Result<Self, HomeError> {
        let local = Local { home: Home::under(self.home().root(), name)?, ..self.local.clone() };
        Ok(Self { local, ..self.on(host) })
    }

    /// For the node of the same name somewhere else.
    pub fn on(&self, host: Option<&Host>) -> Self {
        Self { gateway: host.map(|host| self.gateways.get(host)), ..self.clone() }
    }

    /// For the node of the same name that was last deployed to from here.
    pub fn as_last_deployed(&self) -> Result<Self, HomeError> {
        Ok(self.on(self.home().last_host()?.as_ref()))
    }

    /// Names the `netwright` program, if that is not the running one.
    pub fn launching(self, netwright: &Path) -> Self {
        Self { local: Local { netwright: Some(netwright.to_owned()), ..self.local.clone() }, ..self }
    }

    /// Names a program to run in place of `ssh`.
    pub fn connecting_with(self, ssh: PathBuf) -> Self {
        Self { gateways: Gateways::through(ssh), ..self.clone() }.on(self.host())
    }

    /// On this machine, wherever the node is.
    pub fn home(&self) -> &Home {
        &self.local.home
    }

    pub fn host(&self) -> Option<&Host> {
        self.gateway.as_ref().map(|gateway| &gateway.host)
    }

    pub(crate) fn gateway(&self) -> Option<&Arc<Gateway>> {
        self.gateway.as_ref()
    }

    /// See [`Gateway::outage`].
    pub(super) fn outage(&self) -> Option<GatewayError> {
        self.gateway.as_ref()?.outage()
    }

    pub(super) fn local(&self) -> &Local {
        &self.local
    }

    /// The node's name in quotes, with its gateway.
    pub fn title(&self) -> String {
        super::status::title(self.home().name(), self.host())
    }

    /// For one node of a split site. The same site can run under several names, as any design can.
    pub fn member(&self, name: &str, host: Option<&Host>) -> Result<Self, HomeError> {
        let group = self.home().name();
        let is_plain = *group == NodeName::default() && group.to_string() != name;
        let name = if is_plain { name.to_owned() } else { format!("{group}-{name}") };
        Ok(self.of(name.parse()?, host)?.alone())
    }

    pub(super) fn alone(self) -> Self {
        Self { is_alone: true, ..self }
    }

    pub(super) fn is_alone(&self) -> bool {
        self.is_alone
    }

    pub(super) fn crew(&self) -> Result<Option<Crew>, ClientError> {
        let members =
            if self.is_alone || self.gateway.is_some() { Vec::new() } else { self.home().members()? };
        (!members.is_empty()).then(|| Crew::of(self, members)).transpose()
    }

    /// Of the split site that was last deployed under this name, the node that has the role.
    pub fn member_with(&self, role: &str) -> Result<Option<Self>, ClientError> {
        Ok(self.crew()?.and_then(|crew| crew.holder(role).cloned()))
    }

    /// Every request takes this way. `None` if there is nobody to ask.
    pub(super) fn exchange(&self, reach: Reach, request: Request) -> Result<Option<Response>, ClientError> {
        match self.gateway() {
            None => self.local.exchange(reach, &request),
            Some(gateway) => gateway.call(&Call::Node(self.home().name().clone(), reach, request)),
        }
    }

    /// Asks the node, or its store if no node runs. `None` if there never was one.
    pub(super) fn read(&self, request: Request) -> Result<Option<Response>, ClientError> {
        self.exchange(Reach::Kept, request)
    }

    /// Asks a node that must be running.
    pub(super) fn ask(&self, request: Request) -> Result<Response, ClientError> {
        self.exchange(Reach::Running, request)?
            .ok_or_else(|| ClientError::NotRunning(self.home().name().clone()))
    }

    /// A client for each of the user's nodes on the same machine as this one, which comes first.
    pub fn with_siblings(&self) -> Result<Vec<Self>, ClientError> {
        let names = match self.gateway() {
            None => self.home().siblings()?,
            Some(gateway) => gateway.call(&Call::Siblings(self.home().name().clone()))?,
        };
        let others = names.into_iter().map(|name| self.of(name, self.host()));
        Ok(std::iter::once(Ok(self.clone())).chain(others).collect::<Result<_, _>>()?)
    }

    /// Gives what to tell the user.
    pub fn service(&self, action: ServiceAction) -> Result<String, ClientError> {
        if let Some(crew) = self.crew()? {
            return Ok(crew.everywhere("it failed on these nodes", |it| it.service(action))?.join("\n"));
        }
        match self.gateway() {
            None => action.perform(&self.local, &self.launcher()?),
            Some(gateway) => gateway.call(&Call::Service(self.home().name().clone(), action)),
        }
    }

    /// What runs a node on this machine.
    pub fn launcher(&self) -> io::Result<Launcher> {
        self.local.launcher()
    }

    /// Puts a node's program on a gateway: the one that is given, or else this machine's. Gives the
    /// nodes there that ran another, and have resumed their runs with this one.
    pub fn install(&self, host: &Host, program: Option<&Path>) -> Result<Vec<NodeName>, ClientError> {
        self.gateways.get(host).install(program, &self.launcher()?)
    }
}

pub(super) fn done(response: Response) -> Result<Vec<Unconfirmed>, ClientError> {
    match response {
        Response::Done(unconfirmed) => Ok(unconfirmed),
        _ => Err(ClientError::Misunderstood),
    }
}
