//! Compiles and verifies what is open after every edit, off the window's thread.

mod finding;
mod list;

use std::sync::Arc;
use std::time::{Duration, Instant};

use egui::Context;
use netwright_model::design::Design;
use netwright_model::net::Net;
use netwright_model::problem::Problem;
use netwright_model::program::Digest;
use netwright_verifier::Limits;

use super::background::{Background, Reporter};
use super::document::Content;
use super::nets::program;
use super::widgets::Sign;
use crate::analysis::{Analysis, Finding, Remedy, Standing, Subject, remedies};
use crate::report::counted;

/// After this long, what has been decided is shown, and the rest gets the full time.
const FIRST_LOOK: Duration = Duration::from_secs(3);

/// Everything here is about the design as it is now: an edit throws the old job away, with all
/// that it found.
pub struct Checks {
    limits: Limits,
    /// The content in the last frame, and the same without its layout.
    seen: Option<(Drawn, Drawn)>,
    job: Option<Job>,
}

#[derive(Clone, PartialEq)]
enum Drawn {
    Design(Box<Design>),
    Net(Net),
}

struct Job {
    work: Background<Progress>,
    started: Instant,
    limits: Limits,
    /// The finding that is being read, and the search for its remedies.
    reading: Option<(usize, Background<Vec<Remedy>>)>,
}

enum Progress {
    Broken(Vec<Problem>),
    Compiled {
        subject: Subject,
        digest: Option<Digest>,
        analysis: Option<Arc<Analysis>>,
        /// Until then, the analysis has only what was quickly decided.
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
        Self { limits, seen: None, job: None }
    }

    /// Each job reports its own progress.
    pub fn limits(&self) -> Limits {
        Limits { progress: Arc::default(), ..self.limits.clone() }
    }

    pub fn forget(&mut self) {
        *self = Self::new(self.limits());
    }

    /// Starts again if the content has changed in more than its layout, and then returns true.
    pub fn follow(&mut self, ctx: &Context, content: &Content) -> bool {
        let mut restarted = false;
        if !self.seen.as_ref().is_some_and(|(last, _)| last.is(content)) {
            let drawn = Drawn::of(content);
            let meaning = drawn.bare();
            restarted = self.seen.as_ref().is_none_or(|(_, last)| *last != meaning);
            self.seen = Some((drawn, meaning));
        }
        if restarted {
            self.start(ctx, self.limits());
        }
        if let Some(job) = &mut self.job {
            job.work.poll();
            job.reading.as_mut().map(|(_, search)| search.poll());
        }
        restarted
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
        let (meaning, own) = (meaning.clone(), limits.clone());
        let work = move |reporter: &Reporter<Progress>| {
            let compiled = match meaning {
                Drawn::Design(design) => Subject::compile(*design),
                Drawn::Net(net) => Ok(Subject::Net(Arc::new(net))),
            };
            let subject = match compiled {
                Ok(subject) => subject,
                Err(problems) => return reporter.report(Progress::Broken(problems)),
            };
            let digest = program(&subject).map(|program| program.digest());
            let report = |analysis: Option<Analysis>, is_final| {
                let (subject, digest, analysis) = (subject.clone(), digest.clone(), analysis.map(Arc::new));
                reporter.report(Progress::Compiled { subject, digest, analysis, is_final });
            };
            report(None, false);
            let limits = Limits { stop: reporter.stop.clone(), ..own };
            if limits.time.is_none_or(|limit| limit > FIRST_LOOK) {
                let mut look = subject.analyse(&Limits { time: Some(FIRST_LOOK), ..limits.clone() });
                let open = look.findings.iter_mut().filter(|it| it.standing() == Standing::Unknown);
                let is_final = open.map(|it| it.explanation = "Still being checked.".to_owned()).count() == 0
                    && look.state_space.as_ref().is_none_or(Result::is_ok);
                report(Some(look), is_final);
                if is_final {
                    return;
                }
            }
            report(Some(subject.analyse(&limits)), true);
        };
        self.job =
            Some(Job { work: Background::start(ctx, work), started: Instant::now(), limits, reading: None });
        ctx.request_repaint();
    }

    /// Makes a finding the one that is being read, and looks for its remedies.
    pub fn read(&mut self, ctx: &Context, index: usize) {
        let Some(Progress::Compiled { subject, analysis: Some(analysis), .. }) = self.progress() else {
            return;
        };
        let (subject, analysis, limits) = (subject.clone(), analysis.clone(), self.limits());
        let search = move |reporter: &Reporter<Vec<Remedy>>| {
            let (limits, mut found) = (Limits { stop: reporter.stop.clone(), ..limits }, Vec::new());
            for remedy in remedies(&subject, &analysis, &analysis.findings[index].id, &limits) {
                found.push(remedy);
                reporter.report(found.clone());
            }
        };
        if let Some(job) =
            self.job.as_mut().filter(|job| job.reading.as_ref().is_none_or(|(read, _)| *read != index))
        {
            job.reading = Some((index, Background::start(ctx, search)));
        }
    }

    pub fn reading(&self) -> Option<&Finding> {
        self.findings().get(self.job.as_ref()?.reading.as_ref()?.0)
    }

    fn progress(&self) -> Option<&Progress> {
        self.job.as_ref()?.work.latest()
    }

    pub fn problems(&self) -> &[Problem] {
        if let Some(Progress::Broken(problems)) = self.progress() { problems } else { &[] }
    }

    pub fn subject(&self) -> Option<&Subject> {
        if let Progress::Compiled { subject, .. } = self.progress()? { Some(subject) } else { None }
    }

    pub fn digest(&self) -> Option<&Digest> {
        if let Progress::Compiled { digest, .. } = self.progress()? { digest.as_ref() } else { None }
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

    pub fn is_undecided(&self) -> bool {
        !self.is_busy() && self.findings().iter().any(|finding| finding.standing() == Standing::Unknown)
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
            (None, problems) => (Sign::Bad, counted(problems as u64, "problem")),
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
