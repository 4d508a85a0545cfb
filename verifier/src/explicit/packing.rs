//! Markings as bit fields in words, and transitions as masks and additions on those words.

use netwright_model::id::{PlaceId, TransitionId, with_ids};
use netwright_model::net::{Net, Tokens, Transition};

#[derive(Clone, Copy)]
struct Field {
    word: usize,
    shift: u32,
    width: u32,
}

/// `words[word] & mask` must lie in `least..=most`.
#[derive(Clone, Copy)]
struct Test {
    word: usize,
    mask: u64,
    least: u64,
    most: u64,
}

struct Packed {
    enabled: Vec<Test>,
    /// Passed when no place outgrows its field; `None` if one always does.
    fits: Option<Vec<Test>>,
    /// Wrapping sums: the tests rule out any carry between fields.
    changes: Vec<(usize, u64)>,
}

/// A transition with its first tests, of the form `words[word] & mask >= least`, close at hand.
#[derive(Clone, Copy)]
struct Probe {
    id: TransitionId,
    has_more: bool,
    tests: [(usize, u64, u64); 2],
}

pub struct Packing {
    pub words: usize,
    /// Of listing the transitions that one marking enables.
    pub work: usize,
    fields: Vec<Field>,
    /// `None` for a transition that needs more tokens than a field can hold.
    transitions: Vec<Option<Packed>>,
    /// A transition is tried only while one chosen input place is marked. By bit: that place's
    /// whole mask, and the transitions that chose it.
    by_bit: Vec<(u64, usize)>,
    watchers: Vec<Vec<Probe>>,
    watched: Vec<u64>,
    sources: Vec<TransitionId>,
    one_bit: Vec<u64>,
    wide: Vec<Field>,
}

impl Field {
    fn largest(self) -> u64 {
        u64::MAX >> (64 - self.width)
    }

    fn read(self, words: &[u64]) -> Tokens {
        words[self.word] >> self.shift & self.largest()
    }

    fn mask(self) -> u64 {
        self.largest() << self.shift
    }
}

impl Test {
    fn passes(&self, words: &[u64]) -> bool {
        (words[self.word] & self.mask).wrapping_sub(self.least) <= self.most.wrapping_sub(self.least)
    }

    /// Tests that each allow a single value merge into one for their word.
    fn add_to(self, tests: &mut Vec<Self>) {
        match tests
            .iter_mut()
            .find(|it| it.word == self.word && it.least == it.most && self.least == self.most)
        {
            Some(merged) => {
                merged.mask |= self.mask;
                merged.least |= self.least;
                merged.most = merged.least;
            }
            None => tests.push(self),
        }
    }
}

pub fn bits(tokens: Tokens) -> u32 {
    (64 - tokens.leading_zeros()).max(1)
}

impl Packing {
    pub fn for_initial_marking(net: &Net) -> Self {
        Self::new(net, net.places.iter().map(|place| bits(place.initial)))
    }

    /// Room for `marking` too. A field that grows doubles, so that it seldom grows again.
    pub fn widened(&self, net: &Net, marking: &[Tokens]) -> Self {
        let width = |(field, &tokens): (&Field, &Tokens)| match tokens > field.largest() {
            true => bits(tokens).max(2 * field.width).min(64),
            false => field.width,
        };
        Self::new(net, self.fields.iter().zip(marking).map(width))
    }

    pub fn new(net: &Net, widths: impl Iterator<Item = u32>) -> Self {
        let (mut word, mut used) = (0, 0);
        let place = |width| {
            if used + width > 64 {
                (word, used) = (word + 1, 0);
            }
            used += width;
            Field { word, shift: used - width, width }
        };
        let fields: Vec<Field> = widths.map(place).collect();
        let words = word + 1;
        let mut packing = Self {
            words,
            work: 30 + 4 * words + net.transitions.len() / 2,
            transitions: net.transitions.iter().map(|transition| pack(&fields, transition)).collect(),
            by_bit: vec![(0, 0); words * 64],
            watchers: vec![Vec::new(); fields.len()],
            watched: vec![0; words],
            sources: Vec::new(),
            one_bit: vec![0; words],
            wide: Vec::new(),
            fields,
        };
        packing.choose_watchers(net);
        for (place, field) in with_ids::<PlaceId, _>(&packing.fields) {
            let first = field.word * 64 + field.shift as usize;
            packing.by_bit[first..first + field.width as usize].fill((field.mask(), place.index()));
            if field.width == 1 {
                packing.one_bit[field.word] |= field.mask();
            } else {
                packing.wide.push(*field);
            }
        }
        packing
    }

