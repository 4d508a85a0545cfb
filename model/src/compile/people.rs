//! Lowers questions to people, and the inputs that an operator sends.

use super::Compiler;
use super::graph::Point;
use crate::design::Element;
use crate::expr::Expr;
use crate::id::{PersonId, with_ids};
use crate::program::{Addressing, Input, NodeId, NoteKind, Source, Work};
use crate::resolve::{Question, Ref, TIMEOUT, Trigger};

impl Compiler<'_> {
    pub(super) fn addressing(&self, person: PersonId, selector: Option<&Expr<Ref>>) -> Box<Addressing> {
        let (kind, selector) =
            (self.design.people[person.index()].clone(), selector.map(|it| self.locate(it)));
        Box::new(Addressing { by: self.instance, kind, selector })
    }

    pub(super) fn ask(
        &mut self,
        at: usize,
        selector: Option<Expr<Source>>,
        parts: Vec<Expr<Source>>,
        next: Point,
    ) -> Point {
        let (person, places) = (self.behaviour().questions[at].person, &self.own().questions[at]);
        let (_, none) = self.own().asked[&person];
        let note = self
            .graph
            .note(NoteKind::Action, format!("{} asks {}", self.name(), self.design.people[person.index()]));
        let work = Work::Ask(places.id, selector.map(Box::new), parts);
        let edge = self.graph.before(next).shift(none, places.open).does(work);
        let next = edge.does(Work::StartTimer(places.timer)).says(note).from;
        self.withdraw_questions(|question| question.person == person, next)
    }

    fn close_question(&mut self, at: usize, next: Point) -> Point {
        let (places, (_, none)) =
            (&self.own().questions[at], self.own().asked[&self.behaviour().questions[at].person]);
        self.graph
            .before(next)
            .shift(places.open, none)
            .does(Work::Withdraw(places.id))
            .does(Work::CancelTimer(places.timer))
            .from
    }

    pub(super) fn withdraw_questions(&mut self, which: impl Fn(&Question) -> bool, next: Point) -> Point {
        let (own, questions) = (self.own(), &self.behaviour().questions);
        own.asked.iter().fold(next, |next, (person, (variable, _))| {
            let chosen =
                (0..questions.len()).filter(|&at| questions[at].person == *person && which(&questions[at]));
            let closings: Vec<_> =
                chosen.map(|at| (own.questions[at].open, self.close_question(at, next))).collect();
            let closing = |place| {
                closings.iter().find(|(open, _)| *open == place).map_or(next, |(_, closing)| *closing)
            };
            if closings.is_empty() { next } else { self.graph.switch(*variable, closing) }
        })
    }

    pub(super) fn take_answers(&mut self) {
        for (at, (question, places)) in
            self.behaviour().questions.iter().zip(&self.own().questions).enumerate()
        {
            let (person, agent) = (&self.design.people[question.person.index()], self.name());
            let answers = question.answers.iter().enumerate();
            let answers = answers.map(|(nth, word)| {
                (Input::Answer(places.id, nth), word.as_str(), format!("{person} answers {word} to {agent}"))
            });
            for (input, word, cause) in answers.chain([(
                Input::Timer(places.timer),
                TIMEOUT,
                format!("{person} does not answer {agent} in time"),
            )]) {
                let trigger = Trigger::Answer(question.person, word.to_owned());
                let step = self.offer_event(Some(question.region), &format!("{person}.{word}"), &[trigger]);
                let (step, kind) = (
                    self.close_question(at, step),
                    if word == TIMEOUT { NoteKind::Timer } else { NoteKind::Cause },
                );
                self.input(input, kind, cause, step).need(places.open);
            }
        }
    }

    pub(super) fn take_operator_inputs(&mut self) {
        for (&input, &flag) in &self.own().inputs {
            let name = &self.design.inputs[input.index()];
            let step = self.offer_event(None, name, &[Trigger::Operator(input)]);
            self.take_flag(flag, format!("{} takes {name}", self.name()), step);
        }
    }

    pub(super) fn pass_on_operator_inputs(&mut self, node: NodeId) {
        let places = self.places;
        for (input, name) in with_ids(&self.design.inputs) {
            self.within(Element::Input(input), |this| {
                let here = with_ids(&places.instances).filter(|&(id, _)| places.homes.of(id) == node);
                let flags = here.filter_map(|(_, own)| own.inputs.get(&input));
                let step = flags.fold(places.ready, |next, flag| {
                    this.graph.before(next).shift(flag.down, flag.up).take(places.quiet).from
                });
                this.input(
                    Input::Operator(input),
                    NoteKind::Cause,
                    format!("The operator sends {name}{}", places.homes.on(node)),
                    step,
                );
            });
        }
    }
}
