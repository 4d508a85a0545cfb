//! Compiles and verifies what is open after every edit, off the window's thread.

mod finding;
mod list;

use std::sync::Arc;
use std::time::Instant;

use egui::Context;
pub use finding::headline;
use netwright_model::design::{Design, Element};
use netwright_model::experiment::Experiment;
use netwright_model::net::Net;
use netwright_model::problem::Problem;
use netwright_model::program::Digest;
use netwright_model::site::Node;
use netwright_model::words::counted;
use netwright_verifier::{Limits, Undecided, Verdict};

use super::background::{Background, Reporter};
use super::document::Content;
use super::nets::program;
use super::widgets::Sign;
use crate::analysis::{Analysis, Finding, Remedy, Repair, Standing, Subject, remedies, repairs};

/// Repairs are looked for in no more than the first so many problems.
const MOST_REPAIRED: usize = 40;

/// Everything here is about the design as it is now: an edit throws the old job away, with all
/// that it found.
pub struct Checks {
    limits: Limits,
    /// The content in the last frame, and the same without its layout.
    seen: Option<(Drawn, Drawn)>,
    /// Each of the site's nodes with its agents, or why the site cannot be read.
    nodes: Result<Vec<Node>, String>,
    job: Option<Job>,
}

#[derive(Clone, PartialEq)]
enum Drawn {
    Design(Box<Design>),
    Net(Net),
}

struct Job {
    work: Background<Progress>,
    /// Finds the problems of the design's evaluation, if it has one.
    review: Option<Background<Vec<Problem>>>,
    started: Instant,
    limits: Limits,
    reading: Option<Reading>,
}

/// The finding that is being read, and the search for its remedies.
struct Reading {
    index: usize,
    /// The verdicts that a remedy must not make worse.
    analysis: Arc<Analysis>,
    search: Background<Vec<Remedy>>,
}

enum Progress {
    Broken(Vec<Problem>, Vec<Repair>),
    Compiled {
        subject: Subject,
        /// The program's, and that of its triples and rules.
        digests: Option<[Digest; 2]>,
        analysis: Option<Arc<Analysis>>,
        /// Until then, the analysis has only what has been decided so far.
        is_final: bool,
    },
}

impl Drawn {
    fn of(content: &Content) -> Self {
        match content {
            Content::Design(editor) => Self::Design(Box::new(editor.design.clone())),
            Content::Net(editor) => Self::Net(editor.net.clone()),
        }
    }

    fn is(&self, content: &Content) -> bool {
        match (self, content) {
            (Self::Design(design), Content::Design(editor)) => **design == editor.design,
            (Self::Net(net), Content::Net(editor)) => *net == editor.net,
            _ => false,
        }
    }

    fn bare(&self) -> Self {
        match self {
            Self::Design(design) => Self::Design(Box::new(design.bare())),
            Self::Net(net) => {
                let mut net = net.clone();
                super::nets::forget_layout(&mut net);
                Self::Net(net)
            }
        }
    }
}

impl Checks {
    pub fn new(limits: Limits) -> Self {
        Self { limits, seen: None, nodes: Ok(Vec::new()), job: None }
    }

    /// Each job reports its own progress.
    pub fn limits(&self) -> Limits {
        Limits { progress: Arc::default(), ..self.limits.clone() }
    }

    pub fn forget(&mut self) {
        *self = Self::new(self.limits());
    }

    /// Starts again if the content has changed in more than its layout, or the site places it otherwise, and then returns true.
    pub fn follow(&mut self, ctx: &Context, content: &Content, nodes: Result<&[Node], &str>) -> bool {
        let mut restarted = std::mem::replace(&mut self.nodes, placement(nodes)) != self.nodes;
        // This spares a large design two copies in each frame of a drag.
        if let (Some((Drawn::Design(last), _)), Content::Design(editor)) = (&mut self.seen, content) {
            last.take_layout(&editor.design);
        }
        if !self.seen.as_ref().is_some_and(|(last, _)| last.is(content)) {
            let drawn = Drawn::of(content);
            let meaning = drawn.bare();
            restarted |= self.seen.as_ref().is_none_or(|(_, last)| *last != meaning);
            self.seen = Some((drawn, meaning));
        }
        if restarted {
            self.start(ctx, self.limits());
        }
        if let Some(job) = &mut self.job {
            job.work.poll();
            job.review.as_mut().map(Background::poll);
            job.reading.as_mut().map(|reading| reading.search.poll());
            // Later verdicts call for a new search.
            job.reading
                .as_ref()
                .map(|reading| reading.index)
                .into_iter()
                .for_each(|index| self.read(ctx, index));
        }
        restarted
    }

