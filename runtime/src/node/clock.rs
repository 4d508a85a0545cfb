//! The time that a run's timers count, and how much of it has passed while the node was down.
//!
//! The time of day is no witness. It can be set, and a machine with no battery for its clock starts
//! from the time of its last shutdown.

use std::{
    fs,
    path::Path,
    sync::LazyLock,
    time::{Duration, Instant},
};

use serde::{Deserialize, Serialize};

use super::journal::unix_millis;
use crate::{engine::Millis, os};

/// An outage that no clock can measure is taken to be at least this long.
const UNKNOWN_OUTAGE: Millis = 60 * 60 * 1000;
/// systemd-timesyncd makes this once a server has given it the time. It is gone after a reboot.
const SYNCHRONISED: &str = "/run/systemd/timesync/synchronized";

static BOOT: LazyLock<Option<String>> =
    LazyLock::new(|| Some(fs::read_to_string("/proc/sys/kernel/random/boot_id").ok()?.trim().to_owned()));

#[derive(Clone, Copy, PartialEq)]
pub struct Clock {
    pub started: Instant,
    origin: Millis,
}

/// One moment, on a run's clock and on each of the machine's.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Stamp {
    pub run: Millis,
    pub boot: Option<String>,
    pub since_boot: Millis,
    pub unix_millis: u64,
    pub is_synchronised: bool,
}

#[derive(Debug, PartialEq, Eq)]
pub enum Outage {
    Measured(Millis),
    AtLeast(Millis),
}

impl Clock {
    pub fn starting_at(origin: Millis) -> Self {
        Self { started: Instant::now(), origin }
    }

    pub fn now(self) -> Millis {
        self.origin.saturating_add(self.started.elapsed().as_millis() as Millis)
    }

    pub fn instant(self, time: Millis) -> Option<Instant> {
        self.started.checked_add(Duration::from_millis(time.saturating_sub(self.origin)))
    }

    pub fn stamp(self) -> Stamp {
        Stamp {
            run: self.now(),
            boot: BOOT.clone(),
            since_boot: os::since_boot().as_millis() as Millis,
            unix_millis: unix_millis(),
            is_synchronised: Path::new(SYNCHRONISED).exists(),
        }
    }
}

impl Stamp {
    pub fn outage_until(&self, now: &Self) -> Outage {
        let is_same_boot = self.boot.is_some() && self.boot == now.boot;
        if let Some(time) = now.since_boot.checked_sub(self.since_boot).filter(|_| is_same_boot) {
            return Outage::Measured(time);
        }
        match now.unix_millis.checked_sub(self.unix_millis) {
            Some(time) if self.is_synchronised && now.is_synchronised => Outage::Measured(time),
            time => Outage::AtLeast(time.unwrap_or(0).max(now.since_boot).max(UNKNOWN_OUTAGE)),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::{Outage::*, *};

    #[test]
    fn the_time_of_day_measures_an_outage_only_across_a_reboot_and_if_a_server_set_it_on_both_sides() {
        let stamp = |boot: Option<&str>, since_boot, unix_millis, is_synchronised| Stamp {
            run: 0,
            boot: boot.map(str::to_owned),
            since_boot,
            unix_millis,
            is_synchronised,
        };
        let (a, b, hour) = (Some("a"), Some("b"), UNKNOWN_OUTAGE);
        for (then, now, outage) in [
            (stamp(a, 100, 5000, true), stamp(a, 9100, 0, true), Measured(9000)),
            (stamp(a, 100, 5000, false), stamp(a, 300, 9 * hour, false), Measured(200)),
            (stamp(a, 100, 5000, true), stamp(b, 300, 8000, true), Measured(3000)),
            (stamp(a, 100, 5000, true), stamp(b, 300, 8000, false), AtLeast(hour)),
            (stamp(a, 100, 5000, false), stamp(b, 300, 8000, true), AtLeast(hour)),
            (stamp(a, 100, 5000, true), stamp(b, 300, 4000, true), AtLeast(hour)),
            (stamp(None, 100, 5000, false), stamp(None, 300, 5200, false), AtLeast(hour)),
            (stamp(a, 100, 0, false), stamp(b, 300, 9 * hour, false), AtLeast(9 * hour)),
            (stamp(a, 100, 5000, false), stamp(b, 2 * hour, 0, false), AtLeast(2 * hour)),
        ] {
            assert_eq!(then.outage_until(&now), outage, "from {then:?} to {now:?}");
        }
    }
}
