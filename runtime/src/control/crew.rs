//! The nodes of a split site, which a client's name stands for together.

use std::{
    thread,
    time::{Duration, Instant},
};

use netwright_model::site::Node;
use netwright_model::words::bullets;

use super::{
    Amended, Amendment, Client, ClientError, Memories, Operation, Status, Stimulus, Unconfirmed,
    merging::{self, Sighting},
    whereabouts::Member,
};
use crate::{
    bundle::Bundle,
    record::{Record, Recorded},
};

/// No one node can tell of all changes, so they are all asked in turn.
const LOOK_EVERY: Duration = Duration::from_millis(150);

pub(super) struct Crew {
    /// The name that it goes by.
    name: String,
    pub members: Vec<(Member, Client)>,
}

/// What went wrong on each node, if anything did.
pub(super) fn all<T>(outcomes: Vec<(&str, Result<T, ClientError>)>) -> Result<Vec<T>, String> {
    let failures = outcomes.iter().filter_map(|(name, it)| Some(format!("{name}: {}", it.as_ref().err()?)));
    let failures: Vec<_> = failures.map(|it| it.replace('\n', "\n    ")).collect();
    match failures.is_empty() {
        true => Ok(outcomes.into_iter().filter_map(|(_, it)| it.ok()).collect()),
        false => Err(bullets(&failures)),
    }
}

/// As [`all`], with the actuators that the nodes left unconfirmed, after those that are `known`. One node's
/// failure must not hide another's open door.
pub(super) fn all_unconfirmed(
    mut known: Vec<Unconfirmed>,
    outcomes: Vec<(&str, Result<Vec<Unconfirmed>, ClientError>)>,
) -> Result<Vec<Unconfirmed>, String> {
    known.extend(outcomes.iter().filter_map(|(_, it)| it.as_ref().ok()).flatten().cloned());
    match all(outcomes) {
        Ok(_) => Ok(known),
        Err(failures) => Err(failures + &bullets(&known)),
    }
}

impl Crew {
    pub fn of(client: &Client, members: Vec<Member>) -> Result<Self, ClientError> {
        let reach = |it: Member| client.member(&it.name, it.host.as_ref()).map(|client| (it, client));
        let members = members.into_iter().map(reach).collect::<Result<_, _>>()?;
        Ok(Self { name: client.home().name().to_string(), members })
    }

    /// Asks all at once, so that a gateway that is slow to answer costs its time only once.
    pub fn each<T: Send>(
        &self,
        ask: impl Fn(usize, &Client) -> Result<T, ClientError> + Sync,
    ) -> Vec<(&str, Result<T, ClientError>)> {
        thread::scope(|scope| {
            let (ask, members) = (&ask, self.members.iter().enumerate());
            let threads: Vec<_> = members
                .map(|(at, (_, client))| thread::Builder::new().spawn_scoped(scope, move || ask(at, client)))
                .collect();
            let answers = threads.into_iter().map(|it| it?.join().unwrap_or(Err(ClientError::Misunderstood)));
            self.members.iter().map(|(member, _)| &member.name[..]).zip(answers).collect()
        })
    }

    pub fn everywhere<T: Send>(
        &self,
        what: &str,
        ask: impl Fn(&Client) -> Result<T, ClientError> + Sync,
    ) -> Result<Vec<T>, ClientError> {
        all(self.each(|_, client| ask(client)))
            .map_err(|failures| ClientError::Refused(format!("{what}:{failures}")))
    }

    /// For a question that is asked again and again: a gateway that is out of reach holds up no other.
    fn glance<T: Send>(
        &self,
        ask: impl Fn(&Client) -> Result<T, ClientError> + Sync,
    ) -> Vec<(&str, Result<T, ClientError>)> {
        self.each(|_, client| client.outage().map_or_else(|| ask(client), |error| Err(error.into())))
    }

    pub fn holder(&self, role: &str) -> Option<&Client> {
        let has_it = |member: &Member| member.roles.iter().any(|own| own == role);
        self.members.iter().find(|(member, _)| has_it(member)).map(|(_, client)| client)
    }

    pub fn next_status(&self, seen: u64, patience: Duration) -> Result<Option<Status>, ClientError> {
        let began = Instant::now();
        loop {
            let sightings: Vec<Sighting> = match patience.is_zero() {
                true => self.each(|_, client| client.status()),
                false => self.glance(Client::status),
            };
            let status = merging::status(&self.name, &self.members, sightings)?;
            if status.as_ref().map_or(0, |it| it.revision) != seen || began.elapsed() >= patience {
                return Ok(status);
            }
            thread::sleep(LOOK_EVERY);
        }
    }

    pub fn log(&self) -> Result<Vec<super::LogLine>, ClientError> {
        let logs = self.everywhere("the logs of these nodes cannot be read", Client::log)?;
        Ok(merging::lines(self.members.iter().map(|(member, _)| &member.name[..]).zip(logs)))
    }

    pub fn memories(&self, known: Option<netwright_model::program::Digest>) -> Result<Memories, ClientError> {
        // Of all or none, since a caller pairs them by position with the methods that it has.
        let answers = all(self.glance(|client| client.memories(known.clone())))
            .map_err(|failures| ClientError::Refused(format!("these nodes cannot be asked:{failures}")))?;
        merging::memories(answers.into_iter()).ok_or(ClientError::Misunderstood)
    }

