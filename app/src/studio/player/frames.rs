//! A run of any kind as frames: a step, the marking after it, and what to chart of it.

use netwright_model::design::Design;
use netwright_model::id::{InstanceId, TransitionId, with_ids};
use netwright_model::net::Marking;
use netwright_model::program::{NoteKind, Program, Start};
use netwright_runtime::control::{AgentStatus, Status};
use netwright_runtime::simulator::{Happening, Simulator};
use netwright_verifier::Counterexample;

use crate::analysis::{Story, StoryStep, Subject};
use crate::studio::live::clock;

/// Of a live node, older frames are forgotten.
const MOST_HEARD: usize = 2000;

#[derive(Default)]
pub struct Run {
    pub frames: Vec<Frame>,
    pub repeats_from: Option<usize>,
    /// The number of the node's last log line that is in a frame.
    heard: Option<u64>,
    /// The same for its messages.
    charted: Option<u64>,
}

pub struct Frame {
    pub step: StoryStep,
    /// After the step.
    pub marking: Marking,
    /// Empty where there is no clock.
    pub time: String,
    /// The same on the simulator's clock, or since 1970 on the live node.
    pub millis: u64,
    pub events: Vec<(InstanceId, Event, String)>,
    /// The simulator's move, or the record's entry, that the step is part of.
    pub moment: usize,
    /// What the node said of its agents.
    pub reported: Vec<AgentStatus>,
}

/// Something on an instance's line in the sequence chart.
#[derive(Clone, Copy, PartialEq)]
pub enum Event {
    Input,
    Send(InstanceId),
    Enter,
    Remark,
    Trouble,
}

fn now() -> u64 {
    jiff::Timestamp::now().as_millisecond().cast_unsigned()
}

pub fn elapsed(millis: u64) -> String {
    format!("{:#}", jiff::SignedDuration::from_millis(millis.cast_signed()))
}

pub fn plain_step(title: &str) -> StoryStep {
    let (details, caveats, transitions) = Default::default();
    StoryStep { title: title.to_owned(), details, caveats, element: None, instance: None, transitions }
}

impl Frame {
    /// A design that runs always has a token somewhere.
    pub fn is_dark(&self) -> bool {
        self.marking.0.iter().all(|&tokens| tokens == 0)
    }

    pub fn new(step: StoryStep, marking: Marking) -> Self {
        let (time, events, reported) = Default::default();
        Self { step, marking, time, millis: 0, events, moment: 0, reported }
    }

    pub fn chart_notes(&mut self, design: &Design, program: &Program) {
        let firings = self.step.transitions.iter().map(|&id| program.firing(id));
        let is_input = firings.clone().any(|firing| matches!(firing.start, Start::Input(_)));
        self.events.extend(
            self.step.instance.filter(|_| is_input).map(|it| (it, Event::Input, self.step.title.clone())),
        );
        for note in firings.flat_map(|firing| &firing.notes).map(|id| &program.notes[id.index()]) {
            let (event, words) = match note.kind {
                NoteKind::Send { message, to } => {
                    (Event::Send(to), design.messages[message.index()].name.clone())
                }
                NoteKind::Discard | NoteKind::Dropped | NoteKind::Fault if !note.text.is_empty() => {
                    (Event::Trouble, note.text.clone())
                }
                _ => continue,
            };
            self.events.extend(note.instance.or(self.step.instance).map(|instance| (instance, event, words)));
        }
    }

    pub fn chart_entries(&mut self, program: &Program, before: Option<&Marking>) {
        for (id, instance) in with_ids(&program.agents) {
            let is_new =
                |place| self.marking.is_marked(place) && !before.is_some_and(|it| it.is_marked(place));
            let entered: Vec<_> =
                instance.states.iter().filter(|it| is_new(it.place)).map(|it| it.name.as_str()).collect();
            self.events.extend((!entered.is_empty()).then(|| (id, Event::Enter, entered.join(", "))));
        }
    }
}

impl Run {
    pub fn of_story(subject: &Subject, story: Story) -> Self {
        let mut run = Self { repeats_from: story.repeats_from, ..Self::default() };
        let mut marking = subject.net().initial_marking();
        // A design's first step is its start.
        if matches!(subject, Subject::Net(_)) || story.steps.is_empty() {
            run.frames.push(Frame::new(plain_step("The initial marking"), marking.clone()));
            run.repeats_from = run.repeats_from.map(|from| from + 1);
        }
        for step in story.steps {
            step.advance(&mut marking, subject.net());
            let mut frame = Frame::new(step, marking.clone());
            if let Subject::Design { design, program } = subject {
                frame.chart_notes(design, program);
                frame.chart_entries(program, run.frames.last().map(|last| &last.marking));
            }
            run.frames.push(frame);
        }
        run
    }

