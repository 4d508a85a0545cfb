//! The numbers that devices report and are set to.

use std::cmp::Ordering;
use std::fmt;
use std::hash::{Hash, Hasher};
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use crate::value::Value;

/// A finite number.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(try_from = "f64", into = "f64")]
pub struct Amount(f64);

#[derive(Debug, PartialEq, Eq, thiserror::Error)]
#[error("`{0}` is not a number such as 21.5")]
pub struct BadAmount(String);

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
pub enum Quantity {
    Temperature,
    Setpoint,
    Humidity,
    Illuminance,
    Charge,
    Level,
    /// In whatever unit the device has.
    Value,
}

impl Amount {
    pub fn new(number: f64) -> Option<Self> {
        Value::number(number).as_number().map(Self)
    }

    pub fn get(self) -> f64 {
        self.0
    }
}

impl Quantity {
    /// Its name in a label.
    pub fn word(self) -> &'static str {
        match self {
            Self::Temperature => "temperature",
            Self::Setpoint => "setpoint",
            Self::Humidity => "humidity",
            Self::Illuminance => "illuminance",
            Self::Charge => "charge",
            Self::Level => "level",
            Self::Value => "value",
        }
    }

    /// With its space, to follow a number.
    pub fn unit(self) -> &'static str {
        match self {
            Self::Temperature | Self::Setpoint => " °C",
            Self::Humidity | Self::Charge | Self::Level => " %",
            Self::Illuminance => " lx",
            Self::Value => "",
        }
    }

    /// As in "temperature 21.5 °C".
    pub fn describe(self, amount: Amount) -> String {
        format!("{} {amount}{}", self.word(), self.unit())
    }
}

impl Eq for Amount {}

impl Ord for Amount {
    fn cmp(&self, other: &Self) -> Ordering {
        self.0.total_cmp(&other.0)
    }
}

impl PartialOrd for Amount {
    fn partial_cmp(&self, other: &Self) -> Option<Ordering> {
        Some(self.cmp(other))
    }
}

impl Hash for Amount {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.to_bits().hash(state);
    }
}

impl TryFrom<f64> for Amount {
    type Error = BadAmount;

    fn try_from(number: f64) -> Result<Self, BadAmount> {
        Self::new(number).ok_or_else(|| BadAmount(number.to_string()))
    }
}

impl From<Amount> for f64 {
    fn from(amount: Amount) -> Self {
        amount.0
    }
}

impl FromStr for Amount {
    type Err = BadAmount;

    fn from_str(text: &str) -> Result<Self, BadAmount> {
        text.parse().ok().and_then(Self::new).ok_or_else(|| BadAmount(text.to_owned()))
    }
}

impl fmt::Display for Amount {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}
