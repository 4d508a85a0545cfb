//! A property's claim for a reader who does not know the label language.

use netwright_model::design::{Design, Element};
use netwright_model::program::{Check, CheckKind};

/// `None` for a standard check, whose claim is in plain words already.
pub fn paraphrase(design: &Design, check: &Check) -> Option<String> {
    let claim = check.claim.split_whitespace().collect::<Vec<_>>().join(" ");
    let (claim, when) = match claim.strip_suffix(" at every step") {
        Some(claim) => (claim, ", even between two steps"),
        None => (claim.as_str(), ""),
    };
    let (mut claim, mut whom) = (claim, String::new());
    while let Some((binding, rest)) = claim.strip_prefix("every ").and_then(|it| it.split_once(':')) {
        (claim, whom) = (rest.trim_start(), format!("{whom}for every {binding}, "));
    }
    let after = |keyword| claim.strip_prefix(keyword).map(|condition| told(design, condition));
    let sentence = match check.kind {
        CheckKind::Always => format!("it is always true that {}", after("always")?),
        CheckKind::Never => format!("it never happens that {}", after("never")?),
        CheckKind::Possible => format!("it can happen that {}", after("possible")?),
        CheckKind::AlwaysPossible => {
            format!("whatever has happened, it can still happen that {}", after("always possible")?)
        }
        CheckKind::LeadsTo => {
            let (cause, outcome) = claim.split_once(" leads to ")?;
            format!("whenever {}, sooner or later {}", told(design, cause), told(design, outcome))
        }
        _ => return None,
    };
    let sentence = format!("{whom}{sentence}{when}.");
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