    /// A place that starts empty and that few transitions need is seldom marked to no purpose.
    fn choose_watchers(&mut self, net: &Net) {
        let mut readers = vec![0_usize; net.places.len()];
        net.transitions.iter().flat_map(|it| &it.inputs).for_each(|arc| readers[arc.place.index()] += 1);
        for (id, transition) in with_ids::<TransitionId, _>(&net.transitions) {
            let Some(Packed { enabled, .. }) = &self.transitions[id.index()] else { continue };
            let test = |at: usize| enabled.get(at).map_or((0, 0, 0), |it| (it.word, it.mask, it.least));
            let probe = Probe { id, has_more: enabled.len() > 2, tests: [test(0), test(1)] };
            let inputs = transition.inputs.iter().map(|arc| arc.place.index());
            match inputs.min_by_key(|&place| (net.places[place].initial > 0, readers[place])) {
                Some(place) => {
                    self.watchers[place].push(probe);
                    self.watched[self.fields[place].word] |= self.fields[place].mask();
                }
                None => self.sources.push(id),
            }
        }
    }

    #[inline]
    pub fn tokens(&self, words: &[u64], place: PlaceId) -> Tokens {
        self.fields[place.index()].read(words)
    }

    pub fn unpack(&self, words: &[u64]) -> Vec<Tokens> {
        (0..self.fields.len()).map(|place| self.tokens(words, place.into())).collect()
    }

    pub fn pack(&self, marking: &[Tokens]) -> Vec<u64> {
        let mut words = vec![0; self.words];
        for (field, tokens) in self.fields.iter().zip(marking) {
            words[field.word] |= tokens << field.shift;
        }
        words
    }

    /// The most tokens in one place, and the total.
    #[inline]
    pub fn measure(&self, words: &[u64]) -> (Tokens, u128) {
        let ones: u32 = words.iter().zip(&self.one_bit).map(|(word, mask)| (word & mask).count_ones()).sum();
        self.wide
            .iter()
            .map(|field| field.read(words))
            .fold((ones.min(1).into(), ones.into()), |(most, total), tokens| {
                (tokens.max(most), total + u128::from(tokens))
            })
    }

    /// Whether no place has fewer tokens in `larger` than in `smaller`.
    pub fn covers(&self, larger: &[u64], smaller: &[u64]) -> bool {
        larger.iter().zip(smaller).zip(&self.one_bit).all(|((large, small), mask)| small & !large & mask == 0)
            && self.wide.iter().all(|field| field.read(larger) >= field.read(smaller))
    }

    #[inline]
    pub fn list_enabled(&self, words: &[u64], enabled: &mut Vec<TransitionId>) {
        enabled.clear();
        enabled.extend(&self.sources);
        for (index, (word, watched)) in words.iter().zip(&self.watched).enumerate() {
            let mut marked = word & watched;
            while marked != 0 {
                let (mask, place) = self.by_bit[index * 64 + marked.trailing_zeros() as usize];
                marked &= !mask;
                for probe in &self.watchers[place] {
                    let mut passes = probe
                        .tests
                        .iter()
                        .fold(true, |all, &(word, mask, least)| all & (words[word] & mask >= least));
                    if probe.has_more && passes {
                        let mut tests =
                            self.transitions[probe.id.index()].iter().flat_map(|it| &it.enabled[2..]);
                        passes = tests.all(|test| test.passes(words));
                    }
                    // Adding and taking back is quicker than a branch that cannot be predicted.
                    enabled.push(probe.id);
                    enabled.truncate(enabled.len() - usize::from(!passes));
                }
            }
        }
    }

    /// Whether an enabled transition leaves every place within its field.
    #[inline]
    pub fn fits(&self, id: TransitionId, words: &[u64]) -> bool {
        let tests = self.transitions[id.index()].as_ref().and_then(|it| it.fits.as_ref());
        tests.is_some_and(|tests| tests.iter().all(|test| test.passes(words)))
    }

    /// Fires an enabled transition that fits.
    #[inline]
    pub fn apply(&self, id: TransitionId, words: &mut [u64]) {
        for &(word, change) in self.transitions[id.index()].iter().flat_map(|it| &it.changes) {
            words[word] = words[word].wrapping_add(change);
        }
    }

    /// Fires an enabled transition in place. False if the result needs a wider packing.
    pub fn fire(&self, id: TransitionId, words: &mut [u64]) -> bool {
        self.fits(id, words).then(|| self.apply(id, words)).is_some()
    }
}

fn pack(fields: &[Field], transition: &Transition) -> Option<Packed> {
    let mut packed = Packed { enabled: Vec::new(), fits: Some(Vec::new()), changes: Vec::new() };
    for arc in &transition.inputs {
        let field = fields[arc.place.index()];
        let least = (arc.weight <= field.largest()).then(|| arc.weight << field.shift)?;
        Test { word: field.word, mask: field.mask(), least, most: field.mask() }.add_to(&mut packed.enabled);
    }
    for (place, change) in crate::matrix::effect(transition) {
        let field = fields[place.index()];
        if change > 0 {
            match (u64::try_from(i128::from(field.largest()) - change), &mut packed.fits) {
                (Ok(room), Some(fits)) => {
                    Test { word: field.word, mask: field.mask(), least: 0, most: room << field.shift }
                        .add_to(fits)
                }
                _ => packed.fits = None,
            }
        }
        let change = (change as u64) << field.shift;
        match packed.changes.last_mut() {
            Some((word, sum)) if *word == field.word => *sum = sum.wrapping_add(change),
            _ => packed.changes.push((field.word, change)),
        }
    }
    Some(packed)
}
