//! Finding a program's roles and inputs by the names that people type.

use netwright_model::id::{InputId, RoleId};
use netwright_model::problem::nearest;
use netwright_model::program::Program;

#[derive(Clone, Debug, PartialEq, thiserror::Error)]
#[error("`{name}` is not {what} of the design{}", near.as_ref().map(|near| format!("; did you mean `{near}`?")).unwrap_or_default())]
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
    find(name, "a device", program.roles.iter().map(|role| role.name.as_str()))
}

pub fn input(program: &Program, name: &str) -> Result<InputId, NameError> {
    find(name, "an input", program.inputs.iter().map(String::as_str))
}
