//! The one handle to a node, on this machine or on a gateway.

use std::{
    collections::BTreeSet,
    io,
    path::{Path, PathBuf},
    sync::Arc,
    time::Duration,
};

use netwright_model::{
    program::Digest,
    site::{Host, Ieee},
    tag::TagId,
};

use super::{
    Changes, Home, HomeError, Launcher, LogLine, Memories, NodeName, Operation, ServiceAction, Status,
    Stimulus, Unconfirmed,
    crew::Crew,
    local::{Local, Reach},
    remote::{Call, Gateway, GatewayError, Gateways},
    rollout::{Rollout, finish_last_rollout, refuse_change_of_kind},
    service::ServiceError,
    wire::{self, Kept, Request, Response},
};
use crate::{
    bundle::Bundle,
    node::{self, StoreError},
    os::NeedsUnix,
    pairing::{Heard, Listening, Roster, Step},
    record::{Record, RecordError},
};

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

    pub(crate) fn gateway(&self) -> Option<&Gateway> {
        self.gateway.as_deref()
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
    fn exchange(&self, reach: Reach, request: Request) -> Result<Option<Response>, ClientError> {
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
    fn ask(&self, request: Request) -> Result<Response, ClientError> {
        self.exchange(Reach::Running, request)?
            .ok_or_else(|| ClientError::NotRunning(self.home().name().clone()))
    }

    /// `None` if nothing was ever deployed. For a node that is not running, what it last saved.
    pub fn status(&self) -> Result<Option<Status>, ClientError> {
        self.next_status(None, Duration::ZERO)
    }

    /// Blocks until the status differs from `seen`, or for `patience`, and gives the status then.
    pub fn next_status(
        &self,
        seen: Option<&Status>,
        patience: Duration,
    ) -> Result<Option<Status>, ClientError> {
        if let Some(crew) = self.crew()? {
            let mut status = crew.next_status(seen.map_or(0, |status| status.revision), patience)?;
            if let Some(status) = &mut status {
                status.nodes.extend(self.straggler_statuses()?);
            }
            return Ok(status);
        }
        match self.read(Request::Status { seen: seen.map_or(0, |status| status.revision), patience })? {
            Some(Response::Status(status)) => {
                Ok(status.map(|status| Status { host: self.host().cloned(), ..*status }))
            }
            None => Ok(None),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// All the lines that the node keeps, oldest first.
    pub fn log(&self) -> Result<Vec<LogLine>, ClientError> {
        if let Some(crew) = self.crew()? {
            return crew.log();
        }
        match self.read(Request::Recall(Kept::Log))? {
            Some(Response::Log(lines)) => Ok(lines),
            None => Ok(Vec::new()),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// `None` if nothing was ever deployed.
    pub fn record(&self) -> Result<Option<Record>, ClientError> {
        if let Some(crew) = self.crew()? {
            return crew.record();
        }
        match self.read(Request::Recall(Kept::OpenPage))? {
            Some(Response::OpenPage(Some(open))) => Ok(Some(match &self.gateway {
                None => Record::new(Box::new(self.home().archive()), &open)?,
                Some(gateway) => Record::new(Box::new(gateway.archive(self.home().name())), &open)?,
            })),
            Some(Response::OpenPage(None)) | None => Ok(None),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// Sets how many megabytes of disk the record may take.
    pub fn cap_record(&self, megabytes: u64) -> Result<(), ClientError> {
        if let Some(crew) = self.crew()? {
            return crew.everywhere("these nodes keep their caps", |it| it.cap_record(megabytes)).map(drop);
        }
        match self.gateway() {
            None => Ok(self.home().archive().set_cap(megabytes)?),
            Some(gateway) => gateway.call(&Call::CapRecord(self.home().name().clone(), megabytes)),
        }
    }

    /// `known` is the digest of the triples and rules that an earlier answer brought.
    pub fn memories(&self, known: Option<Digest>) -> Result<Memories, ClientError> {
        if let Some(crew) = self.crew()? {
            return crew.memories(known);
        }
        match self.ask(Request::Memories(known))? {
            Response::Memories(memories) => Ok(*memories),
            _ => Err(ClientError::Misunderstood),
        }
    }

    /// The bundle that is deployed, and the last one before it that had another program, or other triples or rules.
    pub fn last_two(&self) -> Result<Option<[Bundle; 2]>, ClientError> {
        if let Some(crew) = self.crew()? {
            return crew.last_two();
        }
        match self.read(Request::Recall(Kept::LastTwo))? {
            Some(Response::LastTwo(bundles)) => Ok(bundles.map(|bundles| *bundles)),
            None => Ok(None),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    pub(super) fn present(&self) -> Result<Option<Bundle>, ClientError> {
        match self.read(Request::Recall(Kept::Present))? {
            Some(Response::Present(bundle)) => Ok(bundle.map(|bundle| *bundle)),
            None => Ok(None),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// Whether the deployed design has this device, also while its node is down.
    pub(crate) fn uses(&self, device: Ieee) -> Result<bool, ClientError> {
        match self.read(Request::Recall(Kept::Devices))? {
            Some(Response::Devices(devices)) => Ok(devices.contains(&device)),
            None => Ok(false),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// What deploying this would do to the node. One that is not running is started for this,
    /// but resumes nothing.
    pub fn preview(&self, bundle: &Bundle) -> Result<Changes, ClientError> {
        if bundle.needs_several_nodes() {
            return Ok(Rollout::plan(self, bundle)?.changes);
        }
        self.refuse_if_split()?;
        let has_calendar = || bundle.site.calendar_for(&bundle.program).is_ok_and(|it| !it.is_empty());
        self.gateway().filter(|_| has_calendar()).map(Gateway::check_clock).transpose()?;
        match self.exchange(Reach::Started, Request::Preview(Box::new(bundle.clone())))? {
            Some(Response::Preview(changes)) => Ok(changes),
            None => Ok(Changes::default()),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// Returns once the program runs, with any actuator that the old one had to leave unconfirmed.
    pub fn deploy(&self, bundle: Bundle) -> Result<Vec<Unconfirmed>, ClientError> {
        if bundle.needs_several_nodes() {
            self.crew()?.iter().for_each(finish_last_rollout);
            return Rollout::plan(self, &bundle)?.carry_out(self);
        }
        self.refuse_if_split()?;
        let (mut unconfirmed, mut leaving) = (self.stop_stragglers()?, self.present_nodes()?);
        leaving.retain(|node| !node.is_same_node(self));
        unconfirmed.extend(self.hand(Request::Deploy(Box::new(bundle)))?);
        self.note_leaving(&leaving, false)?;
        self.home().set_members(&[])?;
        Ok(unconfirmed)
    }

    fn refuse_if_split(&self) -> Result<(), ClientError> {
        let Some(mut crew) = self.on(None).crew()? else { return Ok(()) };
        // A gateway that is gone can never be stopped, only forgotten.
        let known = self.home().gateways()?;
        crew.members.retain(|(member, _)| member.host.as_ref().is_none_or(|host| known.contains(host)));
        refuse_change_of_kind(crew.next_status(0, Duration::ZERO)?, false)
    }

    /// For a request that may leave the node running.
    pub(super) fn hand(&self, request: Request) -> Result<Vec<Unconfirmed>, ClientError> {
        self.deploying(|| done(self.exchange(Reach::Started, request)?.ok_or(ClientError::Misunderstood)?))
    }

    pub(super) fn tell_if_running(&self, request: Request) -> Result<(), ClientError> {
        self.exchange(Reach::Running, request).map(drop)
    }

    /// Keeps track of where designs run. A gateway is noted first, since a deployment whose answer
    /// is lost may still have started, and revocations must then reach it.
    pub fn deploying<T>(&self, deploy: impl FnOnce() -> Result<T, ClientError>) -> Result<T, ClientError> {
        self.host().map(|host| self.home().note_gateway(host)).transpose()?;
        let outcome = deploy()?;
        self.home().set_last_host(self.host())?;
        Ok(outcome)
    }

    /// Ends the run, and returns once the node has exited; `None` if there was no run. A node that
    /// was killed is started for this, since its actuators may be in any state.
    pub fn stop(&self) -> Result<Option<Vec<Unconfirmed>>, ClientError> {
        if let Some(crew) = self.crew()? {
            let (stopped, stragglers) = (crew.stop(), self.stop_stragglers());
            let (mut stopped, stragglers) = (stopped?, stragglers?);
            stopped.iter_mut().for_each(|all| all.extend_from_slice(&stragglers));
            return Ok(stopped);
        }
        self.exchange(Reach::Started, Request::Stop)?.map(done).transpose()
    }

    /// Acts on the emulated device in a role.
    pub fn stimulate(&self, role: &str, stimulus: Stimulus) -> Result<(), ClientError> {
        if let Some(crew) = self.crew()? {
            return crew.stimulate(role, stimulus);
        }
        done(self.ask(Request::Stimulate { role: role.to_owned(), stimulus })?).map(drop)
    }

    /// Sends an operator's input, or answers a question, and gives the line that the node logged.
    pub fn operate(&self, operation: Operation) -> Result<String, ClientError> {
        if let Some(crew) = self.crew()? {
            return crew.operate(operation);
        }
        // The node refuses an input that comes late, and judges that by its own clock.
        let unix_millis =
            self.gateway().map_or_else(|| Ok(node::unix_millis()), |it| it.call(&Call::Clock))?;
        match self.ask(Request::Operate { operation, unix_millis })? {
            Response::Noted(line) => Ok(line),
            _ => Err(ClientError::Misunderstood),
        }
    }

    /// `None` unless the node runs, and has a coordinator on the port.
    pub(crate) fn pair(&self, port: &Path, step: Step) -> Result<Option<Roster>, ClientError> {
        match self.exchange(Reach::Running, Request::Pair(port.to_owned(), step))? {
            Some(Response::Roster(roster)) => Ok(roster.map(|roster| *roster)),
            None => Ok(None),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// `None` unless the node runs, and has a reader on the port.
    pub(crate) fn listen(&self, port: &Path, step: Listening) -> Result<Option<Heard>, ClientError> {
        match self.exchange(Reach::Running, Request::Listen(port.to_owned(), step))? {
            Some(Response::Heard(heard)) => Ok(heard),
            None => Ok(None),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// The node refuses these tags until they are reinstated, whether or not it runs now.
    pub fn revoke(&self, ids: &BTreeSet<TagId>) -> Result<wire::Revocation, ClientError> {
        match self.read(Request::Revoke(ids.clone()))? {
            Some(Response::Revoked(revocation)) => Ok(revocation),
            None => Ok(wire::Revocation::default()),
            Some(_) => Err(ClientError::Misunderstood),
        }
    }

    /// Lets the next deployment bring these tags back. Says whether the node had any of them revoked.
    pub fn reinstate(&self, ids: &BTreeSet<TagId>) -> Result<bool, ClientError> {
        match self.read(Request::Reinstate(ids.clone()))? {
            Some(Response::Reinstated(had_any)) => Ok(had_any),
            None => Ok(false),
            Some(_) => Err(ClientError::Misunderstood),
        }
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

fn done(response: Response) -> Result<Vec<Unconfirmed>, ClientError> {
    match response {
        Response::Done(unconfirmed) => Ok(unconfirmed),
        _ => Err(ClientError::Misunderstood),
    }
}
