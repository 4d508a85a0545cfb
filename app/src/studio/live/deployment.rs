//! Deploying and stopping, with the questions that come first.

use std::sync::Arc;
use std::sync::mpsc::{self, Sender};

use egui::Context;
use netwright_model::design::Design;
use netwright_model::words::bullets;
use netwright_runtime::control::{Changes, Client, Status, Unconfirmed};

use super::Live;
use super::obstacle::{Obstacle, Way};
use crate::analysis::{Analysis, Standing, Subject};
use crate::deploy::{self, DeployError, HandedOver, Options};
use crate::studio::background::Background;
use crate::studio::checks::Checks;
use crate::studio::dock::Screen;
use crate::studio::files::Sequel;
use crate::studio::hardware::advice;
use crate::studio::player::Source;
use crate::studio::renaming::SITE_IS_BEHIND;
use crate::studio::widgets::{self, Answer, Sign};
use crate::studio::{Studio, nodes};

const PROBLEMS_NAMED: usize = 8;

pub enum Task {
    /// Waiting for the checks, or for the designer's word.
    Wanted(Target),
    /// Waiting for the hardware screen to let go of its ports.
    Due(Box<(Subject, Analysis, Options)>),
    Working(Background<Stage>),
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Target {
    Site,
    /// Whether or not its actuators answer.
    SilentSite,
    Emulators,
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

    /// Whether the node has been asked for something, and has yet to say how it went.
    pub fn is_working(&self) -> bool {
        self.is_busy() && !self.is_asking()
    }

    pub fn is_asking(&self) -> bool {
        match &self.task {
            Some(Task::Working(job)) => matches!(job.latest(), Some(Stage::Confirm(_, Some(_)))),
            task => task.is_some(),
        }
    }

    pub fn stop(&mut self, ctx: &Context) {
        let client = self.client.clone();
        self.task = Some(Task::Working(Background::compute(ctx, move || {
            Stage::Ended(match client.stop() {
                Ok(unconfirmed) => warning(&unconfirmed.unwrap_or_default(), None),
                Err(error) => Some((Sign::Bad, format!("Not stopped: {error}"))),
            })
        })));
    }

    pub fn roll_back(&mut self, ctx: &Context) {
        self.hand_over(ctx, |client, confirm| deploy::roll_back(client, confirm));
    }

    fn deploy(&mut self, ctx: &Context, subject: Subject, analysis: Analysis, options: Options) {
        self.watch_on(self.host().filter(|_| !options.emulate).as_ref());
        self.hand_over(ctx, move |client, confirm| {
            if deploy::host(&options)?.as_ref() != client.host() {
                return Err(DeployError::OtherHost);
            }
            let deployed = deploy::deploy_checked(&subject, analysis, &options, client, confirm)?;
            Ok((deployed.status, deployed.unconfirmed))
        });
    }

    /// `work` is given the node, and a way to ask the designer about the changes.
    fn hand_over(
        &mut self,
        ctx: &Context,
        work: impl FnOnce(&Client, &dyn Fn(&Changes) -> bool) -> HandedOver + Send + 'static,
    ) {
        let client = self.client.clone();
        self.task = Some(Task::Working(Background::start(ctx, move |reporter| {
            let confirm = |changes: &Changes| {
                let (reply, replies) = mpsc::channel();
                reporter.report(Stage::Confirm(changes.lines(), Some(reply)));
                replies.recv().is_ok()
            };
            reporter.report(Stage::Ended(match work(&client, &confirm) {
                Ok((status, unconfirmed)) => warning(&unconfirmed, Some(&status)),
                Err(error) => failure(&error).map(|words| (Sign::Bad, words)),
            }));
        })));
    }
}

fn failure(error: &DeployError) -> Option<String> {
    Some(match error {
        DeployError::Site { problems, .. } => {
            let lines: Vec<_> = problems.iter().take(PROBLEMS_NAMED).map(advice).collect();
            format!("Not deployed. Mend this under Hardware:{}", bullets(&lines))
        }
        DeployError::NoSite(_) => "Not deployed. Give it its tags and schedules under Hardware.".to_owned(),
        DeployError::Cancelled => return None,
        // A node may fail, or its answer be lost, after it has switched.
        DeployError::Node(error) => format!("While deploying: {error}\nThe live view shows what runs now."),
        error => format!("Not deployed: {error}"),
    })
}

fn warning(unconfirmed: &[Unconfirmed], status: Option<&Status>) -> Option<(Sign, String)> {
    let silent = status.into_iter().flat_map(|status| &status.roles).filter(|role| !role.has_answered());
    let silent = silent.map(|role| format!("{} has not answered yet. The node keeps trying.", role.name));
    let lines: Vec<_> = unconfirmed.iter().map(|actuator| format!("{actuator}.")).chain(silent).collect();
    (!lines.is_empty()).then(|| (Sign::Doubtful, lines.join("\n")))
}

impl Studio {
    pub(in crate::studio) fn request_deployment(&mut self, target: Target) {
        // A port may have been plugged in since the site was read.
        self.hardware.store.read_again();
        self.live.task = Some(Task::Wanted(target));
    }

    pub(in crate::studio) fn show_deployment(&mut self, ctx: &Context) {
        match &mut self.live.task {
            None => return,
            &mut Some(Task::Wanted(target)) => return self.consider(ctx, target),
            Some(Task::Due(due)) if due.2.emulate || self.hardware.release_ports() => {
                let (subject, analysis, options) = (**due).clone();
                self.live.deploy(ctx, subject, analysis, options);
                self.notice = None;
                return self.play(Source::Node);
            }
            Some(Task::Due(_)) => {
                let words = "The design is deployed once probing and pairing have let go of them.";
                if let Answer::Waiting = ask(ctx, "Waiting for the ports…", &[words.to_owned()], None) {
                    return;
                }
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
                (_, Some(Stage::Ended(notice))) => {
                    self.notice = notice.take();
                    self.live.look_again(ctx);
                }
                (true, _) => self.notice = Some((Sign::Bad, "The request to the node crashed.".to_owned())),
                _ => return,
            },
        }
        self.live.task = None;
        ctx.request_repaint();
    }