    pub fn is_for(&self, nodes: Result<&[Node], &str>) -> bool {
        self.nodes == placement(nodes)
    }

    /// The checks that are still open become `unknown`.
    pub fn cancel(&self) {
        self.job.iter().for_each(|job| job.work.cancel());
    }

    pub fn start_without_time_limit(&mut self, ctx: &Context) {
        self.start(ctx, Limits { time: None, ..self.limits() });
    }

    fn start(&mut self, ctx: &Context, limits: Limits) {
        let Some((_, meaning)) = &self.seen else { return };
        let review = match meaning {
            Drawn::Design(design) if design.evaluation.is_some() => {
                let design = design.clone();
                Some(Background::compute(ctx, move || Experiment::problems(&design)))
            }
            _ => None,
        };
        let (meaning, own, nodes) = (meaning.clone(), limits.clone(), self.nodes.clone());
        let work = move |reporter: &Reporter<Progress>| {
            let subject = match meaning {
                Drawn::Design(design) => match compile_on(&design, nodes) {
                    Ok(subject) => subject,
                    Err(problems) => return report_problems(&design, &problems, reporter),
                },
                Drawn::Net(net) => Subject::Net(Arc::new(net)),
            };
            let digests = program(&subject).map(|program| [program.digest(), program.knowledge_digest()]);
            let report = |analysis: Option<Analysis>, is_final| {
                let (subject, digests, analysis) = (subject.clone(), digests.clone(), analysis.map(Arc::new));
                reporter.report(Progress::Compiled { subject, digests, analysis, is_final });
            };
            report(None, false);
            let limits = Limits { stop: reporter.stop.clone(), ..own };
            report(Some(subject.analyse_showing(&limits, &|so_far| report(Some(so_far), false))), true);
        };
        self.job = Some(Job {
            work: Background::start(ctx, work),
            review,
            started: Instant::now(),
            limits,
            reading: None,
        });
        ctx.request_repaint();
    }

    /// Makes a finding the one that is being read, and looks for its remedies.
    pub fn read(&mut self, ctx: &Context, index: usize) {
        let Some(Progress::Compiled { subject, analysis: Some(analysis), .. }) = self.progress() else {
            return;
        };
        let is_this = |it: &Reading| it.index == index && Arc::ptr_eq(&it.analysis, analysis);
        if self.job.as_ref().and_then(|job| job.reading.as_ref()).is_some_and(is_this) {
            return;
        }
        let (subject, analysis, limits) = (subject.clone(), analysis.clone(), self.limits());
        let before = analysis.clone();
        let search = Background::start(ctx, move |reporter| {
            let (limits, mut found) = (Limits { stop: reporter.stop.clone(), ..limits }, Vec::new());
            for remedy in remedies(&subject, &before, &before.findings[index].id, &limits) {
                found.push(remedy);
                reporter.report(found.clone());
            }
        });
        if let Some(job) = &mut self.job {
            job.reading = Some(Reading { index, analysis, search });
        }
    }

    pub fn reading(&self) -> Option<&Finding> {
        self.findings().get(self.job.as_ref()?.reading.as_ref()?.index)
    }

    fn progress(&self) -> Option<&Progress> {
        self.job.as_ref()?.work.latest()
    }

    pub fn problems(&self) -> &[Problem] {
        if let Some(Progress::Broken(problems, _)) = self.progress() { problems } else { &[] }
    }

    /// They keep nothing but the evaluation from running.
    pub fn evaluation_problems(&self) -> &[Problem] {
        self.job.as_ref().and_then(|job| job.review.as_ref()?.latest()).map_or(&[], Vec::as_slice)
    }

