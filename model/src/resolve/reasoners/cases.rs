//! Checks the reasoners that work on the site's tables: assigners, shift planners and locators.

use super::{Checking, Reasoning, takes};
use crate::design::{self, CaseMemory, Reasoner};
use crate::expr::Expr;
use crate::id::TableId;
use crate::label::syntax::{Name, Term};
use crate::problem::Mistake;
use crate::program::cases::{Assigner, Locator, Shift, column, field};
use crate::program::reasoner::{Call, Method};
use crate::resolve::lookup::Scope;
use crate::resolve::{Ref, Resolver, Type, find, whole};

pub const ASSIGNER_CALLS: [(&str, Call); 6] = [
    ("begin", Call::Begin),
    ("assign", Call::Assign),
    ("insist", Call::Insist),
    ("revise", Call::Revise),
    ("hand_back", Call::HandBack),
    ("retain", Call::Retain),
];
pub const SHIFT_CALLS: [(&str, Call); 7] = [
    ("plan", Call::Plan),
    ("finish", Call::Finish),
    ("revise", Call::Revise),
    ("incident", Call::Incident),
    ("insist", Call::Insist),
    ("close", Call::Close),
    ("resume", Call::Resume),
];
pub const LOCATOR_CALLS: [(&str, Call); 2] = [("seen", Call::Seen), ("find", Call::Find)];

