//! Plays a counterexample, a simulation, a token game, the live node or its record, all as one list of frames.

mod agents;
mod browser;
mod chart;
mod controls;
mod excerpt;
mod frames;
mod lists;
mod reasoning;
mod replay;
mod saving;
mod script;

use std::path::Path;

pub use browser::Browser;
use egui::Context;
use frames::Run;
use netwright_model::id::TransitionId;
use netwright_model::net::Marking;
use netwright_model::scenario::Scenario;
use netwright_model::site::Site;
use netwright_runtime::control::{Client, Status};
use netwright_runtime::simulator::{Simulator, StepError};

use super::canvas::Camera;
use super::checks::Checks;
use super::command::Command;
use super::live::Cards;
use super::nets::program;
use crate::analysis::{Finding, Subject};
use crate::deploy;

/// Seconds from one frame to the next while playing.
const PACE: f64 = 0.7;

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Source {
    Counterexample,
    #[default]
    Simulation,
    /// The net's transitions, fired by hand.
    Game,
    Node,
    Record,
}

impl Source {
    /// Whether it is what the node did, which the designer cannot change.
    pub fn is_fact(self) -> bool {
        matches!(self, Self::Node | Self::Record)
    }
}

/// What there is to play.
pub struct Stage<'a> {
    pub checks: &'a Checks,
    pub path: Option<&'a Path>,
    /// Present if the node runs the design on screen.
    pub status: Option<&'a Status>,
    pub node: &'a Client,
}

#[derive(Default)]
pub struct Player {
    source: Source,
    subject: Option<Subject>,
    /// `None` until the source has been read.
    run: Option<Run>,
    /// The one whose counterexample is played. Another may be read meanwhile.
    finding: Option<Finding>,
    /// The frame in view; `None` keeps up with the last.
    cursor: Option<usize>,
    simulator: Option<Simulator>,
    /// The steps of a simulation that was interrupted, to be taken again.
    interrupted: Option<Scenario>,
    replay: replay::Replay,
    script: script::Script,
    site: Option<Site>,
    is_site_current: bool,
    is_stepping: bool,
    is_playing: bool,
    /// When the next frame is due while playing, on the window's clock.
    due: f64,
    cards: Cards,
    complaint: Option<String>,
    pub camera: Camera,
    picture: agents::Picture,
    minds: reasoning::Minds,
}

impl Player {
    pub fn source(&self) -> Source {
        self.source
    }

    pub fn restart(&mut self, source: Source) {
        self.shelve_run();
        self.script.opened = None;
        self.clear(source);
    }

    fn clear(&mut self, source: Source) {
        (self.source, self.run, self.simulator, self.is_playing) = (source, None, None, false);
        self.cursor = (source == Source::Counterexample).then_some(0);
        (self.interrupted, self.script.chosen) = (None, None);
        self.replay = Default::default();
    }

    /// The site or a scenario may have changed.
    pub fn read_files_again(&mut self) {
        self.is_site_current = false;
        self.follow_scenarios_file();
    }

    /// Starts again. A simulation's steps are kept, to be taken on whatever has changed.
    fn interrupt(&mut self, source: Source) {
        let steps = self.steps_in_hand();
        self.clear(source);
        self.interrupted = steps;
    }

    /// Brings the frames up to date, and returns why the last move could not be made.
    pub fn follow(&mut self, ctx: &Context, stage: &Stage, is_in_view: bool) -> Option<String> {
        let subject = stage.checks.subject();
        if subject.map(|it| std::ptr::from_ref(it.net()))
            != self.subject.as_ref().map(|it| std::ptr::from_ref(it.net()))
        {
            (self.subject, self.is_site_current) = (subject.cloned(), false);
            let is_net = matches!(subject, Some(Subject::Net(_)));
            self.interrupt(match self.source {
                _ if is_net => Source::Game,
                Source::Counterexample => Source::Simulation,
                source => source,
            });
        }
        let subject = subject?;
        self.minds.follow(stage);
        if let (Source::Node, Subject::Design { design, program }) = (self.source, subject) {
            match stage.status {
                Some(status) => self.run.get_or_insert_default().hear(design, program, status),
                None => self.run.iter_mut().for_each(Run::go_dark),
            }
        }
        if !is_in_view {
            self.is_playing = false;
            return None;
        }
        // What the node does needs no site, and a complaint here would hide how a deployment went.
        if let (false, Some(program)) = (self.is_site_current || self.source.is_fact(), program(subject)) {
            let mut site = deploy::site_to_simulate(program, stage.path, None).unwrap_or_else(|error| {
                self.complaint = Some(format!("A made-up site is used for simulating. {error}"));
                Site::invented_for(program)
            });
            // So that the readers offer them.
            site.lists.extend(site.some_bands(program));
            if (self.simulator.is_some() || self.is_replaying()) && self.site.as_ref() != Some(&site) {
                self.interrupt(self.source);
            }
            (self.site, self.is_site_current) = (Some(site), true);
        }
        if self.run.is_none() {
            match self.source {
                Source::Counterexample => {
                    self.finding = stage.checks.reading().cloned();
                    let story = self.finding.as_ref().and_then(|finding| finding.story.clone());
                    self.run = story.map(|story| Run::of_story(subject, story));
                }
                Source::Simulation => self.start_replay(ctx),
                Source::Game => self.run = Some(Run::of_trace(subject, Vec::new())),
                Source::Node | Source::Record => {}
            }
        }
        self.follow_replay();
        self.tick(ctx);
        self.complaint.take()
    }