    pub fn repairs(&self) -> &[Repair] {
        if let Some(Progress::Broken(_, repairs)) = self.progress() { repairs } else { &[] }
    }

    pub fn subject(&self) -> Option<&Subject> {
        if let Progress::Compiled { subject, .. } = self.progress()? { Some(subject) } else { None }
    }

    pub fn digest(&self) -> Option<&Digest> {
        self.digests().map(|[digest, _]| digest)
    }

    /// The program's, and that of its triples and rules.
    pub fn digests(&self) -> Option<&[Digest; 2]> {
        if let Progress::Compiled { digests, .. } = self.progress()? { digests.as_ref() } else { None }
    }

    pub fn analysis(&self) -> Option<&Analysis> {
        if let Progress::Compiled { analysis, is_final: true, .. } = self.progress()? {
            analysis.as_deref()
        } else {
            None
        }
    }

    pub fn findings(&self) -> &[Finding] {
        if let Some(Progress::Compiled { analysis: Some(so_far), .. }) = self.progress() {
            &so_far.findings
        } else {
            &[]
        }
    }

    pub fn is_busy(&self) -> bool {
        self.analysis().is_none()
            && self.problems().is_empty()
            && !self.job.as_ref().is_some_and(|job| job.work.has_ended())
    }

    /// Whether more time might decide something.
    pub fn was_cut_short(&self) -> bool {
        let is_cut =
            |it: &Finding| matches!(it.verdict, Verdict::Unknown(Undecided::Time(_) | Undecided::Cancelled));
        !self.is_busy() && self.findings().iter().any(is_cut)
    }

    /// How things stand, in a word or two.
    pub fn summary(&self) -> (Sign, String) {
        match (self.analysis().map(Analysis::standing), self.problems().len()) {
            (Some(Standing::Holds), _) => (Sign::Good, "Verified".to_owned()),
            (Some(Standing::Warning), _) => (Sign::Good, "Verified, with warnings".to_owned()),
            (Some(Standing::Unknown), _) => (Sign::Doubtful, "Undecided".to_owned()),
            (Some(Standing::Violated), _) => (Sign::Bad, "Violated".to_owned()),
            (None, 0) if self.is_busy() => (Sign::Pending, "Checking…".to_owned()),
            (None, 0) => (Sign::Bad, "The check crashed".to_owned()),
            (None, problems) => (Sign::Bad, counted(problems, "problem")),
        }
    }
}

/// Of the nodes, only what the verdicts depend on.
fn placement(nodes: Result<&[Node], &str>) -> Result<Vec<Node>, String> {
    let placed = |it: &Node| Node { name: it.name.clone(), agents: it.agents.clone(), ..Node::default() };
    nodes.map(|nodes| nodes.iter().map(placed).collect()).map_err(str::to_owned)
}

/// What holds on one node need not hold on several, so a site that cannot be read allows no verdict.
fn compile_on(design: &Design, nodes: Result<Vec<Node>, String>) -> Result<Subject, Vec<Problem>> {
    let subject = Subject::compile_for(design.clone(), nodes.as_deref().unwrap_or_default())?;
    let unplaced = |reason| {
        let message = format!("the site says where the agents run, and cannot be read: {reason}");
        vec![Problem { element: Element::Design, message, excerpt: None, suggestion: None }]
    };
    nodes.map(|_| subject).map_err(unplaced)
}

/// The problems at once, and then with their repairs as those are found.
fn report_problems(design: &Design, problems: &[Problem], reporter: &Reporter<Progress>) {
    let mut found = Vec::new();
    reporter.report(Progress::Broken(problems.to_vec(), Vec::new()));
    for problem in problems.iter().take(MOST_REPAIRED) {
        let more = repairs(design, problem, &reporter.stop);
        if !more.is_empty() {
            found.extend(more);
            reporter.report(Progress::Broken(problems.to_vec(), found.clone()));
        }
    }
}

impl From<Standing> for Sign {
    fn from(standing: Standing) -> Self {
        match standing {
            Standing::Holds => Self::Good,
            Standing::Warning | Standing::Unknown => Self::Doubtful,
            Standing::Violated => Self::Bad,
        }
    }
}
