//! Compiles and verifies what is open after every edit, off the window's thread.

mod list;
mod trace;

use egui::Context;
use netwright_model::design::Design;
use netwright_model::problem::Problem;
use netwright_model::program::Digest;
use netwright_verifier::Limits;

pub use list::Pick;

use super::background::{Background, Reporter};
use super::document::Content;

use super::nets::program;
use super::widgets::Sign;
use crate::analysis::{Analysis, Finding, Standing, StoryStep, Subject};
use crate::report::counted;

/// Everything here is about the design as it is now: an edit throws the old job away, with all
/// that it found.
pub struct Checks {
    limits: Limits,
    /// The design in the last frame, and the same without its layout.
    seen: Option<(Design, Design)>,
    job: Option<Background<Progress>>,
    /// The finding that is being read, and the step of its trace.
    reading: Option<(usize, usize)>,
}

enum Progress {
    Broken(Vec<Problem>),
    Compiled { subject: Subject, digest: Option<Digest>, analysis: Option<Analysis> },
}

impl Checks {
    pub fn new(limits: Limits) -> Self {
        Self { limits, seen: None, job: None, reading: None }
    }

    pub fn limits(&self) -> Limits {
        self.limits.clone()
    }

    pub fn forget(&mut self) {
        *self = Self::new(self.limits());
    }

    /// Starts again if the content has changed in more than its layout, and then returns true.
    pub fn follow(&mut self, ctx: &Context, content: &Content) -> bool {
        let mut restarted = false;
        match content {
            Content::Design(editor) if self.seen.as_ref().is_none_or(|(last, _)| *last != editor.design) => {
                let meaning = editor.design.bare();
                if self.seen.as_ref().is_none_or(|(_, last)| *last != meaning) {
                    let design = meaning.clone();
                    restarted = true;
                    self.start(ctx, move || Subject::compile(design));
                }
                self.seen = Some((editor.design.clone(), meaning));
            }
            Content::Net(net) if self.job.is_none() => {
                let subject = Subject::Net(net.clone());
                self.start(ctx, move || Ok(subject));
            }
            _ => {}
        }
        if let Some(job) = &mut self.job {
            job.poll();
        }
        restarted
    }

    fn start(
        &mut self,
        ctx: &Context,
        compile: impl FnOnce() -> Result<Subject, Vec<Problem>> + Send + 'static,
    ) {
        let limits = self.limits();
        let job = move |reporter: &Reporter<Progress>| match compile() {
            Err(problems) => reporter.report(Progress::Broken(problems)),
            Ok(subject) => {
                let digest = program(&subject).map(|program| program.digest());
                reporter.report(Progress::Compiled {
                    subject: subject.clone(),
                    digest: digest.clone(),
                    analysis: None,
                });
                let analysis = Some(subject.analyse(&Limits { stop: reporter.stop.clone(), ..limits }));
                reporter.report(Progress::Compiled { subject, digest, analysis });
            }
        };
        (self.job, self.reading) = (Some(Background::start(ctx, job)), None);
        ctx.request_repaint();
    }

    fn progress(&self) -> Option<&Progress> {
        self.job.as_ref()?.latest()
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
        if let Progress::Compiled { analysis, .. } = self.progress()? { analysis.as_ref() } else { None }
    }

    pub fn findings(&self) -> &[Finding] {
        self.analysis().map_or(&[], |analysis| &analysis.findings)
    }

    pub fn is_busy(&self) -> bool {
        self.analysis().is_none()
            && self.problems().is_empty()
            && !self.job.as_ref().is_some_and(Background::has_ended)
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

    /// The step of the trace that is being read.
    pub fn step(&self) -> Option<&StoryStep> {
        let (finding, step) = self.reading?;
        self.findings().get(finding)?.story.as_ref()?.steps.get(step)
    }

    /// Moves along the trace, and stops at its ends.
    pub fn step_by(&mut self, by: isize) {
        let here = self.reading;
        self.reading = here.map(|(finding, step)| (finding, step.saturating_add_signed(by)));
        if self.step().is_none() {
            self.reading = here;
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
