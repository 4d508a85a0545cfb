//! A message from the broker, which is parsed once however many roles read it.

use std::cell::OnceCell;

use serde::Deserialize;
use serde_json::Value;

/// No device's state is larger, and a tree of JSON takes many times its text.
const LARGEST_STATE: usize = 256 << 10;

pub struct Message<'a> {
    pub topic: &'a str,
    pub payload: &'a [u8],
    /// The broker had kept it, so it may be of any age.
    pub is_retained: bool,
    json: OnceCell<Option<Value>>,
    listed: OnceCell<Option<Vec<Listed>>>,
}

#[derive(Deserialize)]
struct Listed {
    friendly_name: String,
}

impl<'a> Message<'a> {
    pub fn new(topic: &'a str, payload: &'a [u8], is_retained: bool) -> Self {
        Self { topic, payload, is_retained, json: OnceCell::new(), listed: OnceCell::new() }
    }

    /// The text of a field, or with no field, of the whole payload. `None` if there is no such field,
    /// and empty if it is null.
    pub fn text(&self, field: &str) -> Option<String> {
        let payload = Some(self.payload).filter(|it| (1..=LARGEST_STATE).contains(&it.len()))?;
        if field.is_empty() {
            return Some(String::from_utf8_lossy(payload).trim().to_owned());
        }
        let json = self.json.get_or_init(|| serde_json::from_slice(payload).ok()).as_ref()?;
        Some(match field.split('.').try_fold(json, |json, key| json.get(key))? {
            Value::String(text) => text.clone(),
            Value::Null => String::new(),
            other => other.to_string(),
        })
    }

    /// Whether it says `online` or `offline`, bare or as the `state` in JSON.
    pub fn availability(&self) -> Option<bool> {
        match self.text("state").or_else(|| self.text(""))?.to_ascii_lowercase().as_str() {
            "online" => Some(true),
            "offline" => Some(false),
            _ => None,
        }
    }

    /// `None` unless it is Zigbee2MQTT's list of devices.
    pub fn lists(&self, name: &str) -> Option<bool> {
        let listed = self.listed.get_or_init(|| serde_json::from_slice(self.payload).ok()).as_ref()?;
        Some(listed.iter().any(|device| device.friendly_name == name))
    }
}