    /// Deploys, or says why not, or asks first.
    fn consider(&mut self, ctx: &Context, target: Target) {
        let emulate = target == Target::Emulators;
        let standing = self.checks.analysis().map(|analysis| analysis.standing());
        let options = Options {
            design_path: self.document.path.clone(),
            site_path: None,
            emulate,
            allow_unknown: standing == Some(Standing::Unknown),
            allow_silent: target == Target::SilentSite,
            limits: self.checks.limits(),
        };
        let refusal = match standing {
            None => Some(format!("{}: see Checks.", self.checks.summary().1)),
            Some(Standing::Violated) => Some(findings(&self.checks, Standing::Violated).join("\n")),
            Some(_) => None,
        };
        let store = &self.hardware.store;
        let answer = if self.checks.is_busy() {
            ask(ctx, "Verifying first…", &["The design is deployed once its checks hold.".to_owned()], None)
        } else if !store.is_settled() || !self.checks.is_for(nodes(&self.document, &self.hardware)) {
            Answer::Waiting
        } else if store.loaded().is_some_and(|it| self.document.is_ahead_of(&it.site)) {
            return self.save_new_names(ctx, target);
        } else if let Some(reason) = refusal {
            self.notice = Some((Sign::Bad, format!("Not deployed. {reason}")));
            Answer::Cancelled
        } else if let Some(obstacle) = self.obstacle().filter(|_| !emulate) {
            return self.get_round(ctx, &obstacle);
        } else {
            self.consent(ctx, &options)
        };
        match (answer, self.checks.analysis()) {
            (Answer::Waiting, _) => return,
            (Answer::Chose(()), Some(analysis)) => {
                let due = self.drawn_subject().map(|subject| (subject, analysis.clone(), options));
                self.live.task = due.map(Box::new).map(Task::Due);
            }
            _ => self.live.task = None,
        }
        ctx.request_repaint();
    }

    /// What was checked, with the layout and the notes that the checks leave out: the node's record keeps it.
    fn drawn_subject(&self) -> Option<Subject> {
        let (Subject::Design { design, program }, drawn) = self.checks.subject().zip(self.design())? else {
            return None;
        };
        let mut design = Design { notes: drawn.notes.clone(), ..Design::clone(design) };
        design.take_layout(drawn);
        Some(Subject::Design { design: Arc::new(design), program: program.clone() })
    }

    /// Under its old names, the site could give one list's cards or one role's device to another.
    fn save_new_names(&mut self, ctx: &Context, target: Target) {
        match ask(ctx, "Save first?", &[SITE_IS_BEHIND.to_owned()], Some("Save and deploy")) {
            Answer::Waiting => {}
            Answer::Cancelled => self.live.task = None,
            Answer::Chose(()) => {
                self.live.task = None;
                self.save(ctx, Some(Sequel::Deploy(target)));
            }
        }
    }

    fn obstacle(&self) -> Option<Obstacle> {
        let store = &self.hardware.store;
        Obstacle::find(store.program()?, store.loaded()?, self.live.drives_real_devices())
    }

    fn get_round(&mut self, ctx: &Context, obstacle: &Obstacle) {
        match obstacle.ask(ctx) {
            Answer::Waiting => {}
            Answer::Cancelled => self.live.task = None,
            Answer::Chose(Way::SetUp) => (self.live.task, self.screen) = (None, Screen::Hardware),
            Answer::Chose(Way::EmulateAll) => self.request_deployment(Target::Emulators),
            Answer::Chose(Way::Bind(changes)) => self.hardware.store.change(changes),
        }
    }

    fn consent(&self, ctx: &Context, options: &Options) -> Answer<()> {
        if !options.allow_unknown {
            return Answer::Chose(());
        }
        let mut lines = findings(&self.checks, Standing::Unknown);
        lines.push("Nothing is proved about these, and the node's status will say so.".to_owned());
        ask(ctx, "Deploy with undecided checks?", &lines, Some("Deploy anyway"))
    }
}

fn findings(checks: &Checks, standing: Standing) -> Vec<String> {
    let found = checks.findings().iter().filter(|finding| finding.standing() == standing);
    found.map(|finding| format!("{} is {}. {}", finding.id, standing.word(), finding.explanation)).collect()
}

fn ask(ctx: &Context, title: &str, lines: &[String], yes: Option<&str>) -> Answer<()> {
    widgets::dialog(ctx, title, |ui| {
        egui::ScrollArea::vertical()
            .max_height(320.0)
            .show(ui, |ui| lines.iter().for_each(|line| drop(widgets::sentence(ui, line))));
        widgets::buttons(ui, |ui| ui.add(widgets::primary(ui, yes?)).clicked().then_some(()))
    })
}

#[cfg(test)]
mod tests {
    use netwright_runtime::control::ClientError;

    use super::*;

    #[test]
    fn only_what_is_refused_before_a_node_is_asked_is_said_not_to_be_deployed() {
        let late =
            ClientError::Refused("the design runs, but these nodes have yet to switch to it".to_owned());
        assert!(!failure(&late.into()).unwrap().contains("Not deployed"));
        assert!(failure(&DeployError::OtherHost).unwrap().starts_with("Not deployed"));
    }
}