    pub fn stop(&self) -> Result<Option<Vec<Unconfirmed>>, ClientError> {
        let stopped = self.each(|_, client| client.stop());
        let had_run = stopped.iter().any(|(_, it)| matches!(it, Ok(Some(_))));
        let stopped = stopped.into_iter().map(|(name, it)| (name, it.map(Option::unwrap_or_default)));
        let what = "these nodes were not stopped, though any others were";
        let unconfirmed = all_unconfirmed(Vec::new(), stopped.collect())
            .map_err(|failures| ClientError::Refused(format!("{what}:{failures}")))?;
        Ok(had_run.then_some(unconfirmed))
    }

    /// Each node has all the tables. One that cannot be reached does not keep the change from the others.
    pub fn amend(&self, amendment: &Amendment) -> Amended {
        let answers = self.each(|_, client| client.amend(amendment.clone()));
        let count = |wanted| answers.iter().filter(|(_, it)| it.as_ref().ok() == Some(&wanted)).count();
        let is_taken = count(Amended::Taken) > 0;
        if count(Amended::OtherDesign) == answers.len() {
            return Amended::OtherDesign;
        }
        let taken = |answer| match answer {
            Amended::Taken => Ok(()),
            Amended::OtherDesign => Err(ClientError::Refused("it does not run this design".to_owned())),
            Amended::Refused(reason) | Amended::Partly(reason) => Err(ClientError::Refused(reason)),
        };
        match all(answers.into_iter().map(|(name, answer)| (name, answer.and_then(taken))).collect()) {
            Ok(_) => Amended::Taken,
            Err(failures) if is_taken => Amended::Partly(failures),
            Err(failures) => Amended::Refused(format!("none of its nodes took the change:{failures}")),
        }
    }

    pub fn stimulate(&self, role: &str, stimulus: Stimulus) -> Result<(), ClientError> {
        let first = self.members.first().map(|(_, client)| client);
        self.holder(role).or(first).ok_or(ClientError::Misunderstood)?.stimulate(role, stimulus)
    }

    /// To the nodes whose agents take it, so that one that is down keeps it from no other's.
    fn send(&self, input: String) -> Result<String, ClientError> {
        let mut members = self.members.clone();
        if members.iter().any(|(member, _)| member.inputs.contains(&input)) {
            members.retain(|(member, _)| member.inputs.contains(&input));
        }
        let lines = Self { name: self.name.clone(), members }
            .everywhere("these nodes did not take the input, though any others did", |client| {
                client.operate(Operation::Send { input: input.clone() })
            });
        Ok(lines?.pop().unwrap_or_default())
    }

    pub fn operate(&self, operation: Operation) -> Result<String, ClientError> {
        let (number, answer) = match operation {
            Operation::Send { input } => return self.send(input),
            Operation::Answer { number, answer } => (number, answer),
        };
        let (own, at) = (number / Node::MOST as u64, number as usize % Node::MOST);
        let closed = || ClientError::Refused(Operation::CLOSED.to_owned());
        let (_, client) = self.members.get(at).ok_or_else(closed)?;
        client.operate(Operation::Answer { number: own, answer })
    }

    /// As they were before they were shared out.
    pub fn last_two(&self) -> Result<Option<[Bundle; 2]>, ClientError> {
        let pairs = self.everywhere("these nodes cannot be asked", Client::last_two)?;
        let stayed =
            pairs.into_iter().zip(&self.members).filter(|(_, (member, _))| member.joined_with.is_none());
        let pair =
            stayed.filter_map(|(pair, _)| pair).find(|pair| pair.iter().all(|bundle| bundle.joint.is_some()));
        Ok(pair.map(|pair| pair.map(Bundle::into_whole)))
    }

    /// Of the present run.
    pub fn record(&self) -> Result<Option<Record>, ClientError> {
        let Some((_, first)) = self.members.first() else { return Ok(None) };
        let Some(Bundle { program, digest, drawing, .. }) = first.present()?.map(Bundle::into_whole) else {
            return Ok(None);
        };
        let read = || {
            self.everywhere(
                "the nodes' records cannot be put together; read each by itself with --node",
                |client| {
                    let mut record = client
                        .record()?
                        .ok_or_else(|| ClientError::NotRunning(client.home().name().clone()))?;
                    Ok(record.last_run(&digest)?)
                },
            )
        };
        // What led to anything in the first reading is on disk by the second.
        let (earlier, later) = (read()?, read()?);
        let needed: Vec<_> = earlier.iter().map(|page| page.entries.len()).collect();
        Ok(Some(Record::braided(Recorded { program, drawing }, later, &needed)?))
    }
}

#[cfg(test)]
mod tests {
    use netwright_model::device::DeviceState;

    use super::*;

    #[test]
    fn a_node_that_fails_hides_no_open_door_of_another() {
        let open = |role: &str| vec![Unconfirmed { role: role.to_owned(), safe: DeviceState::Locked }];
        let outcomes = vec![("east", Err(ClientError::Misunderstood)), ("west", Ok(open("gate")))];
        let said = all_unconfirmed(open("hatch"), outcomes).unwrap_err();
        assert!(["east: ", "gate did not", "hatch did not"].iter().all(|it| said.contains(it)), "{said}");
    }
}