/// A column's name and type, and whether the table must have it.
type Wanted = (&'static str, Type, bool);

fn list(item: Type) -> Type {
    Type::List(Box::new(item))
}

fn numbers() -> Type {
    list(Type::Number)
}

fn by_number(value: Type) -> Type {
    Type::Table(Box::new(Type::Number), Box::new(value))
}

pub fn fields(reasoner: &Reasoner) -> Vec<(&'static str, Type)> {
    match reasoner {
        Reasoner::Assigner(_) => {
            vec![
                (field::DUE, Type::Bool),
                (field::OF, by_number(numbers())),
                (field::LEFT, numbers()),
                (field::URGENT, numbers()),
            ]
        }
        Reasoner::Shift(_) => vec![
            (field::NEXT, Type::Number),
            (field::TASKS, numbers()),
            (field::AGENDA, list(Type::Text)),
            (field::LEFT, numbers()),
            (field::BOOKINGS, list(numbers())),
            (field::OVERDUE, Type::Bool),
        ],
        _ => vec![
            (field::AT, Type::Table(Box::new(Type::Tag), Box::new(Type::Number))),
            (field::NEAREST, Type::Number),
        ],
    }
}

pub fn arguments(
    scope: &Scope,
    reasoner: &Reasoner,
    call: Call,
    word: &Name,
    arguments: &[Term],
) -> Result<Vec<Expr<Ref>>, Mistake> {
    use Type::{Bool, Number, Tag};
    let (types, what) = match (call, reasoner) {
        (Call::Revise, Reasoner::Assigner(_)) => {
            (vec![Number, Number], "a task, and the worker who is to have it")
        }
        (Call::HandBack, _) => (vec![Number, numbers()], "a worker, and a list of tasks"),
        (Call::Retain, _) => (vec![Number, Number, Bool], "a task, its worker, and whether it went well"),
        (Call::Plan, _) => (
            vec![numbers(), Number, by_number(list(numbers()))],
            "a list of tasks, the shift's minutes, and a table of the others' bookings",
        ),
        (Call::Finish, _) => (vec![Bool], "whether the task went well"),
        (Call::Revise, _) => (vec![Number, Number], "a task, and one that is to come after it"),
        (Call::Incident, _) => (vec![Number], "the minutes that it will take"),
        (Call::Insist, Reasoner::Shift(_)) => (vec![numbers()], "a list of tasks"),
        (Call::Seen, _) => (vec![Tag, Number], "a tag and a place"),
        (Call::Find, _) => (vec![by_number(Type::Any), Number], "a table of people, and a place"),
        _ => (Vec::new(), "nothing in brackets"),
    };
    if arguments.len() != types.len() {
        return Err(takes(word, what));
    }
    arguments.iter().zip(&types).map(|(term, ty)| scope.term_of(term, ty)).collect()
}

struct Reader<'a, 'p> {
    check: &'a mut Checking<'p>,
    resolver: &'a Resolver<'a>,
}

pub fn assigner(check: &mut Checking, resolver: &Resolver, drawn: &design::Assigner) -> Reasoning {
    let mut reader = Reader { check, resolver };
    let tasks = reader.tasks(&drawn.tasks, (column::WORKER, Type::Number, false));
    let wanted = [
        (column::MINUTES, Type::Number, true),
        (column::ON_DUTY, Type::Bool, false),
        (column::NAME, Type::Text, false),
    ];
    let workers = reader.table("workers", &drawn.workers, &wanted);
    reader.memory(drawn.memory);
    if !(1..=design::Assigner::MOST_FEATURES).contains(&drawn.features.len()) {
        check.refuse(format!("an assigner has from 1 to {} features", design::Assigner::MOST_FEATURES));
    }
    for feature in &drawn.features {
        if let Some(table) = tasks {
            let known = resolver.design.tables[table.index()].columns.iter().map(|it| &it.name);
            check.keep(
                &feature.column,
                find::<usize>(&whole(&feature.column), "a column of its tasks", known),
            );
        }
        if !(1e-6..=1e6).contains(&feature.weight) || !(0.0..f64::INFINITY).contains(&feature.span) {
            check.refuse(format!("`{}` needs a weight above 0, and a span of at least 0", feature.column));
        }
    }
    let [tasks, workers] = [tasks, workers].map(|it| it.unwrap_or(0.into()));
    reasoning(Method::Assigner(Assigner {
        tasks,
        workers,
        features: drawn.features.clone(),
        memory: drawn.memory,
    }))
}

pub fn shift(check: &mut Checking, resolver: &Resolver, drawn: &design::Shift) -> Reasoning {
    let design::Shift { pace, effort, retention, memory, .. } = *drawn;
    let mut reader = Reader { check, resolver };
    let tasks = reader.tasks(&drawn.tasks, (column::RESOURCES, numbers(), false));
    let mut optional = |what, name: &str, wanted: Wanted| {
        let wanted = [wanted, (column::NAME, Type::Text, false)];
        (!name.is_empty()).then(|| reader.table(what, name, &wanted))?
    };
    let users = optional("users", &drawn.users, (column::POSITION, numbers(), false));
    let resources = optional("resources", &drawn.resources, (column::UNITS, Type::Number, true));
    reader.memory(memory);
    let needs_any = |id: TableId| resolver.resolved.tables[id.index()].0.column(column::RESOURCES).is_some();
    if drawn.resources.is_empty() && tasks.is_some_and(needs_any) {
        check.refuse("its tasks need resources, so name the table of those");
    }
    if !(0.001..f64::INFINITY).contains(&pace) || !(0.0..=1.0).contains(&retention) {
        check.refuse("its pace is above 0, and its retention from 0 to 1");
    }
    if effort > design::Shift::MOST_EFFORT {
        check.refuse(format!("its effort is at most {}", design::Shift::MOST_EFFORT));
    }
    let tasks = tasks.unwrap_or(0.into());
    reasoning(Method::Shift(Shift { tasks, users, resources, pace, effort, retention, memory }))
}

pub fn locator(check: &mut Checking, resolver: &Resolver, drawn: &design::Locator) -> Reasoning {
    if drawn.people.is_empty() {
        check.refuse("it needs a table of people");
    }
    let (mut reader, name) = (Reader { check, resolver }, (column::NAME, Type::Text, true));
    let places = reader.table("places", &drawn.places, &[name.clone(), (column::POSITION, numbers(), true)]);
    let wanted = [name, (column::BAND, Type::Tag, true)];
    let people =
        drawn.people.iter().filter_map(|it| Some((it.clone(), reader.table("people", it, &wanted)?)));
    reasoning(Method::Locator(Locator { places: places.unwrap_or(0.into()), people: people.collect() }))
}

fn reasoning(method: Method) -> Reasoning {
    Reasoning { method, reads: Vec::new() }
}

impl Reader<'_, '_> {
    fn tasks(&mut self, name: &str, own: Wanted) -> Option<TableId> {
        let needed = [column::MIN_TIME, column::MAX_TIME].map(|it| (it, Type::Number, true));
        let others = [column::PRIORITY, column::USER, column::EARLIEST, column::LATEST];
        let others = others.map(|it| (it, Type::Number, false));
        self.table("tasks", name, &[&needed[..], &others, &[own]].concat())
    }

    fn table(&mut self, what: &str, name: &str, wanted: &[Wanted]) -> Option<TableId> {
        let design = self.resolver.design;
        if name.is_empty() {
            self.check.refuse(format!("its table of {what} is not chosen"));
            return None;
        }
        let found = find(&whole(name), "a table", design.tables.iter().map(|it| &it.name));
        let id: TableId = self.check.keep(name, found)?;
        let Type::Table(key, record) = &self.resolver.resolved.tables[id.index()].1 else { return None };
        let Type::Record(fields) = &**record else { return None };
        if !Type::Number.accepts(key) {
            self.check.refuse(format!("the first column of its {what}, `{name}`, must be a number"));
        }
        for (column, ty, is_needed) in wanted {
            let found = fields.iter().find(|(own, _)| own == column);
            if found.map_or(*is_needed, |(_, found)| !ty.accepts(found)) {
                let ty = ty.describe(design);
                self.check.refuse(format!("its {what}, `{name}`, need a column `{column}` that is {ty}"));
            }
        }
        Some(id)
    }

    fn memory(&mut self, CaseMemory { tolerance, neighbours, keeps }: CaseMemory) {
        if !(0.0..=1.0).contains(&tolerance) {
            self.check.refuse("its tolerance is from 0 to 1");
        }
        if !(1..=CaseMemory::MOST_NEIGHBOURS).contains(&neighbours) {
            self.check.refuse(format!("it retrieves from 1 to {} cases", CaseMemory::MOST_NEIGHBOURS));
        }
        if keeps > CaseMemory::MOST_CASES {
            self.check.refuse(format!("it keeps at most {} cases", CaseMemory::MOST_CASES));
        }
    }
}
