//! Tables of records, and the reasoners that work on them.

use netwright_model::compile;
use netwright_model::design::{Design, Element};
use netwright_model::program::table::cell_text;
use netwright_model::ron_file;
use netwright_model::site::Site;

const CARE_HOME: &str = include_str!("../../../samples/care-home.ron");
const SITE: &str = include_str!("../../../samples/care-home.site.ron");

fn design(old: &str, new: &str) -> Design {
    assert!(CARE_HOME.contains(old), "{old}");
    Design::parse(&CARE_HOME.replacen(old, new, 1)).unwrap().0
}

#[test]
fn each_mistake_in_a_table_or_in_its_use_is_named() {
    for (old, new, said) in [
        ("type: \"list of 1..999\"", "type: \"table of tag to tag\"", "a column holds"),
        ("\"handset\", type: \"1..8\"", "\"handset\", type: \"list of tag\"", "cannot be a list"),
        ("\"handset\", type: \"1..8\"", "\"handset\", type: \"text\"", "must be a number"),
        ("name: \"objective\"", "name: \"type\"", "two columns have this name"),
        ("name: \"max_time\"", "name: \"most\"", "need a column `max_time`"),
        ("workers: \"nurses\"", "workers: \"nurse\"", "`nurse` is not a table"),
        ("(column: \"user\"", "(column: \"who\"", "`who` is not a column of its tasks"),
        ("weight: 4", "weight: 0", "a weight above 0"),
        ("keeps: 100000", "keeps: 100001", "at most 100000 cases"),
        ("retention: 0.9", "retention: 90", "retention from 0 to 1"),
        ("shift.finish(true)", "shift.finish", "`finish` takes whether"),
        ("(on_duty: true)", "(on_duty: 3)", "expected true or false"),
        ("only(nurses, (band", "only(card, (band", "a table of records"),
    ] {
        let problems = compile(&design(old, new)).unwrap_err();
        assert!(problems.iter().any(|it| it.message.contains(said)), "{said}: {problems:?}");
    }
}

#[test]
fn renaming_a_table_breaks_no_label_and_no_reasoner() {
    let mut design = design("", "");
    for at in 0..design.tables.len() {
        design.rename(Element::Table(at.into()), &format!("renamed{at}")).unwrap();
    }
    compile(&design).unwrap();
}

#[test]
fn the_numbers_of_a_reasoner_are_no_part_of_the_digest() {
    let [plain, tuned] = [design("", ""), design("weight: 4", "weight: 2")].map(|it| compile(&it).unwrap());
    assert_eq!(plain.digest(), tuned.digest());
    assert_ne!(plain.knowledge_digest(), tuned.knowledge_digest());
}

#[test]
fn the_sample_has_its_people_and_each_cell_is_written_as_it_is_read() {
    let (program, site) = (compile(&design("", "")).unwrap(), ron_file::parse::<Site>(SITE).unwrap());
    let sizes: Vec<_> = site.tables_for(&program).unwrap().iter().map(|it| it.rows().len()).collect();
    assert_eq!(sizes, [120, 60, 6, 8, 6]);
    for table in &program.tables {
        let records = site.records(&table.name).unwrap();
        for (row, column) in records.rows.iter().flat_map(|row| table.columns.iter().map(move |it| (row, it)))
        {
            let cell = records.cell(row, &column.name);
            assert_eq!(cell_text(&column.read(cell).unwrap()), cell);
        }
    }
}

#[test]
fn a_site_is_refused_whose_records_make_no_sense_to_the_reasoners() {
    let program = compile(&design("", "")).unwrap();
    for (old, new, said) in [
        (
            "\"4\", \"10\", \"1\"",
            "\"11\", \"10\", \"1\"",
            "its `min_time`, 11, is more than its `max_time`, 10",
        ),
        ("\"210\", \"360\"", "\"361\", \"360\"", "its `earliest`, 361, is more than its `latest`, 360"),
        ("\"210\", \"360\"", "\"355\", \"360\"", "its window has only 5"),
        ("B100000002", "A100000007", "record 7 of `residents` has the `band` A100000007 too"),
    ] {
        let site: Site = ron_file::parse(&SITE.replacen(old, new, 1)).unwrap();
        let problems = site.tables_for(&program).unwrap_err();
        assert!(problems.iter().any(|it| it.to_string().contains(said)), "{said}: {problems:?}");
    }
}

#[test]
fn every_handset_of_the_sample_is_some_persons() {
    let (program, site) = (compile(&design("", "")).unwrap(), ron_file::parse::<Site>(SITE).unwrap());
    for handset in 1..=program.agents.iter().filter(|it| it.name.starts_with("ScheduleUser")).count() {
        let nurse = format!("nurse[{handset}]");
        assert!(site.persons.iter().flat_map(|it| &it.is).any(|it| it.to_string() == nurse), "{nurse}");
    }
}

#[test]
fn agents_of_which_there_are_not_equally_many_share_no_level() {
    let program = compile(&design("", "")).unwrap();
    for level in program.levels() {
        let owners = || level.iter().filter_map(|place| program.places[place.index()].instance);
        let has = |agent| owners().any(|it| program.agents[it.index()].name.starts_with(agent));
        assert!(!(has("Door") && has("ScheduleUser")));
    }
}
