//! Knows where each wearer of a tag was last seen, and who is nearest to a place.

use std::collections::BTreeMap;
use std::sync::Arc;

use netwright_model::program::cases::{Locator as Drawn, column, field};
use netwright_model::program::reasoner::Call;
use netwright_model::tag::TagId;
use netwright_model::value::Value;
use serde::{Deserialize, Serialize};

use super::publish;
use super::rows::{self, Key, Row};
use crate::engine::Millis;
use crate::reasoning::{Record, short};

#[derive(Clone)]
pub struct Locator {
    drawn: Arc<Drawn>,
    pub map: Arc<Map>,
}

/// With the names that the site's tables had at the last review.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Map {
    pub places: BTreeMap<Key, String>,
    /// Each table's name and its people.
    pub groups: Vec<(String, Vec<Person>)>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Person {
    key: Key,
    pub name: String,
    band: Option<TagId>,
    /// A place, and a time on the minds' clock.
    pub seen: Option<(Key, Millis)>,
}

fn band(value: &Value) -> Option<TagId> {
    if let Value::Tag(tag) = value { Some(tag.clone()) } else { None }
}

impl Locator {
    pub fn new(drawn: &Arc<Drawn>, map: Map) -> Self {
        Self { drawn: Arc::clone(drawn), map: Arc::new(map) }
    }

    pub fn call(
        &mut self,
        call: Call,
        belief: &mut Value,
        arguments: &[Value],
        now: Millis,
        tables: &[Value],
    ) -> Vec<String> {
        let (mut nearest, mut reasons) = (Record::of(belief).get(field::NEAREST).clone(), Vec::new());
        match (call, arguments) {
            (Call::Seen, [Value::Tag(tag), place]) => {
                let place = rows::key(place).filter(|it| self.map.places.contains_key(it));
                let people = Arc::make_mut(&mut self.map).groups.iter_mut().flat_map(|(_, people)| people);
                people
                    .filter(|it| it.band.as_ref() == Some(tag))
                    .for_each(|it| it.seen = place.map(|at| (at, now)));
            }
            (Call::Find, [people, place]) => {
                let (found, why) = self.find(people, rows::key(place), now, tables);
                (nearest, reasons) = (found.map(rows::value).unwrap_or_default(), vec![why]);
            }
            (Call::Review, _) => self.follow(tables),
            _ => {}
        }
        let at = self
            .sightings()
            .into_iter()
            .map(|(tag, (place, _))| (Value::Tag(tag.clone()), rows::value(place)));
        publish(belief, [(field::AT, Value::table(at)), (field::NEAREST, nearest)], &reasons);
        reasons
    }

    fn sightings(&self) -> BTreeMap<&TagId, (Key, Millis)> {
        self.map
            .groups
            .iter()
            .flat_map(|(_, people)| people)
            .filter_map(|it| it.band.as_ref().zip(it.seen))
            .collect()
    }

    /// A sighting stays with its person, whoever gets their band.
    fn follow(&mut self, tables: &[Value]) {
        let table = rows::table(tables, self.drawn.places);
        let places: BTreeMap<_, _> =
            rows::all(table).map(|(key, _)| (key, rows::name(table, "place", key))).collect();
        let groups = self.drawn.people.iter().map(|(group, id)| {
            let before = self.map.groups.iter().find(|(name, _)| name == group).map_or(&[][..], |(_, it)| it);
            let table = rows::table(tables, *id);
            let person = |(key, row): (Key, Row)| {
                let seen = before.binary_search_by_key(&key, |it| it.key).ok().and_then(|at| before[at].seen);
                let seen = seen.filter(|(place, _)| places.contains_key(place));
                Person {
                    key,
                    name: rows::name(table, "person", key),
                    band: band(row.get(column::BAND)),
                    seen,
                }
            };
            (group.clone(), rows::all(table).map(person).collect())
        });
        self.map = Arc::new(Map { groups: groups.collect(), places });
    }

    /// Of equally near people it takes the one who was seen last, and if it has seen none, the first.
    fn find(
        &self,
        people: &Value,
        place: Option<Key>,
        now: Millis,
        tables: &[Value],
    ) -> (Option<Key>, String) {
        let (places, sightings) = (rows::table(tables, self.drawn.places), self.sightings());
        let position = |place| rows::find(places, place).map(Row::position).unwrap_or_default();
        let target = place.map(position).unwrap_or_default();
        let known = rows::all(people).filter_map(|(key, row)| {
            let (at, time) = *sightings.get(&band(row.get(column::BAND))?)?;
            Some(((rows::distance(&target, &position(at))?, now.saturating_sub(time)), key, at))
        });
        let nearest = known.min_by(|one, other| one.0.0.total_cmp(&other.0.0).then(one.0.1.cmp(&other.0.1)));
        let place = place.map_or("that place".to_owned(), |it| rows::name(places, "place", it));
        let name = |key| rows::name(people, "person", key);
        match (nearest, rows::all(people).next()) {
            (Some(((distance, age), key, at)), _) => {
                let (at, distance, minutes) =
                    (rows::name(places, "place", at), short(distance), age / 60_000);
                let why = format!(
                    "{} is nearest to {place}: seen at {at} {minutes} min ago, at a distance of {distance}",
                    name(key)
                );
                (Some(key), why)
            }
            (None, Some((key, _))) => (
                Some(key),
                format!("nobody is known to be near {place}, so {} is taken, as the first", name(key)),
            ),
            (None, None) => (None, format!("there is nobody to send to {place}")),
        }
    }
}
