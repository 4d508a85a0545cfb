//! A node that was built without knowledge graphs.
#![cfg(not(feature = "graph"))]

use netwright_model::site::Site;
use netwright_runtime::bundle::Bundle;
use netwright_runtime::control::Operation;

use crate::door::bundle;
use crate::wiring::Wiring;

fn emulated(drawing: &str) -> Bundle {
    let bundle = bundle(drawing, Site::default());
    Bundle { site: Site::invented_for(&bundle.program), emulated: true, ..bundle }
}

#[test]
fn it_refuses_a_graph_by_name_and_runs_other_designs() {
    let (wiring, _node) = Wiring::deployed("1h");
    let with_graph = emulated(include_str!("../../../samples/neighbourhood.ron"));
    for refusal in
        [wiring.client.preview(&with_graph).unwrap_err(), wiring.client.deploy(with_graph).unwrap_err()]
    {
        let said = refusal.to_string();
        assert!(
            said.contains("`Home[1].context` is a knowledge graph, and this node was built without"),
            "{said}"
        );
    }
    wiring.unlock();

    wiring.client.deploy(emulated(include_str!("../../../samples/situations.ron"))).unwrap();
    wiring.client.operate(Operation::Send { input: "hot_work".to_owned() }).unwrap();
    wiring.await_log("welding at store begins");
}
