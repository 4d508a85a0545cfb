//! How many connections the page holds, so that browsers cannot use up the node's descriptors or memory.

use std::{
    net::IpAddr,
    sync::{Arc, Weak},
};

use netwright_model::site::is_loopback;

const MOST: usize = 256;
/// From one address other than loopback, where a proxy speaks for everybody.
const MOST_EACH: usize = 16;

#[derive(Default)]
pub struct Admission(Vec<Weak<IpAddr>>);

impl Admission {
    /// The connection counts for as long as what this gives is kept.
    pub fn admit(&mut self, peer: IpAddr) -> Option<Arc<IpAddr>> {
        self.0.retain(|seat| seat.strong_count() > 0);
        let own = self.0.iter().filter_map(Weak::upgrade).filter(|other| **other == peer).count();
        let seat = (self.0.len() < MOST && (own < MOST_EACH || is_loopback(peer))).then(|| Arc::new(peer))?;
        self.0.push(Arc::downgrade(&seat));
        Some(seat)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn one_address_cannot_take_every_seat_and_a_seat_comes_back() {
        let mut admission = Admission::default();
        let mut take =
            |peer: [u8; 4]| -> Vec<_> { (0..300).filter_map(|_| admission.admit(peer.into())).collect() };
        let (first, second, proxy) = (take([192, 0, 2, 1]), take([192, 0, 2, 2]), take([127, 0, 0, 1]));
        assert_eq!([first.len(), second.len(), proxy.len()], [16, 16, 224]);
        assert!(take([192, 0, 2, 3]).is_empty());
        drop(first);
        assert_eq!(take([192, 0, 2, 3]).len(), 16);
    }
}
