//! A property's claim for a reader who does not know the label language.

use netwright_model::design::{Design, Element};
use netwright_model::program::{Check, CheckKind};

/// Whether a property is judged between any two steps, and not only once the node has settled.
pub fn is_at_every_step(check: &Check) -> bool {
    without_moment(check).1
}

/// What stands after `leads to`.
pub fn outcome_of(check: &Check) -> String {
    without_moment(check).0.split_once("leads to").map(|(_, it)| it.trim().to_owned()).unwrap_or_default()
}

fn without_moment(check: &Check) -> (String, bool) {
    let claim = check.claim.split_whitespace().collect::<Vec<_>>().join(" ");
    match claim.strip_suffix("at every step") {
        Some(rest) => (rest.trim_end().to_owned(), true),
        None => (claim, false),
    }
}

/// `None` for a standard check, whose claim is in plain words already.
pub fn paraphrase(design: &Design, check: &Check) -> Option<String> {
    let (claim, is_at_every_step) = without_moment(check);
    let (mut claim, mut whom) = (claim.as_str(), String::new());
    while let Some((binding, rest)) = claim.strip_prefix("every ").and_then(|it| it.split_once(':')) {
        (claim, whom) = (rest.trim_start(), format!("{whom}for every {binding}, "));
    }
    let either = |settled, at_every_step| if is_at_every_step { at_every_step } else { settled };
    let (opening, condition) = match check.kind {
        CheckKind::Always => (
            either("whenever the node has settled,", "it is always true that").to_owned(),
            claim.strip_prefix("always")?,
        ),
        CheckKind::Never => (
            either("the node never settles at a point where", "it never happens that").to_owned(),
            claim.strip_prefix("never")?,
        ),
        CheckKind::Possible => (
            either("the node can settle at a point where", "it can happen that").to_owned(),
            claim.strip_prefix("possible")?,
        ),
        CheckKind::AlwaysPossible => (
            either(
                "wherever the node has settled, it can still come to settle at a point where",
                "whatever has happened, it can still happen that",
            )
            .to_owned(),
            claim.strip_prefix("always possible")?,
        ),
        CheckKind::LeadsTo => {
            let (cause, outcome) = claim.split_once(" leads to ")?;
            let first = either("whenever the node settles at a point where", "whenever");
            let then = either("then or later it settles at one where", "sooner or later");
            (format!("{first} {}, {then}", told(design, cause)), outcome)
        }
        _ => return None,
    };
    let when = either("", ", even between two steps");
    let sentence = format!("{whom}{opening} {}{when}.", told(design, condition));
    Some(sentence[..1].to_uppercase() + &sentence[1..])
}

/// Word for word, so that its brackets and its `and`, `or` and `not` keep their meaning.
fn told(design: &Design, condition: &str) -> String {
    let (mut said, words) = (Vec::<String>::new(), condition.split_whitespace().collect::<Vec<_>>());
    let is_joint = |word: Option<&&str>| {
        word.is_none_or(|it| ["and", "or", "not"].contains(&it.trim_start_matches('(')) || it.ends_with(':'))
    };
    for (at, &word) in words.iter().enumerate() {
        let stands_alone = is_joint(words[..at].last()) && is_joint(words.get(at + 1));
        let name = word.trim_end_matches(')');
        let text = match (predicate(design, name).filter(|_| stands_alone), word) {
            (Some((subject, predicate)), _) => {
                let negation =
                    said.pop_if(|last| last.trim_start_matches('(') == "not" && !word.starts_with('('));
                let (opening, verb) =
                    negation.as_ref().map_or(("", "is"), |it| (it.trim_end_matches("not"), "is not"));
                format!("{opening}{subject} {verb} {predicate}{}", &word[name.len()..])
            }
            (None, "==") => "is".to_owned(),
            (None, "!=") => "is not".to_owned(),
            (None, "some" | "every") => format!("for {word}"),
            (None, _) => word.replace(':', ","),
        };
        said.push(text);
    }
    said.join(" ")
}

/// What a name such as `Door.Locked` says by itself, unless it could be of several kinds.
fn predicate<'a>(design: &Design, name: &'a str) -> Option<(&'a str, String)> {
    let (owner, part) = name.rsplit_once('.')?;
    let named = design.elements().into_iter().filter(|&it| design.name_of(it) == Some(part));
    let mut meanings = named.filter_map(|element| match element {
        Element::State(..) => Some((owner, format!("in {part}"))),
        Element::Belief(..) => Some((name, "true".to_owned())),
        Element::Goal(..) => Some((name, "pursued".to_owned())),
        Element::Plan(..) => Some((name, "running".to_owned())),
        _ => None,
    });
    meanings.next().filter(|first| meanings.all(|other| other == *first))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_condition_keeps_its_brackets_and_negations() {
        let (design, _) = Design::parse(include_str!("../../../samples/gatekeeper.ron")).unwrap();
        for (condition, words) in [
            ("not Keeper.Open and Keeper.burning", "Keeper is not in Open and Keeper.burning is true"),
            ("not (Keeper.Open or Keeper.pass)", "not (Keeper is in Open or Keeper.pass is pursued)"),
            ("(not Keeper.burning) or bolt != locked", "(Keeper.burning is not true) or bolt is not locked"),
            ("Keeper.burning == false", "Keeper.burning is false"),
            ("some k in Keeper: k.Open", "for some k in Keeper, k is in Open"),
        ] {
            assert_eq!(told(&design, condition), words);
        }
    }
}
