//! A reasoner's belief while it is being changed.

use netwright_model::value::Value;

/// Sorted by key, as a table is.
#[derive(Default)]
pub struct Record(Vec<(Value, Value)>);

impl Record {
    /// Anything but a table is an empty record.
    pub fn of(value: &Value) -> Self {
        Self(value.rows().to_vec())
    }

    fn find(&self, field: &str) -> Result<usize, usize> {
        self.0.binary_search_by(|(key, _)| match key {
            Value::Text(name) => (**name).cmp(field),
            _ => std::cmp::Ordering::Less,
        })
    }

    pub fn get(&self, field: &str) -> &Value {
        self.find(field).map_or(&Value::Missing, |at| &self.0[at].1)
    }

    pub fn set(&mut self, field: &str, value: Value) {
        match self.find(field) {
            Ok(at) => self.0[at].1 = value,
            Err(at) => self.0.insert(at, (Value::Text(field.into()), value)),
        }
    }

    /// What no label can read.
    pub fn memory<const N: usize>(&self) -> [Value; N] {
        let kept =
            self.0.first().filter(|(key, _)| *key == Value::Missing).map_or(&[][..], |it| it.1.items());
        std::array::from_fn(|at| kept.get(at).cloned().unwrap_or_default())
    }

    pub fn remember<const N: usize>(&mut self, memory: [Value; N]) {
        match self.0.first_mut() {
            Some((Value::Missing, kept)) => *kept = Value::List(memory.into()),
            _ => self.0.insert(0, (Value::Missing, Value::List(memory.into()))),
        }
    }
}

impl From<Record> for Value {
    fn from(record: Record) -> Self {
        Self::Table(record.0.into())
    }
}
