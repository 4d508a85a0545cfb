//! What checking and running have to say about the elements of a design.

use std::collections::BTreeMap;

use netwright_model::design::Element;
use netwright_model::net::Marking;
use netwright_model::problem::Problem;
use netwright_model::program::Program;

use crate::analysis::{Finding, Repair, Standing};
use crate::diagram::{Captions, Mark};

#[derive(Default)]
pub struct Overlay<'a> {
    pub captions: Captions,
    pub repairs: &'a [Repair],
    problems: BTreeMap<Element, Vec<&'a Problem>>,
    findings: BTreeMap<Element, Vec<&'a Finding>>,
    marks: BTreeMap<Element, Vec<Mark>>,
}

impl<'a> Overlay<'a> {
    pub fn new(problems: &'a [Problem], findings: &'a [Finding]) -> Self {
        let mut overlay = Self::default();
        overlay.add_problems(problems);
        for finding in findings {
            let mark = if finding.standing() == Standing::Violated { Mark::Error } else { Mark::Warning };
            for &element in &finding.elements {
                overlay.findings.entry(element).or_default().push(finding);
                overlay.mark(element, mark);
            }
        }
        overlay
    }

    pub fn add_problems(&mut self, problems: &'a [Problem]) {
        for problem in problems {
            self.problems.entry(problem.element).or_default().push(problem);
            self.mark(problem.element, Mark::Error);
        }
    }

    /// An agent carries the faults of everything in it.
    pub fn mark(&mut self, element: Element, mark: Mark) {
        let owner = element.agent().map(Element::Agent).filter(|_| mark <= Mark::Error);
        for marks in [element].into_iter().chain(owner) {
            let marks = self.marks.entry(marks).or_default();
            if let Err(at) = marks.binary_search(&mark) {
                marks.insert(at, mark);
            }
        }
    }

    /// Lights the active states, and names one of them under each agent that has a single instance.
    pub fn light(&mut self, program: &Program, marking: &Marking) {
        program.active_states(marking).into_iter().for_each(|element| self.mark(element, Mark::Lit));
        for instance in program.agents.iter().filter(|it| !it.name.ends_with(']')) {
            let name = instance.active_states(marking).next().map(|(_, name)| name.to_owned());
            self.captions.extend(name.map(|name| (Element::Agent(instance.agent), name)));
        }
    }

    /// In order of precedence, the strongest last.
    pub fn marks_of(&self, element: Element) -> &[Mark] {
        self.marks.get(&element).map_or(&[], Vec::as_slice)
    }

    pub fn problems_of(&self, element: Element) -> &[&'a Problem] {
        self.problems.get(&element).map_or(&[], Vec::as_slice)
    }

    pub fn findings_of(&self, element: Element) -> &[&'a Finding] {
        self.findings.get(&element).map_or(&[], Vec::as_slice)
    }
}