    /// The node's status tells of no cards or presses, so only those that the studio causes can be charted.
    pub fn chart_event(&mut self, name: &str, words: &str) {
        let role =
            self.subject.as_ref().and_then(program).and_then(|it| it.roles.iter().find(|it| it.name == name));
        if let Some((run, role)) = self.run.as_mut().zip(role) {
            run.note_input(role.instance, format!("{name} {words}"));
        }
    }

    fn tick(&mut self, ctx: &Context) {
        let now = ctx.input(|input| input.time);
        if self.is_playing && now >= self.due {
            self.due = now + PACE;
            self.perform(Command::NextStep);
            self.is_playing &= self.can(Command::NextStep);
        }
        if self.is_playing {
            ctx.request_repaint_after_secs((self.due - now) as f32);
        }
    }

    fn position(&self) -> usize {
        let last = self.run.as_ref().map_or(0, |run| run.frames.len().saturating_sub(1));
        self.cursor.map_or(last, |cursor| cursor.min(last))
    }

    fn is_at_end(&self) -> bool {
        self.run.as_ref().is_none_or(|run| self.position() + 1 >= run.frames.len())
    }

    fn seek(&mut self, position: usize) {
        self.cursor = Some(position);
        if self.is_at_end() {
            self.cursor = None;
        }
    }

    fn frame(&self) -> Option<&frames::Frame> {
        self.run.as_ref()?.frames.get(self.position())
    }

    pub fn marking(&self) -> Option<&Marking> {
        self.frame().map(|frame| &frame.marking)
    }

    /// What was fired to get to the frame in view, if the frames begin at the initial marking.
    pub fn trace(&self) -> Option<Vec<TransitionId>> {
        let frames = self.run.as_ref().filter(|_| !self.source.is_fact())?.frames.iter();
        Some(frames.take(self.position() + 1).flat_map(|frame| &frame.step.transitions).copied().collect())
    }

    pub fn can(&self, command: Command) -> bool {
        let world = self.simulator.as_ref().map(Simulator::world).filter(|it| it.engine().fault().is_none());
        match command {
            Command::PreviousStep => self.position() > 0,
            Command::SaveScenario => self.simulator.as_ref().is_some_and(|it| it.moments().nth(1).is_some()),
            Command::PlayOrPause if self.is_playing => true,
            _ => {
                !self.is_at_end()
                    || world.is_some_and(|it| it.next_event().is_some() || !it.choices().is_empty())
            }
        }
    }

    pub fn perform(&mut self, command: Command) {
        let position = self.position();
        match command {
            Command::PlayOrPause => self.is_playing = !self.is_playing,
            Command::PreviousStep => self.seek(position.saturating_sub(1)),
            _ => {
                if self.is_at_end() {
                    self.drive(|simulator| simulator.step().map(drop));
                }
                self.seek(position + 1);
            }
        }
    }

    /// Makes a move in the simulation.
    fn drive(&mut self, act: impl FnOnce(&mut Simulator) -> Result<(), StepError>) {
        let (Some(simulator), Some(subject)) = (&mut self.simulator, &self.subject) else { return };
        simulator.set_stepping(self.is_stepping);
        if let Err(error) = act(simulator) {
            (self.complaint, self.is_playing) = (Some(format!("Not done: {error}.")), false);
        }
        (self.run, self.cursor, self.script.chosen) =
            (Some(Run::of_simulation(subject, simulator)), None, None);
    }

    /// Goes on from the frame in view as a simulation, forgetting what came after it.
    fn branch(&mut self) {
        let moment = self.frame().map_or(0, |frame| frame.moment);
        if let (None, Some(Subject::Design { program, .. }), Some(site)) =
            (&self.simulator, &self.subject, &self.site)
        {
            let started = Simulator::following(program.clone(), site, &self.trace().unwrap_or_default());
            self.restart(Source::Simulation);
            self.run = Some(Run::default());
            self.simulator =
                started.map_err(|error| self.complaint = Some(format!("Not simulated: {error}."))).ok();
            return self.drive(|_| Ok(()));
        }
        let whole = self.steps_in_hand();
        self.drive(|simulator| {
            while simulator.moments().count() > moment + 1 && simulator.back() {}
            Ok(())
        });
        whole.into_iter().for_each(|whole| self.shelve_if_cut_short(whole));
    }

    /// Goes on from the frame in view as a token game. A step of a design runs on while it has no choice.
    pub fn fire(&mut self, subject: &Subject, id: TransitionId) {
        let (net, mut trace) = (subject.net(), self.trace().unwrap_or_default());
        let Ok(mut marking) = net.replay(&trace) else { return };
        let mut next = Some(id);
        while let Some(id) = next {
            if let Err(error) = marking.fire(net.transition(id)) {
                return self.complaint = Some(format!("Not fired: {error}."));
            }
            trace.push(id);
            let is_under_way = program(subject).is_some_and(|program| !marking.is_marked(program.ready));
            next = if let [only] = net.enabled(&marking).collect::<Vec<_>>()[..] { Some(only) } else { None };
            next = next.filter(|_| is_under_way);
        }
        self.restart(Source::Game);
        self.run = Some(Run::of_trace(subject, trace));
    }
}
