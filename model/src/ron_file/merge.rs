//! A three-way merge that carries edits into a file without disturbing what was typed by hand.
//!
//! `typed` is the file, `base` is what the file means in standard form, and `wanted` is the edited
//! value in standard form. Only where `wanted` differs from `base` does the text change.

use std::cmp::Reverse;
use std::collections::{HashMap, HashSet, VecDeque};

use super::tree::{INDENT, Item, Node, Shape};

pub fn merge(source: &str, typed: &Node, base: &Node, wanted: &Node) -> String {
    let newline = if source.contains("\r\n") { "\r\n" } else { "\n" };
    let merger = Merger { source, newline };
    let (before, after) = (merger.slice(0, typed.span.start), merger.slice(typed.span.end, source.len()));
    format!("{before}{}{after}", merger.node(typed, base, wanted))
}

struct Merger<'a> {
    source: &'a str,
    newline: &'a str,
}

/// An item with the comments that go wherever it goes.
#[derive(Clone)]
struct Chunk {
    above: String,
    body: String,
    /// What follows it on its line.
    beside: String,
}

impl Merger<'_> {
    fn slice(&self, start: usize, end: usize) -> &str {
        self.source.get(start..end).unwrap_or_default()
    }

    fn indent_at(&self, offset: usize) -> &str {
        let line = self.slice(0, offset).rsplit('\n').next().unwrap_or_default();
        &line[..line.len() - line.trim_start().len()]
    }

    fn fresh(&self, text: String) -> String {
        text.replace('\n', self.newline)
    }

    fn node(&self, typed: &Node, base: &Node, wanted: &Node) -> String {
        if base.text == wanted.text {
            return typed.text.to_owned();
        }
        let alike =
            typed.shape == wanted.shape && base.shape == wanted.shape && base.opening() == wanted.opening();
        let lined_up =
            matches!(typed.shape, Shape::Struct | Shape::Map) || typed.items.len() == base.items.len();
        let indent = self.indent_at(typed.span.start);
        if !alike
            || !lined_up
            || outgrows_its_line(typed, wanted)
            || typed.shape == Shape::Scalar
            || self.slice(typed.inside.start, typed.inside.end).is_empty()
        {
            return self.fresh(wanted.pretty(indent));
        }

        let (mut chunks, end) = self.chunks(typed);
        let tall = typed.text.contains('\n');
        let deeper = if tall { format!("{indent}{INDENT}") } else { indent.to_owned() };
        let mut merged: Vec<(Option<usize>, Chunk)> = Vec::new();
        for (item, origin) in wanted.items.iter().zip(origins(typed, base, wanted)) {
            let chunk = match origin {
                Some((at, base_value)) => {
                    let (old, mut chunk) = (&typed.items[at], chunks[at].clone());
                    let value = match base_value {
                        Some(base_value) => self.node(&old.value, base_value, &item.value),
                        // An empty list, which the standard form leaves out, may hold comments.
                        None if old.value.items.is_empty() => self.node(&old.value, &old.value, &item.value),
                        None => self.fresh(item.value.pretty(&deeper)),
                    };
                    chunk.body = format!("{}{value}", self.slice(old.start, old.value.span.start));
                    chunk
                }
                // The typed text left this field to its default, which still holds.
                None if typed.shape == Shape::Struct
                    && find(base, item).is_some_and(|it| it.value.text == item.value.text) =>
                {
                    continue;
                }
                None => Chunk {
                    above: if tall { format!("{}{deeper}", self.newline) } else { " ".to_owned() },
                    body: self.fresh(item.pretty(&deeper)),
                    beside: String::new(),
                },
            };
            merged.push((origin.map(|(at, _)| at), chunk));
        }
        if typed.shape == Shape::Struct {
            // A field that spells out its default, or has just gone back to it, keeps its comments.
            for (at, (item, chunk)) in typed.items.iter().zip(&mut chunks).enumerate() {
                match (find(base, item), find(wanted, item)) {
                    (None, None) => merged.push((Some(at), chunk.clone())),
                    (Some(_), None) if has_comment(chunk) => {
                        merged.push((Some(at), Chunk { body: String::new(), ..chunk.clone() }));
                    }
                    _ => {}
                }
            }
            keep_typed_order(&mut merged);
        } else if base.items.iter().any(|item| id_of(item).is_some()) {
            // A tag that leaves a list leaves its comments, which may be about its neighbours too.
            let kept: HashSet<_> = merged.iter().filter_map(|(at, _)| *at).collect();
            let dropped =
                chunks.iter().enumerate().filter(|(at, chunk)| !kept.contains(at) && has_comment(chunk));
            let remarks: Vec<_> = dropped
                .map(|(at, chunk)| (Some(at), Chunk { body: String::new(), ..chunk.clone() }))
                .collect();
            if !remarks.is_empty() {
                merged.extend(remarks);
                keep_typed_order(&mut merged);
            }
        }
        join(typed, merged.into_iter().map(|(_, chunk)| chunk).collect(), end, tall)
    }

    /// The items of a node, and the text after the last of them.
    fn chunks(&self, typed: &Node) -> (Vec<Chunk>, &str) {
        let mut cursor = typed.inside.start;
        let mut chunks = Vec::new();
        for (index, item) in typed.items.iter().enumerate() {
            let value_end = item.value.span.end;
            let item_end = item.comma.map_or(value_end, |comma| comma + 1);
            let gap =
                self.slice(item_end, typed.items.get(index + 1).map_or(typed.inside.end, |next| next.start));
            let beside = gap.split_once('\n').map_or("", |(line, _)| line.trim_end_matches('\r'));
            let beside = if beside.contains("/*") && !beside.contains("*/") { "" } else { beside };
            chunks.push(Chunk {
                above: self.slice(cursor, item.start).to_owned(),
                body: self.slice(item.start, value_end).to_owned(),
                beside: format!("{}{beside}", self.slice(value_end, item.comma.unwrap_or(value_end))),
            });
            cursor = item_end + beside.len();
        }
        (chunks, self.slice(cursor, typed.inside.end))
    }
}

