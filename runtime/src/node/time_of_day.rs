//! The time that a run's schedules and last days go by, and whether it can be believed.
//!
//! A machine with no battery for its clock starts from 1970, or from the time of its last shutdown.
//! Either could open a door out of hours, or to a card that has expired.

use std::fs;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::clock::Stamp;

/// The seconds on the clock that runs while the machine is off, if it has one.
const HARDWARE_CLOCK: &str = "/sys/class/rtc/rtc0/since_epoch";
const AGREES_WITHIN_SECONDS: u64 = 60;
/// A clock that has moved this far against the time since boot has been set.
const LEAST_STEP_MILLIS: u128 = 1000;

#[derive(Clone, Serialize, Deserialize)]
pub struct TimeOfDay {
    /// Tags expire as of its day. Only a deployment sets it back, so no clock revives one.
    pub latest: Timestamp,
    /// Since when nothing has vouched for the clock.
    #[serde(default, skip_serializing_if = "Option::is_none")]
    doubt: Option<Stamp>,
}

/// Not so on a machine that has no hardware clock, or has had to move on from one that lost its time.
pub fn agrees_with_hardware_clock() -> bool {
    let seconds = fs::read_to_string(HARDWARE_CLOCK).ok().and_then(|text| text.trim().parse().ok());
    seconds.is_some_and(|it| Timestamp::now().as_second().abs_diff(it) <= AGREES_WITHIN_SECONDS)
}

impl TimeOfDay {
    /// Whoever deploys vouches for the clock.
    pub fn as_it_is() -> Self {
        Self { latest: Timestamp::now(), doubt: None }
    }

    /// For a run that last ran `then`.
    pub fn resumed(&self, then: &Stamp, now: &Stamp, has_hardware_clock: bool) -> Self {
        let mut doubt = self.doubt.clone();
        let has_kept_time = has_hardware_clock && doubt.is_none() && now.unix_millis >= then.unix_millis;
        if then.boot != now.boot && !has_kept_time {
            doubt = Some(now.clone());
        }
        let mut resumed = Self { latest: self.latest.max(Timestamp::now()), doubt };
        resumed.trust_if_set(now);
        resumed
    }

    pub fn is_doubted(&self) -> bool {
        self.doubt.is_some()
    }

    /// Says whether the doubt has just ended.
    pub fn trust_if_set(&mut self, now: &Stamp) -> bool {
        let booted = |at: &Stamp| i128::from(at.unix_millis) - i128::from(at.since_boot);
        let is_set =
            |then: &mut Stamp| now.is_synchronised || booted(then).abs_diff(booted(now)) >= LEAST_STEP_MILLIS;
        self.doubt.take_if(is_set).is_some()
    }

    /// While the clock is doubted, any last day may have passed.
    pub fn for_tags(&self) -> Timestamp {
        if self.is_doubted() { Timestamp::MAX } else { self.latest }
    }
}