    pub fn of_trace(subject: &Subject, trace: Vec<TransitionId>) -> Self {
        let found = Counterexample { trace, ..Counterexample::default() };
        let story = match subject {
            Subject::Design { program, .. } => Story::of_program(program, &found),
            Subject::Net(net) => Story::of_net(net, &found),
        };
        let mut run = Self::of_story(subject, story);
        if let [only] = &mut run.frames[..]
            && let Ok(marking) = subject.net().replay(&found.trace)
        {
            // Even bookkeeping that tells nothing has been fired.
            (only.marking, only.step.transitions) = (marking, found.trace);
        }
        run
    }

    pub fn of_simulation(subject: &Subject, simulator: &Simulator) -> Self {
        // Each with the length of the trace once it has happened.
        let (mut trace, mut fired, mut logged) = (Vec::new(), Vec::new(), Vec::new());
        for (moment, (_, happenings)) in simulator.moments().enumerate() {
            for happening in happenings {
                match happening {
                    Happening::Fired { at, transitions } => {
                        trace.extend(transitions);
                        fired.push((trace.len(), moment, *at));
                    }
                    Happening::Logged { instance, text, .. } => logged.push((trace.len(), *instance, text)),
                }
            }
        }
        let (mut run, mut length, mut logged) =
            (Self::of_trace(subject, trace), 0, logged.into_iter().peekable());
        for frame in &mut run.frames {
            // Bookkeeping that ends one move is told with the first step of the next.
            length += frame.step.transitions.len();
            if let Some(&(_, moment, at)) = fired.get(fired.partition_point(|&(end, ..)| end < length)) {
                (frame.moment, frame.time, frame.millis) = (moment, elapsed(at), at);
            }
            // The data is real here, and so are the durations.
            frame.step.caveats.clear();
            while let Some((_, instance, text)) = logged.next_if(|&(after, ..)| after <= length) {
                frame.events.push((instance, Event::Remark, format!("“{text}”")));
            }
        }
        run
    }

    /// Adds a frame for something that is being done to the node, before it has answered.
    pub fn note_input(&mut self, instance: InstanceId, words: String) {
        let Some(last) = self.frames.last() else { return };
        let step = StoryStep { instance: Some(instance), ..plain_step(&words) };
        let (events, reported) = (vec![(instance, Event::Input, words)], last.reported.clone());
        let frame = Frame::new(step, last.marking.clone());
        self.frames.push(Frame { time: clock(now()), millis: now(), events, reported, ..frame });
    }

    /// Adds a frame in which nothing is lit, once the node no longer runs the design.
    pub fn go_dark(&mut self) {
        if let Some(Frame { marking, .. }) = self.frames.last().filter(|it| !it.is_dark()) {
            let empty = Marking(marking.0.iter().map(|_| 0).collect());
            let frame = Frame::new(plain_step("The node is no longer running this design"), empty);
            self.frames.push(Frame { time: clock(now()), millis: now(), ..frame });
        }
    }

    /// Adds a frame if the node has moved on, has logged something or has passed a message.
    pub fn hear(&mut self, design: &Design, program: &Program, status: &Status) {
        let news: Vec<_> =
            status.log.iter().filter(|line| self.heard.is_some_and(|heard| line.number > heard)).collect();
        let newest = status.messages.last().map_or(0, |sent| sent.number);
        // The numbers start again after a deployment or a restart.
        let charted = self.charted.replace(newest).map_or(newest, |it| if it > newest { 0 } else { it });
        let last = self.frames.last();
        if news.is_empty()
            && charted == newest
            && last.is_some_and(|it| it.marking == status.marking && it.reported == status.agents)
        {
            return;
        }
        let mut told = news.iter().map(|line| format!("{}: {}", line.source, line.text));
        let title = told.next().unwrap_or_else(|| {
            if last.is_some() { "The agents move on" } else { "The node is found running" }.to_owned()
        });
        let mut frame =
            Frame::new(StoryStep { details: told.collect(), ..plain_step(&title) }, status.marking.clone());
        for line in &news {
            let role = program.roles.iter().find(|role| role.name == line.source);
            let agent = program.agents.iter().position(|agent| agent.name == line.source);
            frame.events.extend(
                role.map(|role| (role.instance, Event::Input, format!("{} {}", role.name, line.text))),
            );
            frame.events.extend(agent.map(|agent| (agent.into(), Event::Remark, format!("“{}”", line.text))));
        }
        let sends = status.messages.iter().filter(|sent| sent.number > charted).filter_map(|sent| {
            Some((sent.from, Event::Send(sent.to), design.messages.get(sent.message.index())?.name.clone()))
        });
        let after_input = usize::from(matches!(frame.events.first(), Some((_, Event::Input, _))));
        frame.events.splice(after_input..after_input, sends);
        frame.chart_entries(program, last.map(|it| &it.marking));
        frame.step.instance = frame.events.last().filter(|_| last.is_some()).map(|(instance, ..)| *instance);
        frame.millis = news.first().map_or_else(now, |line| line.unix_millis);
        (frame.time, frame.reported) = (clock(frame.millis), status.agents.clone());
        self.heard = Some(status.log.last().map_or(0, |line| line.number));
        self.frames.drain(..self.frames.len().saturating_sub(MOST_HEARD));
        self.frames.push(frame);
    }
}
