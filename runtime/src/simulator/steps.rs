//! What each of a scenario's steps does to the world.

use std::sync::Arc;

use netwright_model::addressee::Addressee;
use netwright_model::device::{DeviceEvent, DeviceKind};
use netwright_model::scenario::{Lasting, Step};
use netwright_model::tag::TagId;

use super::{StepError, World};
use crate::engine::{Asked, Event};
use crate::names;

impl World {
    /// An expectation is passed over, though its time goes by.
    pub(super) fn apply(&mut self, step: &Step, is_stepping: bool) -> Result<(), StepError> {
        self.engine.fault().map_or(Ok(()), |reason| Err(StepError::Fault(reason.to_owned())))?;
        self.engine.set_stepping(is_stepping);
        let program = Arc::clone(self.engine.program());
        let role = |name: &String, fits: &dyn Fn(DeviceKind) -> bool| {
            let role = names::role(&program, name)?;
            let kind = program.roles[role.index()].kind;
            if fits(kind) { Ok(role) } else { Err(StepError::WrongKind(name.clone(), kind)) }
        };
        if let Step::Take(cause) = step {
            let (id, _) = self
                .choices()
                .into_iter()
                .find(|(_, other)| other == cause)
                .ok_or_else(|| StepError::NoSuchStep(cause.clone()))?;
            self.engine.take_step(id);
            if !is_stepping {
                self.settle();
            }
            self.collect();
            return Ok(());
        }
        self.settle();
        match step {
            Step::Show(reader, tag) | Step::Remove(reader, tag) => {
                let role = role(reader, &|kind| kind.events().contains(&DeviceEvent::Arrived))?;
                if matches!(step, Step::Remove(..)) {
                    self.sense(role, Event::TagLeft(role, tag.clone()));
                } else {
                    self.show(role, tag);
                }
            }
            Step::ShowOneOf(reader, list, number) => {
                names::list(&program, list)?;
                let tag = number.checked_sub(1).and_then(|at| self.valid_tags(list).nth(at).cloned());
                let tag = tag.ok_or_else(|| StepError::NoSuchTag(list.clone(), *number))?;
                self.show(role(reader, &|kind| kind.events().contains(&DeviceEvent::Arrived))?, &tag);
            }
            Step::Report(device, state) => {
                self.report(role(device, &|kind| kind.reports().contains(state))?, *state)
            }
            Step::Measure(device, quantity, _) | Step::Blank(device, quantity) => {
                let amount = if let Step::Measure(.., amount) = step { Some(*amount) } else { None };
                let role = role(device, &|kind| kind.readings().contains(quantity))?;
                self.sense(role, Event::Measured(role, *quantity, amount))
            }
            Step::Press(button, event) => {
                let fits = |kind: DeviceKind| kind.events().contains(event) && !event.has_tag();
                let role = role(button, &fits)?;
                self.sense(role, Event::Pressed(role, *event))
            }
            Step::Send(input) => self.tell(Event::Operator(names::input(&program, input)?)),
            Step::Answer(person, word) => self.tell(self.answer(person, word)?),
            Step::Silence(device) | Step::Mend(device) => {
                self.silence(role(device, &|_| true)?, matches!(step, Step::Silence(_)))
            }
            Step::End(device, done) => {
                let role = role(device, &DeviceKind::is_actuator)?;
                let order = self.devices[role.index()].order.take_if(|order| order.command.is_some());
                self.end(role, order.ok_or_else(|| StepError::NoCommand(device.clone()))?, *done);
            }
            Step::Put(table, cells) => self.put(table, cells)?,
            Step::Restart(Lasting(down)) => self.restart(*down)?,
            Step::Wait(Lasting(time)) | Step::Within(Lasting(time), _) | Step::For(Lasting(time), _) => {
                _ = self.wait(*time, &mut |_| false)?
            }
            Step::Take(_) | Step::Expect(_) | Step::Logged(_) => {}
            Step::Asked(..) | Step::Told(..) | Step::Tasks(..) => {}
        }
        Ok(())
    }

    /// The step that shows a tag: by its place in a list if it has one, since cards come and go.
    pub fn showing(&self, reader: String, tag: TagId) -> Step {
        let mut lists = self.engine.program().lists.iter();
        match lists.find_map(|list| Some((list, self.valid_tags(list).position(|it| *it == tag)?))) {
            Some((list, at)) => Step::ShowOneOf(reader, list.clone(), at + 1),
            None => Step::Show(reader, tag),
        }
    }

    fn answer(&self, person: &str, word: &str) -> Result<Event, StepError> {
        let program = self.engine.program();
        // `Door[2].porter` names an asker, and so is no addressee.
        let (name, selector) = person
            .parse::<Addressee>()
            .ok()
            .filter(|it| program.people().contains(&it.kind[..]))
            .map_or((person.to_owned(), None), |it| (it.kind, it.selector));
        let meant = names::questions(program, &name)?;
        let is_meant = |asked: &&Asked| {
            meant.contains(&asked.question)
                && (selector.is_none() || asked.selector.is_none() || asked.selector == selector)
        };
        let answers = self.engine.questions().filter(is_meant).filter_map(|asked| {
            let question = &program.questions[asked.question.index()];
            Some((asked.number, question.answers.iter().position(|answer| answer == word)?))
        });
        let (number, answer) =
            answers.min().ok_or_else(|| StepError::NoQuestion(person.to_owned(), word.to_owned()))?;
        Ok(Event::Answered { number, answer })
    }
}
