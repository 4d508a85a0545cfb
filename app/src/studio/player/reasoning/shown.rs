//! A reasoner's belief in the words that the node reports and its record keeps.

/// A value as it is displayed, such as `{aims: [lit], cost: 2}`.
#[derive(Clone, Copy, Default)]
pub struct Shown<'a>(pub &'a str);

impl<'a> Shown<'a> {
    /// Where the pieces between the outermost brackets start.
    fn starts(self) -> Vec<usize> {
        let (mut depth, mut starts) = (0, Vec::new());
        for (at, sign) in self.0.char_indices() {
            match sign {
                '{' | '[' => {
                    depth += 1;
                    starts.extend((at == 0).then_some(1));
                }
                '}' | ']' => depth -= 1,
                ',' if depth == 1 && !starts.is_empty() => starts.push(at + 1),
                _ => {}
            }
        }
        starts
    }

    fn pieces(self, starts: &[usize]) -> Vec<&'a str> {
        let ends = starts.iter().skip(1).copied().chain([self.0.len()]);
        let pieces = starts.iter().zip(ends).filter_map(|(&start, end)| self.0.get(start..end - 1));
        pieces.map(str::trim).filter(|piece| !piece.is_empty()).collect()
    }

    pub fn items(self) -> Vec<&'a str> {
        self.pieces(&self.starts())
    }

    /// Of a table or a record. A reason has commas of its own, but no key follows them.
    pub fn rows(self) -> Vec<(&'a str, Self)> {
        let mut starts = self.starts();
        starts.retain(|&at| self.0[at..].split_whitespace().next().is_some_and(|word| word.ends_with(':')));
        let rows = self.pieces(&starts).into_iter().filter_map(|row| row.split_once(": "));
        rows.map(|(key, value)| (key, Self(value))).collect()
    }

    /// Empty if there is no such row.
    pub fn get(self, key: &str) -> Self {
        find(&self.rows(), key)
    }

    pub fn number(self) -> Option<f64> {
        self.0.parse().ok()
    }
}

pub fn find<'a>(rows: &[(&str, Shown<'a>)], key: &str) -> Shown<'a> {
    rows.iter().find(|(other, _)| *other == key).map(|(_, value)| *value).unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use netwright_model::value::Value;

    use super::*;

    #[test]
    fn a_displayed_record_is_read_back() {
        let (text, bidder) = (|words: &str| Value::Text(words.into()), Value::symbol("Dam[2]"));
        let why = "accepts Dam[2], which scores 1 against Dam[1]'s 0, Dam[3]'s 0";
        let shown = Value::table([
            (Value::Missing, Value::number(7.0)),
            (text("invited"), Value::List([Value::symbol("Dam[1]"), bidder.clone()].into())),
            (text("rejected"), Value::List([].into())),
            (text("score"), Value::table([(bidder.clone(), Value::number(0.25))])),
            (text("why"), text(why)),
            (text("winner"), bidder),
        ])
        .to_string();
        let shown = Shown(&shown);
        assert_eq!(shown.get("invited").items(), ["Dam[1]", "Dam[2]"]);
        assert!(shown.get("rejected").items().is_empty() && Shown("missing").rows().is_empty());
        assert_eq!(shown.get("score").get("Dam[2]").number(), Some(0.25));
        assert_eq!((shown.get("why").0, shown.get("winner").0), (why, "Dam[2]"));
    }
}