/// An item with an `id`, such as a tag, is the same item just while that is the same.
fn id_of<'a>(item: &Item<'a>) -> Option<&'a str> {
    item.value.items.first().filter(|field| field.key == Some("id")).map(|field| field.value.text)
}

/// Thousands of tags may be imported into a list that was typed on one line.
fn outgrows_its_line(typed: &Node, wanted: &Node) -> bool {
    wanted.items.get(typed.items.len()).is_some_and(|item| id_of(item).is_some())
        && !typed.text.contains('\n')
        && !typed.text.contains("/*")
}

fn has_comment(chunk: &Chunk) -> bool {
    !(chunk.above.trim().is_empty() && chunk.beside.trim().is_empty())
}

fn join(typed: &Node, chunks: Vec<Chunk>, end: &str, tall: bool) -> String {
    let mut text = typed.opening().to_owned();
    let mut in_comment = false;
    let mut push = |text: &mut String, gap: &str| {
        if in_comment && !gap.starts_with(['\r', '\n']) {
            text.push('\n');
        }
        text.push_str(gap);
        in_comment = gap.rsplit('\n').next().is_some_and(|line| line.contains("//"));
    };
    for (index, chunk) in chunks.iter().enumerate() {
        let above = match (index, chunk.above.as_str()) {
            (0, " ") => "",
            (1.., "") => " ",
            (_, above) => above,
        };
        push(&mut text, above);
        text.push_str(&chunk.body);
        if !chunk.body.is_empty() && (tall && end.contains('\n') || index + 1 < chunks.len()) {
            text.push(',');
        }
        push(&mut text, &chunk.beside);
    }
    push(&mut text, end);
    text + typed.closing()
}

/// Sorts fields into their typed order. A new field stays behind the one that it followed.
fn keep_typed_order(fields: &mut [(Option<usize>, Chunk)]) {
    let mut previous = None;
    for (position, _) in fields.iter_mut() {
        previous = position.or(previous);
        *position = previous;
    }
    fields.sort_by_key(|(position, _)| *position);
}

