use netwright_model::design::{Design, Point};
use netwright_model::net::Arc;
use netwright_model::{compile, pnml};

use crate::DOOR;

fn file(body: &str) -> String {
    format!("<pnml><net id='n'><place id='p'/><transition id='t'/>\n{body}</net></pnml>")
}

#[test]
fn a_written_net_reads_back_the_same() {
    let mut net = compile(&Design::parse(DOOR).unwrap().0).unwrap().net;
    net.places[0].name = "<b> & \"é\" ]]>".to_owned();
    net.places[0].id = "n0".to_owned();
    net.transitions[0].at = Some(Point(1.5, -2.0));
    assert_eq!(pnml::parse(&pnml::to_text(&net)).unwrap(), net);
}

#[test]
fn pages_references_weights_and_repeated_arcs_are_understood() {
    let net = pnml::parse(&file(
        "<page id='a'><page id='b'><referencePlace id='r' ref='p'/>
           <place id='q'><initialMarking><value>Default,3</value></initialMarking></place></page></page>
         <toolspecific><place id='not-a-place'/></toolspecific>
         <arc source='r' target='t'><inscription><text> <!-- two --> 2 </text></inscription></arc>
         <arc source='p' target='t'/><arc source='t' target='q' type='normal'/>",
    ))
    .unwrap();
    assert_eq!(net.initial_marking().0, [0, 3]);
    assert_eq!(net.transitions[0].inputs, [Arc { place: 0.into(), weight: 3 }]);
    assert_eq!(net.transitions[0].outputs, [Arc { place: 1.into(), weight: 1 }]);
}

#[test]
fn what_would_change_the_firing_rule_is_refused_by_name() {
    for (body, says) in [
        ("<arc source='p' target='t' type='inhibitor'/>", "line 2, column 1: inhibitor arcs"),
        ("<arc source='p' target='t'><type value='inhibition'/></arc>", "inhibition arcs"),
        ("<arc source='p' target='t'><arctype><text>reset</text></arctype></arc>", "reset arcs"),
        ("<inhibitorArc source='p' target='t'/>", "<inhibitorArc>"),
        ("<place id='q'><capacity><value>2</value></capacity></place>", "capacities"),
        ("<place id='q'><hlinitialMarking/></place>", "coloured"),
        ("<transition id='u'><priority><value>3</value></priority></transition>", "priorities"),
        (
            "<place id='q'><initialMarking><text>-1</text></initialMarking></place>",
            "`-1` is not a whole number",
        ),
        ("<place id='p'/>", "`p` is used twice"),
        ("<arc source='p' target='x'/>", "`x`, is no place"),
        ("<arc source='p' target='p'/>", "join a place and a transition"),
        ("<referencePlace id='r' ref='r'/><arc source='r' target='t'/>", "circle"),
        ("</net><net id='m'>", "more than one net"),
        ("<place", "not XML"),
    ] {
        let error = pnml::parse(&file(body)).unwrap_err().to_string();
        assert!(error.contains(says), "{body}: {error}");
    }
}

#[test]
fn deep_pages_are_read_without_a_crash() {
    let text = file(&format!("{}{}", "<page>".repeat(100_000), "</page>".repeat(100_000)));
    assert_eq!(pnml::parse(&text).unwrap().places.len(), 1);
}

#[test]
fn the_declared_encoding_is_used() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("net.pnml");
    std::fs::write(
        &path,
        b"<?xml version='1.0' encoding='ISO-8859-1'?><pnml><net><place id='caf\xe9'/></net></pnml>",
    )
    .unwrap();
    assert_eq!(pnml::open(&path).unwrap().places[0].name, "café");
}
