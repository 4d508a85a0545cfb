//! The node's side of the page: opening it, giving it what there is to see, and taking its answers.

use std::{
    sync::{Arc, mpsc::Sender},
    time::{Duration, Instant},
};

use netwright_model::{addressee::Addressee, site::PageSettings};

use super::{
    Input, Node, StoreError,
    journal::NODE,
    links,
    run::{Run, State},
};
use crate::{
    control::{Level, LinkRequest, Operation, wire::Response},
    page::{Notices, Page, PageError, Posed, Refusal, Reply, Setup},
};

const RETRY_EVERY: Duration = Duration::from_secs(5);
/// The source of the log's lines on what persons do.
const PAGE: &str = "page";

pub struct People {
    page: Option<Page>,
    /// Why the page is not open, and when to try again.
    trouble: Option<(String, Instant)>,
    /// The node's revision when the page was last told.
    shown: Option<u64>,
    /// The number of the last question, alert or list for which a person was looked for.
    noticed: u64,
}

impl People {
    pub fn new(run: Option<&Run>) -> Self {
        let noticed = run.map_or(0, |run| run.snapshot().issued);
        Self { page: None, trouble: None, shown: None, noticed }
    }

    /// In place of the page that is open, which stays if the new one's files are no good.
    pub fn open(&mut self, settings: Option<&PageSettings>, inputs: &Sender<Input>) -> Result<(), PageError> {
        let setup = settings.map(Setup::read).transpose()?;
        self.close();
        let inputs = inputs.clone();
        let forward = move |reply| drop(inputs.send(Input::Reply(reply)));
        self.page = setup.map(|setup| setup.open(forward)).transpose()?;
        Ok(())
    }

    /// Whether [`Self::open`] would work. A page that is open closes for a moment.
    pub fn rehearse(
        &mut self,
        settings: Option<&PageSettings>,
        inputs: &Sender<Input>,
    ) -> Result<(), PageError> {
        self.open(settings, inputs).map(|()| self.close())
    }

    /// The deployed site's page opens again by itself.
    pub fn close(&mut self) {
        (self.page, self.trouble, self.shown) = (None, None, None);
    }

    pub fn has_page(&self) -> bool {
        self.page.is_some()
    }

    pub fn trouble(&self) -> Option<String> {
        self.trouble.as_ref().map(|(reason, _)| reason.clone())
    }

    pub fn deadline(&self) -> Option<Instant> {
        self.trouble.as_ref().map(|(_, retry)| *retry)
    }
}

impl Node {
    /// Keeps the page open while there is a run. The doors work on even if it cannot be.
    pub(super) fn keep_page(&mut self, now: Instant) {
        let run = self.run.as_ref().filter(|run| !run.stopped && (run.is_live() || run.fault.is_some()));
        let Some(settings) = run.and_then(|run| run.bundle.page()) else {
            return self.people.close();
        };
        if self.people.page.is_none() && self.people.deadline().is_none_or(|retry| retry <= now) {
            let before = self.people.trouble();
            match self.people.open(Some(settings), &self.inputs).map_err(|error| error.to_string()) {
                Ok(()) if before.is_some() => self.journal.note(Level::Info, NODE, "the page is open again"),
                Ok(()) => {}
                Err(reason) => {
                    if before.as_ref() != Some(&reason) {
                        self.journal.note(Level::Alert, NODE, &reason);
                    }
                    self.people.trouble = Some((reason, now + RETRY_EVERY));
                }
            }
        }
        self.report_unreached();
    }

    /// Tells the operator of each new question, alert or list that nobody will see on the page.
    fn report_unreached(&mut self) {
        let Some(Run { state: State::Live(engine), bundle, .. }) = &self.run else { return };
        let noticed = std::mem::replace(&mut self.people.noticed, engine.issued());
        if noticed == engine.issued() {
            return;
        }
        let mut check = |to: &Addressee, what: &str| {
            let mut persons = bundle.site.persons.iter().filter(|person| person.gets(to)).peekable();
            if persons.peek().is_none() {
                // The engine has reported a missing selector.
                if !to.is_missing() {
                    self.journal.note(
                        Level::Alert,
                        PAGE,
                        format!("no person is {to}, so nobody sees {what}"),
                    );
                }
            } else if !persons.any(|person| self.store.links().contains_key(&person.name)) {
                self.journal.note(Level::Warning, PAGE, format!("{to} has no link, so nobody sees {what}"));
            }
        };
        for asked in engine.questions().filter(|asked| asked.number > noticed) {
            let what = format!("the question: {}", asked.text);
            asked.addressee(&bundle.program).iter().for_each(|to| check(to, &what));
        }
        for told in engine.board().alerts.iter().filter(|told| told.number > noticed) {
            check(&told.to, &format!("the alert: {}", told.text));
        }
        let lists = engine.board().tasks.iter().filter(|(_, list)| list.number > noticed);
        lists.for_each(|(to, _)| check(to, "their tasks"));
    }

    /// Like anything else outside, the page learns of a step only once that is on disk.
    pub(super) fn update_page(&mut self) {
        if let Some(page) = &self.people.page
            && self.people.shown != Some(self.revision)
            && !self.journal.has_unsaved()
        {
            self.notices().into_iter().for_each(|notices| page.show(notices));
            self.people.shown = Some(self.revision);
        }
    }

    fn notices(&self) -> Option<Notices> {
        let run = self.run.as_ref()?;
        let (program, site) = (&run.bundle.program, &run.bundle.site);
        let (asked, board): (Vec<_>, _) = match &run.state {
            State::Live(engine) => (engine.questions().collect(), engine.board()),
            State::Still(snapshot, _) => (Vec::new(), &snapshot.board),
        };
        let posed = asked.into_iter().filter_map(|asked| {
            let answers = program.questions.get(asked.question.index())?.answers.clone();
            Some(Posed {
                number: asked.number,
                to: asked.addressee(program)?,
                text: asked.text.clone(),
                answers,
            })
        });
        let mut questions: Vec<_> = posed.collect();
        questions.sort_by_key(|question| question.number);
        let links =
            site.persons.iter().filter_map(|it| Some((*self.store.links().get(&it.name)?, it.clone())));
        Some(Notices {
            design: program.name.clone(),
            has_halted: !run.is_live(),
            clock: run.clock,
            links: links.collect(),
            questions,
            board: Arc::clone(board),
        })
    }

    pub(super) fn take_reply(&mut self, reply: Reply) {
        let outcome = self.heed(&reply);
        reply.conclude(outcome);
    }

    /// By the links and the questions as they are now, and not as the page last had them.
    fn heed(&mut self, Reply { token, number, answer, sent, .. }: &Reply) -> Result<(), Refusal> {
        let notices = self.notices().filter(|_| !sent.is_stale()).ok_or(Refusal::Busy)?;
        let person = notices.answerer(*token, *number, answer)?;
        let operation = Operation::Answer { number: *number, answer: answer.clone() };
        let taken = self.run.as_ref().and_then(|run| run.event_for(&operation).ok());
        let (event, told) = taken.ok_or(Refusal::NotOpen)?;
        self.journal.note(Level::Info, PAGE, format!("{} {told}", person.name));
        self.tell(event);
        self.flush();
        self.update_page();
        Ok(())
    }

    pub(super) fn attend_link(&mut self, request: &LinkRequest) -> Result<Response, StoreError> {
        let bundle = self.run.as_ref().map(|run| &run.bundle);
        self.revision += 1;
        links::attend(&mut self.store, &mut self.journal, bundle, request)
    }
}
