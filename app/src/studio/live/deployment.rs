//! Deploying and stopping, with the questions that come first.

use std::sync::mpsc::{self, Sender};

use egui::Context;
use netwright_runtime::control::{Changes, Unconfirmed};

use super::Live;
use crate::analysis::{Analysis, Standing, Subject};
use crate::deploy::{self, DeployError, Options};
use crate::studio::Studio;
use crate::studio::background::Background;
use crate::studio::checks::Checks;
use crate::studio::player::Source;
use crate::studio::widgets::{self, Answer, Sign};

pub enum Task {
    /// Waiting for the checks, or for the designer's word.
    Wanted {
        emulate: bool,
    },
    Working(Background<Stage>),
}

pub enum Stage {
    /// What would change; the deployment waits for a reply.
    Confirm(Vec<String>, Option<Sender<()>>),
    /// With anything that the designer should be told.
    Ended(Option<(Sign, String)>),
}

impl Live {
    pub fn is_busy(&self) -> bool {
        self.task.is_some()
    }

    pub fn is_asking(&self) -> bool {
        match &self.task {
            Some(Task::Working(job)) => matches!(job.latest(), Some(Stage::Confirm(_, Some(_)))),
            task => task.is_some(),
        }
    }

    pub fn request_deployment(&mut self, emulate: bool) {
        self.task = Some(Task::Wanted { emulate });
    }

    pub fn stop(&mut self, ctx: &Context) {
        let client = self.client.clone();
        self.task = Some(Task::Working(Background::compute(ctx, move || {
            Stage::Ended(match client.stop() {
                Ok(unconfirmed) => warning(&unconfirmed.unwrap_or_default()),
                Err(error) => Some((Sign::Bad, format!("Not stopped: {error}"))),
            })
        })));
    }

    fn deploy(&mut self, ctx: &Context, subject: Subject, analysis: Analysis, options: Options) {
        let client = self.client.clone();
        self.task = Some(Task::Working(Background::start(ctx, move |reporter| {
            let confirm = |changes: &Changes| {
                let (reply, replies) = mpsc::channel();
                reporter.report(Stage::Confirm(changes.lines(), Some(reply)));
                replies.recv().is_ok()
            };
            reporter.report(Stage::Ended(
                match deploy::deploy_checked(&subject, analysis, &options, &client, confirm) {
                    Ok(deployed) => warning(&deployed.unconfirmed),
                    Err(DeployError::Cancelled) => None,
                    Err(error) => Some((Sign::Bad, format!("Not deployed: {error}"))),
                },
            ));
        })));
    }
}

fn warning(unconfirmed: &[Unconfirmed]) -> Option<(Sign, String)> {
    let lines: Vec<_> = unconfirmed.iter().map(|actuator| format!("{actuator}.")).collect();
    (!lines.is_empty()).then(|| (Sign::Doubtful, lines.join("\n")))
}

impl Studio {
    pub(in crate::studio) fn show_deployment(&mut self, ctx: &Context) {
        match &mut self.live.task {
            None => return,
            Some(Task::Wanted { emulate }) => {
                let emulate = *emulate;
                return self.consider(ctx, emulate);
            }
            Some(Task::Working(job)) => match (job.has_ended(), job.poll()) {
                (_, Some(Stage::Confirm(lines, reply @ Some(_)))) => {
                    match ask(ctx, "Replace what is running?", lines, Some("Replace")) {
                        Answer::Waiting => {}
                        Answer::Cancelled => *reply = None,
                        Answer::Chose(()) => drop(reply.take().map(|reply| reply.send(()))),
                    }
                    return;
                }
                (_, Some(Stage::Ended(notice))) => self.notice = notice.take(),
                (true, _) => self.notice = Some((Sign::Bad, "The request to the node crashed.".to_owned())),
                _ => return,
            },
        }
        self.live.task = None;
        ctx.request_repaint();
    }

    /// Deploys, or says why not, or asks first.
    fn consider(&mut self, ctx: &Context, emulate: bool) {
        let standing = self.checks.analysis().map(|analysis| analysis.standing());
        let options = Options {
            design_path: self.document.path.clone(),
            site_path: None,
            emulate,
            allow_unknown: standing == Some(Standing::Unknown),
            allow_silent: false,
            limits: self.checks.limits(),
        };
        let refusal = match standing {
            _ if self.checks.is_busy() => None,
            None => Some(format!("{}: see Checks.", self.checks.summary().1)),
            Some(Standing::Violated) => Some(findings(&self.checks, Standing::Violated).join("\n")),
            Some(_) if !emulate && deploy::site_path(&options).is_none() => Some(no_site(&options)),
            Some(_) => None,
        };
        let answer = if let Some(reason) = refusal {
            self.notice = Some((Sign::Bad, format!("Not deployed. {reason}")));
            Answer::Cancelled
        } else if self.checks.is_busy() {
            ask(ctx, "Verifying first…", &["The design is deployed once its checks hold.".to_owned()], None)
        } else {
            self.consent(ctx, &options)
        };
        match (answer, self.checks.subject().zip(self.checks.analysis())) {
            (Answer::Waiting, _) => return,
            (Answer::Chose(()), Some((subject @ Subject::Design { .. }, analysis))) => {
                self.live.deploy(ctx, subject.clone(), analysis.clone(), options);
                self.notice = None;
                self.play(Source::Node);
            }
            _ => self.live.task = None,
        }
        ctx.request_repaint();
    }

    fn consent(&self, ctx: &Context, options: &Options) -> Answer<()> {
        let site = deploy::site_path(options).filter(|_| !options.emulate);
        let mut lines = Vec::from_iter(
            site.map(|path| format!("The design will drive the real devices named in {}.", path.display())),
        );
        if options.allow_unknown {
            lines.extend(findings(&self.checks, Standing::Unknown));
            lines.push("Nothing is proved about these, and the node's status will say so.".to_owned());
            ask(ctx, "Deploy with undecided checks?", &lines, Some("Deploy anyway"))
        } else if options.emulate {
            Answer::Chose(())
        } else {
            ask(ctx, "Deploy on the site?", &lines, Some("Deploy on the site"))
        }
    }
}

fn findings(checks: &Checks, standing: Standing) -> Vec<String> {
    let found = checks.findings().iter().filter(|finding| finding.standing() == standing);
    found.map(|finding| format!("{} is {}. {}", finding.id, standing.word(), finding.explanation)).collect()
}

fn no_site(options: &Options) -> String {
    match options.design_path.as_deref().map(netwright_model::site::Site::path_beside) {
        Some(path) => {
            format!("There is no site file at {} to say which port each device is on.", path.display())
        }
        None => "Save the design first: its site file is looked for beside it.".to_owned(),
    }
}

fn ask(ctx: &Context, title: &str, lines: &[String], yes: Option<&str>) -> Answer<()> {
    widgets::dialog(ctx, title, |ui| {
        egui::ScrollArea::vertical()
            .max_height(320.0)
            .show(ui, |ui| lines.iter().for_each(|line| drop(ui.label(line))));
        widgets::buttons(ui, |ui| ui.add(widgets::primary(ui, yes?)).clicked().then_some(()))
    })
}
