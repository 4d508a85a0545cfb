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
fn an_untidy_name_is_the_same_after_saving() {
    for (place, name) in [
        ("<place id='q '/>", "q"),
        ("<place id='q' name=' a&#10;b '/>", "a b"),
        ("<place id='q' name=''/>", "q"),
        ("<place id='q'><name value=' a '/></place>", "a"),
        ("<place id='q'><name>&#128;</name></place>", "q"),
    ] {
        let net = pnml::parse(&file(place)).unwrap();
        assert_eq!(net.places[1].name, name, "{place}");
        assert_eq!(pnml::parse(&pnml::to_text(&net)).unwrap(), net, "{place}");
    }
    let nameless = pnml::parse("<pnml><net/></pnml>").unwrap();
    assert_eq!(pnml::parse(&pnml::to_text(&nameless)).unwrap(), nameless);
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
        ("<transition id='u' priority='1'/>", "priorities"),
        ("<transition id='u' guard='x &gt; 3'/>", "guards"),
        ("<place id='q' capacity='1'/>", "capacities"),
        ("<place id='q'><toolspecific><capacity>4</capacity></toolspecific></place>", "capacities"),
        ("<arc source='p' target='t'><toolspecific><inhibitor/></toolspecific></arc>", "inhibitor arcs"),
        (
            "<arc source='p' target='t'><toolspecific><type><text>reset</text></type></toolspecific></arc>",
            "reset arcs",
        ),
        ("<place id='q'><initialMarking><value>Default,1,Red,2</value></initialMarking></place>", "coloured"),
        ("<place id='q'><initialMarking><token/></initialMarking></place>", "<token> is not supported"),
        ("<toolspecific><inhibitorArc source='p' target='t'/></toolspecific>", "inhibitor arcs"),
        ("<toolspecific><edge source='p' target='t' type='reset'/></toolspecific>", "reset arcs"),
        ("<page><toolspecific><capacity place='p'>1</capacity></toolspecific></page>", "capacities"),
        ("<toolspecific><priority source='t' target='t'/></toolspecific>", "priorities"),
        ("<inhibitor source='p' target='t'/>", "<inhibitor> is not supported"),
        ("<order><before source='t' target='t'/></order>", "<order> is not supported"),
        ("<arc source='p' target='t'><type name='inhibitor'/></arc>", "inhibitor arcs"),
        ("<place id='q'><type><text>Colour</text></type></place>", "coloured"),
        ("<place id='q'><bound><text>1</text></bound></place>", "capacities"),
        ("<transition id='u'><enablingFunction>p==0</enablingFunction></transition>", "guards"),
        ("<referencePlace id='r' ref='p' initialMarking='3'/>", "cannot hold tokens"),
        ("<module><place id='q'/></module>", "<module> is not supported"),
        ("<place id='p'/>", "`p` is used twice"),
        ("<place id='a&#10;b'/><place id='a b'/>", "control character"),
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
fn pages_nest_up_to_the_limit_and_no_further() {
    let nested =
        |depth| pnml::parse(&file(&format!("{}{}", "<page>".repeat(depth), "</page>".repeat(depth))));
    assert_eq!(nested(254).unwrap().places.len(), 1);
    for depth in [255, 100_000] {
        let error = nested(depth).unwrap_err().to_string();
        assert_eq!(error, "line 2: the file is nested deeper than the limit of 256 levels");
    }
}

#[test]
fn time_is_left_out_and_the_net_says_so_from_then_on() {
    let pipe =
        |rate, timed| format!("<rate><value>{rate}</value></rate><timed><value>{timed}</value></timed>");
    let woped = |time| format!("<toolspecific tool='WoPeD'><time>{time}</time></toolspecific>");
    for (inside, is_timed) in [
        (pipe("1.0", true), true),
        (pipe("0.3", false), true),
        (pipe("1.0", false), false),
        (woped(5), true),
        (woped(0), false),
        ("<delay><interval><cn>2</cn><cn>4</cn></interval></delay>".to_owned(), true),
        (
            "<toolspecific><property key='distributionType'>EXPONENTIAL</property></toolspecific>".to_owned(),
            true,
        ),
        ("<name><text>timed</text></name>".to_owned(), false),
    ] {
        let net = pnml::parse(&file(&format!("<transition id='u'>{inside}</transition>"))).unwrap();
        assert_eq!(pnml::is_untimed(&net), is_timed, "{inside}");
        assert_eq!(pnml::parse(&pnml::to_text(&net)).unwrap(), net);
    }
    let net = pnml::parse(&file("<arc source='p' target='t' type='timed' inscription='[1,3]' weight='2'/>"))
        .unwrap();
    assert_eq!((net.name.as_str(), net.transitions[0].inputs[0].weight), ("n (untimed)", 2));
}

#[test]
fn a_feature_that_is_written_but_not_used_is_no_obstacle() {
    let text = "<pnml><net><place id='p'><capacity><value>0</value></capacity><tokens>2</tokens></place>
        <transition id='t' priority='3'/><transition id='u'><priority><value>3</value></priority></transition>
        <arc source='p' target='t'><tagged><value>false</value></tagged><type value='normal'/></arc></net></pnml>";
    assert_eq!(pnml::parse(text).unwrap().initial_marking().0, [2]);
}

#[test]
fn a_newer_grammar_says_so() {
    let text = "<pnml xmlns='http://www.pnml.org/version-2031/grammar/pnml'><net/></pnml>";
    assert!(pnml::parse(text).unwrap_err().to_string().contains("format version 2031"));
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

#[test]
fn a_tools_block_hides_no_special_arc_and_no_capacity() {
    let arc = ("<arc source='p' target='t'>", "</arc>", "inhibitor arcs");
    let place = ("<place id='q'>", "</place>", "capacities");
    for ((start, end, says), inside) in [
        (arc, "<arcinfo type='inhibitor'/>"),
        (arc, "<property name='type' value='inhibitor'/>"),
        (arc, "Inhibitor"),
        (arc, "<width>2</width><value>inhibitor</value>"),
        (place, "<placeCapacity capacity='1'/>"),
        (place, "<placeCapacity>1</placeCapacity>"),
    ] {
        let text = file(&format!("{start}<toolspecific>{inside}</toolspecific>{end}"));
        let error = pnml::parse(&text).unwrap_err().to_string();
        assert!(error.contains(says), "{inside}: {error}");
    }
}

#[test]
fn a_guard_that_is_false_and_an_arc_with_two_weights_are_refused() {
    for (body, says) in [
        ("<transition id='u' guard='false'/>", "guards"),
        ("<transition id='u'><guard>0</guard></transition>", "guards"),
        ("<transition id='u'><guard expression='false'/></transition>", "guards"),
        ("<transition id='u'><enablingFunction expr='false'/></transition>", "guards"),
        ("<transition id='u'><guard><label>x>1</label></guard></transition>", "guards"),
        (
            "<transition id='u'><toolspecific><property key='guard' expr='0'/></toolspecific></transition>",
            "guards",
        ),
        ("<transition id='u'><guard><structure><and/></structure></guard></transition>", "guards"),
        ("<arc source='p' target='t' weight='2' multiplicity='3'/>", "is also given as 2"),
        ("<arc source='p' target='t' weight='3'><inscription>2</inscription></arc>", "two weights, 2 and 3"),
    ] {
        let error = pnml::parse(&file(body)).unwrap_err().to_string();
        assert!(error.contains(says), "{body}: {error}");
    }
    for guard in [
        "guard='true'>",
        "><guard/>",
        "><Guard expression='true'/>",
        "><guard><text/><graphics><offset x='1'/></graphics></guard>",
    ] {
        assert!(pnml::parse(&file(&format!("<transition id='u' {guard}</transition>"))).is_ok(), "{guard}");
    }
}

#[test]
fn a_name_is_no_feature() {
    let net = pnml::parse(&file(
        "<place id='inhibitor'><name><text>inhibitor</text></name></place>
         <transition id='reset'><toolspecific activity='inhibitor'/></transition>
         <arc id='test' source='inhibitor' target='reset'><name><text>inhibitor</text></name>
           <toolspecific><label>reset</label><line type='curve'/></toolspecific></arc>
         <toolspecific><unit id='capacity'><places>inhibitor</places></unit>
           <edge source='inhibitor' target='reset'/></toolspecific>",
    ));
    assert_eq!(net.unwrap().transitions[1].inputs, [Arc { place: 1.into(), weight: 1 }]);
}

#[test]
fn a_number_is_read_whole_wherever_it_is_written() {
    for (marking, arc) in [
        ("<initialMarking><text>1<!-- c -->0</text></initialMarking>", "type='timed' inscription='2'>"),
        ("<marking><value>10</value></marking>", "type='timed'><inscription><text>2</text></inscription>"),
        ("<marking>10</marking>", "type='normal' inscription='1' weight='2'>"),
        ("<initialmarking>10</initialmarking>", "><multiplicity><text>2</text></multiplicity>"),
    ] {
        let body = format!("<place id='q'>{marking}</place><arc source='q' target='t' {arc}</arc>");
        let net = pnml::parse(&file(&body)).unwrap();
        assert_eq!((net.places[1].initial, net.transitions[0].inputs[0].weight), (10, 2), "{body}");
    }
}

#[test]
fn a_mistake_is_on_the_line_that_an_editor_shows() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("net.pnml");
    for (start, says) in [
        ("\n\n\n", "line 5, column 1: this <place> has no `id`"),
        ("\n\n<?xml version='1.0'?>\n", "line 5, column 1: this <place> has no `id`"),
        (
            "<?xml version='1.0'?>\n<!DOCTYPE pnml\nSYSTEM 'pnml.dtd'>",
            "line 2: a <!DOCTYPE> is not supported",
        ),
    ] {
        std::fs::write(&path, format!("{start}{}", file("<place/>"))).unwrap();
        let error = pnml::open(&path).unwrap_err().to_string();
        assert!(error.contains(says), "{error}");
    }
}
