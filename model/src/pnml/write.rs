//! Writes standard PNML.

use std::collections::HashSet;
use std::io;

use quick_xml::Writer;
use quick_xml::events::{BytesDecl, BytesText, Event};

use crate::design::Point;
use crate::net::Net;
use crate::words::printable;

type Xml = Writer<Vec<u8>>;

pub fn to_text(net: &Net) -> String {
    let mut xml = Writer::new_with_indent(Vec::new(), b' ', 2);
    // Writing to memory cannot fail.
    let _ = write(&mut xml, net);
    String::from_utf8_lossy(&xml.into_inner()).into_owned() + "\n"
}

fn write(xml: &mut Xml, net: &Net) -> io::Result<()> {
    let taken: HashSet<&str> =
        net.places.iter().map(|it| &*it.id).chain(net.transitions.iter().map(|it| &*it.id)).collect();
    let mut fresh_ids = (0..).map(|number| format!("n{number}")).filter(|id| !taken.contains(id.as_str()));
    let mut fresh_id = || fresh_ids.next().unwrap_or_default();
    xml.write_event(Event::Decl(BytesDecl::new("1.0", Some("UTF-8"), None)))?;
    let root =
        xml.create_element("pnml").with_attribute(("xmlns", "http://www.pnml.org/version-2009/grammar/pnml"));
    root.write_inner_content(|xml| {
        let attributes = [("id", &*fresh_id()), ("type", "http://www.pnml.org/version-2009/grammar/ptnet")];
        xml.create_element("net").with_attributes(attributes).write_inner_content(|xml| {
            label(xml, "name", &net.name)?;
            let page = xml.create_element("page").with_attribute(("id", &*fresh_id()));
            page.write_inner_content(|xml| write_page(xml, net, &mut fresh_id)).map(drop)
        })?;
        Ok(())
    })?;
    Ok(())
}

fn write_page(xml: &mut Xml, net: &Net, fresh_id: &mut impl FnMut() -> String) -> io::Result<()> {
    for place in &net.places {
        xml.create_element("place").with_attribute(("id", &*place.id)).write_inner_content(|xml| {
            name_and_position(xml, &place.name, place.at)?;
            if place.initial > 0 { label(xml, "initialMarking", &place.initial.to_string()) } else { Ok(()) }
        })?;
    }
    for transition in &net.transitions {
        let element = xml.create_element("transition").with_attribute(("id", &*transition.id));
        element.write_inner_content(|xml| name_and_position(xml, &transition.name, transition.at))?;
    }
    for transition in &net.transitions {
        let sides = [(&transition.inputs, true), (&transition.outputs, false)];
        for (arc, is_input) in
            sides.iter().flat_map(|(arcs, is_input)| arcs.iter().map(|arc| (arc, *is_input)))
        {
            let mut ends = [&*net.place(arc.place).id, &transition.id];
            let mut bends: Vec<_> = transition.bends_from(arc.place).collect();
            if !is_input {
                ends.reverse();
                bends.reverse();
            }
            let attributes = [("id", &*fresh_id()), ("source", ends[0]), ("target", ends[1])];
            let element = xml.create_element("arc").with_attributes(attributes);
            match (arc.weight, &bends[..]) {
                (1, []) => element.write_empty()?,
                (weight, bends) => element.write_inner_content(|xml| {
                    label(xml, "inscription", &weight.to_string())?;
                    graphics(xml, bends)
                })?,
            };
        }
    }
    Ok(())
}

fn name_and_position(xml: &mut Xml, name: &str, at: Option<Point>) -> io::Result<()> {
    label(xml, "name", name)?;
    graphics(xml, at.as_slice())
}

fn graphics(xml: &mut Xml, points: &[Point]) -> io::Result<()> {
    if points.is_empty() {
        return Ok(());
    }
    let position = |xml: &mut Xml, Point(x, y): &Point| {
        let attributes = [("x", &*x.to_string()), ("y", &*y.to_string())];
        xml.create_element("position").with_attributes(attributes).write_empty().map(drop)
    };
    let graphics = xml.create_element("graphics");
    graphics.write_inner_content(|xml| points.iter().try_for_each(|it| position(xml, it))).map(drop)
}

fn label(xml: &mut Xml, name: &str, text: &str) -> io::Result<()> {
    let text = printable(text);
    let label = xml.create_element(name);
    label
        .write_inner_content(|xml| {
            xml.create_element("text").write_text_content(BytesText::new(&text)).map(drop)
        })
        .map(drop)
}
