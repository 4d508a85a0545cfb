//! The node: watching it, deploying to it, and acting on its emulated hardware.

mod deployment;
mod levers;
mod obstacle;
mod panel;

use std::sync::Arc;
use std::time::Duration;

use egui::{Context, Ui};
use netwright_model::design::Element;
use netwright_model::id::DeviceId;
use netwright_model::program::{Digest, Program};
use netwright_model::site::Host;
use netwright_runtime::control::{Client, ClientError, Condition, NodeStatus, Status, Stimulus};

use super::Studio;
use super::background::{Background, Reporter};
use super::hardware::Loaded;
use super::player::Source;
use super::widgets::{Sign, hint};
pub use deployment::Target;
use deployment::Task;
pub use levers::{Cards, picked, reading};
use panel::{Act, RunPanel};
pub use panel::{clock, device_state, tasks};

/// How long the watcher waits for a change before it looks whether it is still wanted.
const PATIENCE: Duration = Duration::from_secs(2);

/// The longest pause between attempts to reach a gateway.
const LONGEST_PAUSE: Duration = Duration::from_secs(10);

type Sighting = Result<Option<Status>, String>;

pub struct Live {
    client: Client,
    watcher: Option<Background<Sighting>>,
    task: Option<Task>,
    /// The last thing that was done to the node or a device, which it may refuse.
    stimulus: Option<Background<Result<(), ClientError>>>,
    panel: RunPanel,
    /// The site on disk, if that can be read.
    site: Option<Arc<Loaded>>,
}

impl Live {
    pub fn new(client: Client) -> Self {
        Self { client, watcher: None, task: None, stimulus: None, panel: RunPanel::default(), site: None }
    }

    pub fn client(&self) -> &Client {
        &self.client
    }

    /// The site's gateway.
    fn host(&self) -> Option<Host> {
        self.site.as_ref()?.site.host.clone()
    }

    /// Whether the node in view is this computer's, which tells nothing of what the site's gateway runs.
    fn is_away_from_gateway(&self) -> bool {
        self.client.host().is_none() && self.host().is_some()
    }

    /// Turns to the node on a gateway, or to this machine's. One that did not answer is tried again.
    fn watch_on(&mut self, host: Option<&Host>) {
        if host != self.client.host() || self.sighting().is_some_and(Result::is_err) {
            (self.client, self.watcher) = (self.client.on(host), None);
        }
    }

    /// A node that does not run is looked for only now and then, so one that has just started would be seen late.
    fn look_again(&mut self, ctx: &Context) {
        if let Some(Ok(seen)) = self.sighting()
            && seen.as_ref().is_none_or(|status| status.pid.is_none())
        {
            self.watcher =
                self.watcher.take().map(|earlier| watcher(ctx, self.client.clone()).after(earlier));
        }
    }

    /// A site with a gateway has two nodes to watch, since emulators run on this machine.
    fn places(&mut self, ui: &mut Ui) {
        let Some(host) = self.host() else { return };
        ui.add_enabled_ui(!self.is_busy(), |ui| {
            ui.horizontal_wrapped(|ui| {
                for (place, words) in [(Some(&host), host.as_str()), (None, "This computer")] {
                    if ui.selectable_label(self.client.host() == place, words).clicked() {
                        self.watch_on(place);
                    }
                }
            })
        });
    }

    fn sighting(&self) -> Option<&Sighting> {
        self.watcher.as_ref()?.latest()
    }

    fn is_connecting(&self) -> bool {
        self.client.host().is_some() && self.sighting().is_none()
    }

    fn status(&self) -> Option<&Status> {
        self.sighting()?.as_ref().ok()?.as_ref()
    }

    /// Those of a split site.
    fn nodes(&self) -> impl Iterator<Item = &NodeStatus> {
        self.status().into_iter().flat_map(|status| &status.nodes)
    }

    /// The node's status, if it is running the program with this digest.
    pub fn running(&self, digest: Option<&Digest>) -> Option<&Status> {
        self.status().filter(|status| status.pid.is_some() && Some(&status.digest) == digest)
    }

    fn has_other_site(&self, status: &Status) -> bool {
        self.site.as_ref().is_none_or(|site| site.digest != status.site_digest)
    }

