//! A memory of cases. It is kept in pages, of which only the last changes, so that copying it costs
//! nothing and saving it costs what was added.

use std::sync::Arc;

use netwright_model::design::CaseMemory;
use netwright_model::value::Value;
use serde::Serialize;
use serde::de::DeserializeOwned;

/// A page is full once its text is this long.
const PAGE_BYTES: usize = 16 << 10;
/// Similarities that differ by less are equal, whatever rounding has made of them.
const GRAIN: f64 = 1e9;

#[derive(Clone)]
pub struct Book<C> {
    /// Oldest first.
    pages: Arc<Vec<Page<C>>>,
    /// Their texts, by their numbers.
    saved: Value,
    count: usize,
}

#[derive(Clone)]
struct Page<C> {
    number: f64,
    cases: Arc<Vec<C>>,
    text: Arc<str>,
}

impl<C: Clone + Serialize + DeserializeOwned> Book<C> {
    /// From what [`Self::saved`] gave. A page that cannot be read is passed over.
    pub fn new(saved: &Value) -> Self {
        let page = |(number, text): &(Value, Value)| {
            let Value::Text(text) = text else { return None };
            let cases = Arc::new(serde_json::from_str(text).ok()?);
            Some(Page { number: number.as_number()?, cases, text: Arc::clone(text) })
        };
        let mut book = Self {
            pages: Arc::new(saved.rows().iter().filter_map(page).collect()),
            saved: Value::Missing,
            count: 0,
        };
        book.take_stock();
        book
    }

    fn take_stock(&mut self) {
        self.count = self.pages.iter().map(|page| page.cases.len()).sum();
        let text = |page: &Page<C>| (Value::number(page.number), Value::Text(Arc::clone(&page.text)));
        self.saved = Value::Table(self.pages.iter().map(text).collect());
    }

    pub fn saved(&self) -> Value {
        self.saved.clone()
    }

    /// How many cases can be retrieved.
    pub fn count(&self, memory: &CaseMemory) -> usize {
        self.count.min(memory.keeps as usize)
    }

    pub fn retain(&mut self, case: C, memory: &CaseMemory) {
        let (Ok(text), true) = (serde_json::to_string(&case), memory.keeps > 0) else { return };
        let pages = Arc::make_mut(&mut self.pages);
        match pages.last_mut() {
            Some(page) if page.text.len() < PAGE_BYTES && !page.cases.is_empty() => {
                page.text =
                    format!("{},{text}]", page.text.trim_end().strip_suffix(']').unwrap_or("")).into();
                Arc::make_mut(&mut page.cases).push(case);
            }
            last => {
                let number = last.map_or(0.0, |page| page.number + 1.0);
                pages.push(Page { number, cases: Arc::new(vec![case]), text: format!("[{text}]").into() });
            }
        }
        let mut spare = (self.count + 1).saturating_sub(memory.keeps as usize);
        let is_forgotten =
            |page: &&Page<C>| spare.checked_sub(page.cases.len()).map(|rest| spare = rest).is_some();
        let forgotten = pages.iter().take_while(is_forgotten).count();
        pages.drain(..forgotten);
        self.take_stock();
    }

    /// The most similar cases within the tolerance, best first, and of equally similar ones the newest.
    ///
    /// `similarity` is also given the least that a case needs, and may give up on one that has less.
    pub fn retrieve(
        &self,
        memory: &CaseMemory,
        similarity: impl Fn(&C, f64) -> Option<f64>,
    ) -> Vec<(f64, &C)> {
        let (most, mut best) = (memory.neighbours as usize, Vec::<(f64, &C)>::new());
        let mut floor = 1.0 - memory.tolerance - 0.5 / GRAIN;
        let newest_first = self.pages.iter().rev().flat_map(|page| page.cases.iter().rev());
        for case in newest_first.take(memory.keeps as usize) {
            let Some(found) = similarity(case, floor).filter(|it| *it >= floor) else { continue };
            let found = (found * GRAIN).round() / GRAIN;
            best.insert(best.partition_point(|(other, _)| *other >= found), (found, case));
            best.truncate(most);
            if let Some((worst, _)) = best.last().filter(|_| best.len() == most) {
                floor = worst + 0.5 / GRAIN;
            }
        }
        best
    }
}