fn find<'a>(node: &'a Node, like: &Item) -> Option<&'a Item<'a>> {
    node.items.iter().find(|item| item.key == like.key)
}

/// For each wanted item, the typed item that it comes from and that item's standard form.
fn origins<'a>(typed: &Node, base: &'a Node, wanted: &Node) -> Vec<Option<(usize, Option<&'a Node<'a>>)>> {
    let from_base = |at: usize| Some((at, Some(&base.items.get(at)?.value)));
    match wanted.shape {
        Shape::List => pair_list_items(base, wanted).into_iter().map(|at| from_base(at?)).collect(),
        Shape::Tuple | Shape::Scalar => (0..wanted.items.len()).map(from_base).collect(),
        Shape::Struct | Shape::Map => {
            let typed_at: HashMap<_, _> =
                typed.items.iter().enumerate().map(|(at, item)| (item.key, at)).collect();
            let base_value: HashMap<_, _> = base.items.iter().map(|item| (item.key, &item.value)).collect();
            let origin = |item: &Item| Some((*typed_at.get(&item.key)?, base_value.get(&item.key).copied()));
            wanted.items.iter().map(origin).collect()
        }
    }
}

/// How many leftovers a changed item is compared with, of those that start alike and of those near it. All
/// the rows of a large table may have changed.
const RIVALS: usize = 32;

/// Pairs unchanged items first, then each changed one with the leftover that it most resembles.
fn pair_list_items(base: &Node, wanted: &Node) -> Vec<Option<usize>> {
    let mut unused: HashMap<&str, VecDeque<usize>> = HashMap::new();
    for (at, item) in base.items.iter().enumerate() {
        unused.entry(id_of(item).unwrap_or(item.value.text)).or_default().push_back(at);
    }
    let mut pairs: Vec<_> = wanted
        .items
        .iter()
        .map(|item| unused.get_mut(id_of(item).unwrap_or(item.value.text))?.pop_front())
        .collect();
    let mut leftovers: Vec<usize> = unused.into_values().flatten().collect();
    leftovers.retain(|&at| id_of(&base.items[at]).is_none());
    leftovers.sort_unstable();
    let mut by_first: HashMap<&str, Vec<usize>> = HashMap::new();
    leftovers.iter().for_each(|&at| by_first.entry(first_of(&base.items[at])).or_default().push(at));
    let mut candidates = Vec::new();
    let changed = wanted.items.iter().enumerate().filter(|&(index, _)| pairs[index].is_none());
    for (rank, (index, item)) in changed.enumerate() {
        let namesakes = by_first.get(first_of(item)).into_iter().flatten().take(RIVALS);
        let neighbours = leftovers.iter().skip(rank.saturating_sub(RIVALS / 2)).take(RIVALS);
        candidates.extend(namesakes.chain(neighbours).map(|&at| {
            (Reverse(likeness(&base.items[at].value, &item.value)), at.abs_diff(index), index, at)
        }));
    }
    candidates.sort_unstable();
    let mut free: HashSet<usize> = leftovers.into_iter().collect();
    for (_, _, index, at) in candidates {
        if pairs[index].is_none() && free.remove(&at) {
            pairs[index] = Some(at);
        }
    }
    pairs
}

/// What an item starts with: mostly a name, or a row's key.
fn first_of<'a>(item: &Item<'a>) -> &'a str {
    item.value.items.first().map_or("", |first| first.value.text)
}

fn likeness(old: &Node, new: &Node) -> usize {
    let points = |(at, item): (usize, &Item)| {
        let other = if item.key.is_some() { find(old, item) } else { old.items.get(at) }?;
        let is_name = item.key.map_or(at == 0, |key| key == "name");
        (other.value.text == item.value.text).then_some(if is_name { 10 } else { 1 })
    };
    new.items.iter().enumerate().filter_map(points).sum()
}
