//! The record of a run on several nodes, as the record of one.

use std::{collections::BTreeMap, sync::Arc};

use netwright_model::program::Digest;

use super::{Braid, Head, Label, Page, Record, RecordError, Recorded, Sealed};

/// It is put together in memory, from the start of the run.
const MOST_PAGES: usize = 64;
const ENTRIES_ON_A_PAGE: usize = 2000;

struct InMemory(Vec<Page>, Recorded);

impl Sealed for InMemory {
    fn labels(&self) -> Result<Vec<Label>, RecordError> {
        Ok(self.0.iter().map(|page| Label::of(&page.head)).collect())
    }

    fn page(&self, label: &Label) -> Result<Page, RecordError> {
        self.0
            .iter()
            .find(|page| page.head.number == label.number)
            .cloned()
            .ok_or(RecordError::NoPath(label.number))
    }

    fn design(&self, _: &Digest) -> Result<Recorded, RecordError> {
        Ok(Recorded { program: Arc::clone(&self.1.program), drawing: self.1.drawing.clone() })
    }
}

impl Record {
    /// All of the latest run, as one page.
    pub(crate) fn last_run(&mut self, digest: &Digest) -> Result<Page, RecordError> {
        let mut entries = Vec::new();
        for at in (0..=self.last()).rev().take(MOST_PAGES) {
            let (mut page, design) = self.read(at)?;
            page.entries.append(&mut entries);
            match page.head.digest == *digest {
                true if page.head.marking == design.program.net.initial_marking() => return Ok(page),
                true => entries = page.entries,
                false => return Err(RecordError::OtherRun),
            }
        }
        Err(RecordError::LongRun)
    }

    /// `runs` has each node's last run, of which at least the `needed` entries must be part of the path.
    pub(crate) fn braided(design: Recorded, runs: Vec<Page>, needed: &[usize]) -> Result<Self, RecordError> {
        let program = Arc::clone(&design.program);
        let placement =
            program.placement.as_ref().filter(|it| it.nodes.len() == runs.len() && program.is_consistent());
        let (placement, first) =
            placement.zip(runs.iter().min_by_key(|it| it.head.unix_millis)).ok_or(RecordError::OtherRun)?;
        let emulated = runs.iter().flat_map(|run| run.head.emulated.clone()).collect();
        let head = Head { number: 1, emulated, marking: program.net.initial_marking(), ..first.head.clone() };
        let spare: Vec<_> =
            runs.iter().zip(needed).map(|(run, needed)| run.entries.len().saturating_sub(*needed)).collect();
        let mut braid = Braid::new(&program, placement, runs.into_iter().map(|run| run.entries).collect());

        let (mut pages, mut open, mut beliefs) =
            (Vec::new(), Page { head, entries: Vec::new() }, BTreeMap::new());
        while let Some((node, mut entry)) = braid.next() {
            for line in entry.lines.iter_mut().filter(|line| line.source == crate::node::NODE) {
                line.source = placement.name_of(node).to_owned();
            }
            beliefs.extend(entry.beliefs.iter().cloned());
            let unix_millis = entry.unix_millis;
            open.entries.push(entry);
            if open.entries.len() == ENTRIES_ON_A_PAGE {
                let (marking, beliefs) = (braid.marking.clone(), beliefs.clone().into_iter().collect());
                let head =
                    Head { number: open.head.number + 1, unix_millis, marking, beliefs, ..open.head.clone() };
                pages.push(std::mem::replace(&mut open, Page { head, entries: Vec::new() }));
            }
        }
        if braid.left().into_iter().zip(spare).any(|(left, spare)| left > spare) {
            return Err(RecordError::NoJointPath);
        }
        let archive = Box::new(InMemory(pages, design));
        Ok(Self { sealed: archive.labels()?, archive, open, latest_design: None })
    }
}
