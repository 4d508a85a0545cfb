//! Every diagram of a design or a net, by name.

use netwright_model::id::{AgentId, with_ids};

use crate::analysis::{Analysis, Subject};
use crate::diagram::{self, Captions, Scene};
use crate::output::OutputError;

#[derive(Clone, PartialEq)]
pub enum Diagram {
    System,
    Protocol,
    /// The states of all agents, side by side.
    Agents,
    States(AgentId),
    Goals(AgentId),
    /// A design's is shown by agent, without its bookkeeping.
    Net,
    Folded(AgentId),
    /// The sequence chart of the run that breaks this check.
    Chart(String),
}

impl Diagram {
    /// With a chart for every check, whether or not a run breaks it.
    pub fn all(subject: &Subject) -> Vec<Self> {
        let mut all = vec![Self::Net];
        if let Subject::Design { design, .. } = subject {
            all.extend([Self::System, Self::Protocol, Self::Agents]);
            for (id, agent) in with_ids(&design.agents) {
                all.extend([Self::States(id), Self::Folded(id)]);
                all.extend((!agent.goals.is_empty()).then_some(Self::Goals(id)));
            }
        }
        all.extend(subject.check_ids().into_iter().map(Self::Chart));
        all
    }

    /// Its name on the command line, and its title.
    fn words(&self, subject: &Subject) -> (String, String) {
        let of = |id: &AgentId, name: &str, title: &str| {
            let agent = subject.design().and_then(|it| it.agent(*id)).map_or("", |it| &it.name);
            (format!("{name}:{agent}"), format!("{title} of {agent}"))
        };
        let fixed = |name: &str, title: &str| (name.to_owned(), title.to_owned());
        match self {
            Self::System => fixed("system", "The system"),
            Self::Protocol => fixed("protocol", "The agents as a protocol"),
            Self::Agents => fixed("agents", "The states of all agents"),
            Self::States(id) => of(id, "states", "The states"),
            Self::Goals(id) => of(id, "goals", "The goals"),
            Self::Net => fixed("net", "The net"),
            Self::Folded(id) => of(id, "net", "The folded net"),
            Self::Chart(id) => (format!("chart:{id}"), format!("The run that breaks {id}")),
        }
    }

    pub fn name(&self, subject: &Subject) -> String {
        self.words(subject).0
    }

    pub fn title(&self, subject: &Subject) -> String {
        self.words(subject).1
    }

    pub(super) fn scene(&self, subject: &Subject, analysis: Option<&Analysis>) -> Result<Scene, OutputError> {
        Ok(match (self, subject) {
            (Self::Chart(id), _) => {
                let story =
                    analysis.and_then(|it| it.story_of(id)).ok_or_else(|| OutputError::NoRun(id.clone()))?;
                diagram::sequence::sequence(&story.chart(subject))
            }
            (_, Subject::Net(net)) => diagram::net(net),
            (Self::Net, Subject::Design { program, .. }) => diagram::program(program, false),
            (Self::Folded(id), Subject::Design { design, program }) => {
                diagram::net(&diagram::folded(design, program, *id))
            }
            (Self::System, Subject::Design { design, .. }) => diagram::system(design, &Captions::new()),
            (Self::Protocol, Subject::Design { design, .. }) => diagram::protocol(design),
            (Self::Agents, Subject::Design { design, .. }) => diagram::together(&diagram::agents(design)),
            (Self::States(id), Subject::Design { design, .. }) => {
                design.agent(*id).map(|it| diagram::machine(*id, it)).unwrap_or_default()
            }
            (Self::Goals(id), Subject::Design { design, .. }) => {
                design.agent(*id).map(|it| diagram::goals(*id, it)).unwrap_or_default()
            }
        })
    }
}
