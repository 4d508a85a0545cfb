"""Has pm4py open Netwright's PNML, and compares its reachability graph with Netwright's own.

The counts are the verifier's, for the original file. Each edge is held to the matrices IN and OUT,
which are written without going through PNML.
Usage: process_mining.py NETWRIGHT
"""

import csv
import json
import subprocess
import sys
import tempfile
import warnings
from collections import Counter
from pathlib import Path

from pm4py.objects.petri_net.importer import importer
from pm4py.objects.petri_net.utils.reachability_graph import marking_flow_petri

SAMPLES = Path(__file__).parents[3] / "samples"
FILES = ["door.ron", "faulty/safe.ron", "faulty/never-stuck.ron", "nets/smart-house-1.pnml"]


def matrix(netwright: str, file: Path, name: str, folder: Path) -> dict[str, Counter[str]]:
    """By the ids of the transitions, and then of the places."""
    path = folder / "matrix.csv"
    subprocess.run([netwright, "export", file, "--matrix", name, "-o", path], check=True)
    with path.open(encoding="utf-8-sig", newline="") as text:
        head, *rows = csv.reader(text)
    places = [caption.split()[0] for caption in head[1:]]
    return {row[0].split()[0]: +Counter(dict(zip(places, map(int, row[1:]), strict=True))) for row in rows}


def compare(netwright: str, file: Path, folder: Path) -> None:
    path = folder / "net.pnml"
    subprocess.run([netwright, "export", file, "-o", path], check=True)
    net, start, _ = importer.apply(str(path))
    _, graph, _ = marking_flow_petri(net, start)
    tokens = {marking: Counter({place.name: count for place, count in marking.items()}) for marking in graph}

    command = [netwright, "verify", str(file), "--check", "state-space", "--json"]
    ours = json.loads(subprocess.run(command, check=True, capture_output=True).stdout)
    assert ours["net"] == {"places": len(net.places), "transitions": len(net.transitions)}, ours
    theirs = {
        "states": str(len(graph)),
        "edges": str(sum(map(len, graph.values()))),
        "max_tokens_place": str(max(max(it.values(), default=0) for it in tokens.values())),
        "max_tokens_marking": str(max(it.total() for it in tokens.values())),
    }
    assert ours["state_space"] == theirs, (file, ours, theirs)

    takes, gives = (matrix(netwright, file, name, folder) for name in ["IN", "OUT"])
    for marking, edges in graph.items():
        now = tokens[marking]
        wanted = {name: now - takes[name] + gives[name] for name in takes if takes[name] <= now}
        assert {transition.name: tokens[to] for transition, to in edges.items()} == wanted, (file, now)
    print(f"pm4py agrees on {file.name}: {theirs['states']} markings, {theirs['edges']} edges")


def main(netwright: str) -> None:
    # A workflow net has a final marking, and pm4py misses it in any other.
    warnings.filterwarnings("ignore", message=".*final marking.*")
    with tempfile.TemporaryDirectory() as folder:
        for name in FILES:
            compare(netwright, SAMPLES / name, Path(folder))


if __name__ == "__main__":
    main(sys.argv[1])
