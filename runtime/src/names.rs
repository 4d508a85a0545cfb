//! Finding a program's roles, inputs and questions by the names that people type.

use netwright_model::addressee::Addressee;
use netwright_model::id::{InputId, ListId, RoleId, with_ids};
use netwright_model::problem::nearest;
use netwright_model::program::{Program, Question, QuestionId};
use netwright_model::words::did_you_mean;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{name}` is not {what}{}", did_you_mean(near.as_deref()))]
pub struct NameError {
    name: String,
    what: &'static str,
    near: Option<String>,
}

fn find<'a, I: From<usize>>(
    name: &str,
    what: &'static str,
    known: impl Iterator<Item = &'a str> + Clone,
) -> Result<I, NameError> {
    let unknown =
        || NameError { name: name.to_owned(), what, near: nearest(name, known.clone()).map(str::to_owned) };
    known.clone().position(|other| other == name).map(I::from).ok_or_else(unknown)
}

pub fn role(program: &Program, name: &str) -> Result<RoleId, NameError> {
    find(name, "a device of the design", program.roles.iter().map(|role| role.name.as_str()))
}

pub fn list(program: &Program, name: &str) -> Result<ListId, NameError> {
    find(name, "a list of the design", program.lists.iter().map(String::as_str))
}

pub fn input(program: &Program, name: &str) -> Result<InputId, NameError> {
    find(name, "an input of the design", program.inputs.iter().map(String::as_str))
}

/// `nurse`, or `nurse[3]`.
pub fn addressee(program: &Program, name: &str) -> Result<Addressee, NameError> {
    let named = name.parse().unwrap_or_else(|_| Addressee { kind: name.to_owned(), selector: None });
    find::<usize>(&named.kind, "a person whom the design addresses", program.people().iter().copied())?;
    Ok(named)
}

/// All that can be asked of `porter`, or by one instance, as in `Door[2].porter`.
pub fn questions(program: &Program, name: &str) -> Result<Vec<QuestionId>, NameError> {
    let names = |question: &Question| {
        let asker = &program.agents[question.instance.index()].name;
        [question.person.clone(), format!("{asker}.{}", question.person)]
    };
    let known: Vec<_> = program.questions.iter().map(names).collect();
    find::<usize>(name, "a person whom the design asks", known.iter().flatten().map(String::as_str))?;
    Ok(with_ids(&known).filter(|(_, names)| names.iter().any(|it| it == name)).map(|(id, _)| id).collect())
}
