//! The places in groups, as the levels of a decision diagram.

use std::collections::{BTreeMap, BTreeSet, HashMap};

use super::neighbours::Neighbours;
use super::placement::Owner;
use super::{PlaceKind, Program};
use crate::design::Element;
use crate::id::{InstanceId, PlaceId, with_ids};
use crate::value::Value;

const FEW_INSTANCES: usize = 4;

/// How many instances an agent has, and one's number. Agents of which there are equally many are likely to
/// work in pairs. Others are not, and on one level their markings would multiply.
type Number = (usize, usize);

impl Program {
    /// `quiet` comes first, then the node's other places, then each agent that has one instance, beside its
    /// neighbours, and then a group for each instance number, with everything that is about those instances.
    /// Some of a group's devices, beliefs and links come just before it, each by itself. Links between
    /// nodes come before all those groups: what is in transit varies almost freely of the agents.
    pub fn levels(&self) -> Vec<Vec<PlaceId>> {
        let mut levels = BTreeMap::<_, Vec<_>>::new();
        let neighbours = Neighbours::find(self);
        let hosts: Vec<_> = (0..self.places.len()).map(|place| neighbours.host(place.into())).collect();
        let (numbers, ranks) = (self.instance_numbers(&hosts), neighbours.ranks());
        let all_are_few = numbers.iter().flatten().all(|&(count, _)| count <= FEW_INSTANCES);
        let owners = self.placement.iter().flat_map(|placement| &placement.places);
        let in_transit = self.places.iter().zip(owners).filter(|(_, owner)| **owner == Owner::Network);
        let crossing: BTreeSet<_> = in_transit.map(|(origin, _)| origin.element).collect();
        for ((place, origin), number) in with_ids::<PlaceId, _>(&self.places).zip(numbers) {
            // Devices change freely, so together they would multiply their agent's markings. Among many
            // instances, though, the diagram's height costs more than its width.
            let are_few = number.map_or(all_are_few, |(count, _)| count <= FEW_INSTANCES);
            let is_apart = match origin.element {
                _ if origin.kind == PlaceKind::Chain => false,
                Element::Device(..) => are_few || number.is_none(),
                Element::Belief(..) | Element::Link(_) => are_few,
                _ => false,
            };
            let crosses =
                is_apart && matches!(origin.element, Element::Link(_)) && crossing.contains(&origin.element);
            // A broadcast starts with the first instance, and saturation works best from the top down.
            let key = (
                place != self.quiet,
                number.is_some() && !crosses,
                number.map(std::cmp::Reverse),
                hosts[place.index()].filter(|_| number.is_none()).map(|host| ranks[host.index()]),
                std::cmp::Reverse(is_apart.then_some(origin.element)),
            );
            levels.entry(key).or_default().push(place);
        }
        levels.into_values().collect()
    }

    /// For each place that is about one of several instances, that instance's number. Left among the
    /// shared places, one such as `winner = Bidder[3]` would multiply the width of every level.
    fn instance_numbers(&self, hosts: &[Option<InstanceId>]) -> Vec<Option<Number>> {
        let alike = self.agents.chunk_by(|one, other| one.agent == other.agent);
        let of_instance: Vec<_> = alike
            .flat_map(|all| (0..all.len()).map(|number| (all.len() > 1).then_some((all.len(), number))))
            .collect();
        let by_name: HashMap<&str, _> =
            self.agents.iter().map(|it| it.name.as_str()).zip(&of_instance).collect();
        let number = |instance: Option<InstanceId>| of_instance[instance?.index()];
        let homes = self.places.iter().zip(hosts);
        let mut numbers: Vec<_> =
            homes.map(|(origin, &host)| number(origin.instance).or(number(host))).collect();
        for (value, place) in self.variables.iter().flat_map(|variable| &variable.values) {
            if let Value::Symbol(name) = value {
                numbers[place.index()] = numbers[place.index()].or_else(|| **by_name.get(&**name)?);
            }
        }
        // A point in a step is about an instance if all that may happen next is, and a fault if all
        // that causes it is.
        let kind = |place: usize| self.places[place].kind;
        let mut about: HashMap<usize, Option<Number>> = HashMap::new();
        for transition in &self.net.transitions {
            let inputs = transition.inputs.iter().map(|arc| arc.place.index());
            let mut touched = inputs.clone().filter_map(|place| numbers[place]);
            let only = touched.next().filter(|&first| touched.all(|number| number == first));
            let faults = transition
                .outputs
                .iter()
                .map(|arc| arc.place.index())
                .filter(|&it| kind(it) == PlaceKind::Fault);
            for place in inputs.filter(|&it| kind(it) == PlaceKind::Chain).chain(faults) {
                about
                    .entry(place)
                    .and_modify(|known| *known = known.filter(|_| *known == only))
                    .or_insert(only);
            }
        }
        about.into_iter().for_each(|(place, number)| numbers[place] = numbers[place].or(number));
        numbers
    }
}