    fn drives_real_devices(&self) -> bool {
        self.status().is_some_and(|status| status.pid.is_some() && status.roles.iter().any(|it| !it.emulated))
    }

    /// Whether there is anything to stop.
    pub fn has_run(&self) -> bool {
        self.status().is_some_and(|status| status.condition != Condition::Stopped)
    }

    /// What the node is doing, unless its run has ended.
    pub fn condition(&self) -> Option<(Sign, String)> {
        self.status().filter(|_| self.has_run()).map(panel::condition)
    }

    /// Whether anything was ever deployed.
    pub fn has_record(&self) -> bool {
        self.status().is_some()
    }

    pub fn summary(&self, digests: Option<&[Digest; 2]>) -> (Sign, &'static str) {
        let [digest, knowledge] = [0, 1].map(|at| digests.map(|it| &it[at]));
        match (self.status().map(|status| &status.condition), self.running(digest)) {
            _ if matches!(self.task, Some(Task::Working(_))) => (Sign::Pending, "Asking the node…"),
            (None, _) if self.sighting().is_some_and(Result::is_err) => {
                let is_remote = self.client.host().is_some();
                (
                    Sign::Doubtful,
                    if is_remote { "No connection to the gateway" } else { "The node does not answer" },
                )
            }
            (None, _) if self.is_connecting() => (Sign::Pending, "Connecting…"),
            (None | Some(Condition::Stopped), _) if self.is_away_from_gateway() => {
                (Sign::Pending, "Nothing runs here")
            }
            (None | Some(Condition::Stopped), _) => (Sign::Pending, "Not deployed"),
            (Some(Condition::Faulted { .. }), _) => (Sign::Bad, "The node has halted"),
            (Some(Condition::NotRunning | Condition::Running), _) if self.nodes().any(|it| !it.is_well()) => {
                (Sign::Doubtful, "A node has trouble")
            }
            (Some(Condition::NotRunning), _) => (Sign::Doubtful, "The node is down"),
            (Some(Condition::Stopping), _) => (Sign::Pending, "Stopping…"),
            (Some(Condition::Running), Some(status)) if Some(&status.knowledge_digest) != knowledge => {
                (Sign::Doubtful, "Triples or rules changed")
            }
            (Some(Condition::Running), Some(status)) if self.has_other_site(status) => {
                (Sign::Doubtful, "Site changed")
            }
            (Some(Condition::Running), Some(_)) if self.is_away_from_gateway() => {
                (Sign::Doubtful, "Only emulated here")
            }
            (Some(Condition::Running), Some(_)) => (Sign::Running, "Deployed"),
            (Some(Condition::Running), None) => (Sign::Doubtful, "The node runs another design"),
        }
    }

    /// Each device's state, for a node that is running this program.
    pub fn device_captions(&self, program: &Program) -> Vec<(Element, String)> {
        let states = self.status().into_iter().flat_map(|status| &status.roles).map(panel::device_state);
        let device = |(index, role): (usize, &netwright_model::program::Role)| {
            let earlier =
                program.roles[..index].iter().filter(|other| other.instance == role.instance).count();
            Element::Device(program.agents[role.instance.index()].agent, DeviceId::from(earlier))
        };
        program.roles.iter().enumerate().map(device).zip(states).collect()
    }

    /// Returns a role of the design on screen, and the words for an event that the designer has caused there.
    pub fn panel(&mut self, ui: &mut Ui, digests: Option<&[Digest; 2]>) -> Option<(String, String)> {
        let [digest, knowledge] = [0, 1].map(|at| digests.map(|it| &it[at]));
        let (is_on_screen, mut shown) = (self.running(digest).is_some(), None);
        self.places(ui);
        // A gateway that has refused the user is not tried again unasked.
        if self.nodes().any(|it| it.host.is_some() && it.condition.is_none())
            && ui.button("Try the gateways again").clicked()
        {
            self.watcher = None;
        }
        match self.watcher.as_ref().and_then(Background::latest) {
            None if self.is_connecting() => drop(Sign::Pending.line(ui, "Connecting through ssh…")),
            None | Some(Ok(None)) => {
                drop(hint(ui, "Nothing is running. Press Deploy, or F5 for emulated hardware."))
            }
            Some(Err(error)) => {
                Sign::Bad.line(ui, error);
                if !self.watcher.as_ref().is_some_and(Background::has_ended) {
                    hint(ui, "Trying again. A node does not need this window to run.");
                } else if ui.button("Try again").clicked() {
                    self.watcher = None;
                }
            }
            Some(Ok(Some(status))) => {
                if is_on_screen && Some(&status.knowledge_digest) != knowledge {
                    Sign::Doubtful
                        .line(ui, "The node has other triples or rules. Deploy again: no agent restarts.");
                }
                if is_on_screen && self.has_other_site(status) {
                    Sign::Doubtful.line(
                        ui,
                        "The site file is not the one that the node has. Deploy again for it to take effect.",
                    );
                }
                // A node that drives real devices keeps their cards to itself.
                let own = self.site.as_ref().filter(|_| is_on_screen && !status.emulated);
                let lists = own.map_or(&status.lists, |own| &own.site.lists);
                if let Some(act) = self.panel.show(ui, status, lists, is_on_screen) {
                    shown = match &act {
                        Act::Stimulate(role, Stimulus::Show { tag }) => {
                            Some((role.clone(), format!("is shown {tag}")))
                        }
                        Act::Stimulate(role, Stimulus::Press { event }) => {
                            Some((role.clone(), format!("sends {}", event.word())))
                        }
                        _ => None,
                    };
                    let client = self.client.clone();
                    self.stimulus = Some(Background::compute(ui.ctx(), move || match act {
                        Act::Stimulate(role, stimulus) => client.stimulate(&role, stimulus),
                        Act::Operate(operation) => client.operate(operation).map(drop),
                    }));
                }
            }
        }
        shown.filter(|_| is_on_screen)
    }
}

impl Studio {
    /// Takes in what the node has said. Play begins with one that was running before the window opened.
    pub(super) fn follow_node(&mut self, ctx: &Context) {
        let (live, store) = (&mut self.live, &self.hardware.store);
        if store.is_settled() {
            let before = live.host();
            live.site = store.loaded().cloned();
            if live.host() != before {
                live.watch_on(live.host().as_ref());
            }
        }
        self.record.read_from(&live.client);
        let is_first = live.sighting().is_none();
        live.watcher.get_or_insert_with(|| watcher(ctx, live.client.clone())).poll();
        if let Some(Err(error)) = live.stimulus.as_mut().and_then(Background::poll) {
            self.notice = Some((Sign::Bad, error.to_string()));
            live.stimulus = None;
        }
        // What a gateway last said, or what another node said, must not stay lit as if it were live.
        let is_lost = live.client.host().is_some() && live.sighting().is_some_and(Result::is_err);
        let is_stale = (is_first || is_lost) && self.player.source() == Source::Node;
        if is_stale || is_first && live.has_run() {
            self.player.restart(Source::Node);
        }
    }
}

fn watcher(ctx: &Context, client: Client) -> Background<Sighting> {
    Background::start(ctx, move |reporter| watch(&client, reporter))
}

/// Reports each change, and nothing else, so that an idle node leaves the window idle.
fn watch(client: &Client, reporter: &Reporter<Sighting>) {
    let (mut last, mut pause): (Option<Sighting>, _) = (None, PATIENCE);
    while !reporter.is_cancelled() {
        let status = match &last {
            None => client.status(),
            Some(Ok(seen)) => client.next_status(seen.as_ref(), PATIENCE),
            Some(Err(_)) => {
                std::thread::sleep(pause);
                client.status()
            }
        };
        pause = if status.is_ok() { PATIENCE / 4 } else { LONGEST_PAUSE.min(pause * 2) };
        let is_refused = status.as_ref().is_err_and(ClientError::is_denial);
        let ageless = |status| Status { uptime_seconds: 0, ..status };
        let sighting = status.map(|status| status.map(ageless)).map_err(|error| error.to_string());
        if last.as_ref() != Some(&sighting) {
            reporter.report(sighting.clone());
            last = Some(sighting);
        }
        if is_refused {
            return;
        }
    }
}
