"""`check` and `audit` on generated N-Triples, beside pyoxigraph with SPARQL and pySHACL.

Run: python -m benchmarks.files [--triples N]
"""

import argparse
import re
import sys
import tempfile
from datetime import date, timedelta
from pathlib import Path
from random import Random

from benchmarks.timing import KGGUARD, side_by_side

EX = "http://example.org/people/"
SHAPES = f"""
@prefix : <{EX}> .
@prefix sh: <http://www.w3.org/ns/shacl#> .
:PersonShape a sh:NodeShape ; sh:targetClass :Person ;
    sh:property [ sh:path :birthDate ; sh:maxCount 1 ; sh:lessThan :deathDate ] ,
                [ sh:path :birthPlace ; sh:maxCount 1 ] .
"""
OXIGRAPH = f"""
import sys, pyoxigraph
store = pyoxigraph.Store()
store.bulk_load(path=sys.argv[1], format=pyoxigraph.RdfFormat.N_TRIPLES)
queries = [
    f"SELECT ?s {{{{ ?s :{{p}} ?o . ?s a :Person }}}} GROUP BY ?s HAVING (COUNT(?o) > 1)"
    for p in ("birthDate", "birthPlace")
] + ["SELECT DISTINCT ?s {{ ?s :birthDate ?b ; :deathDate ?d ; a :Person FILTER (?b >= ?d) }}"]
print(sum(len(list(store.query("PREFIX : <{EX}> " + q))) for q in queries), "conflicts")
"""
PYSHACL = """
import sys, pyshacl
from rdflib import SH
_, report, _ = pyshacl.validate(sys.argv[1], shacl_graph=sys.argv[2], data_graph_format="nt")
keys = (SH.focusNode, SH.resultPath, SH.sourceConstraintComponent)
results = report.objects(None, SH.result)
print(len({tuple(report.value(each, key) for key in keys) for each in results}), "conflicts")
"""


def write_people(path: Path, triples: int) -> None:
    """People with six triples each. Violations number about 1.5% of the triples."""
    random, people = Random(0), triples * 100 // 606

    def day(moment: date) -> str:
        return f'"{moment}"^^<http://www.w3.org/2001/XMLSchema#date>'

    def place() -> str:
        return f"<{EX}place/{int(5000 * random.random() ** 2)}>"

    with path.open("w") as file:
        for person in range(people):
            born = date(1850, 1, 1) + timedelta(random.randrange(36_500))
            died = born + timedelta(
                random.randrange(7_000, 33_000) * (-1 if random.random() < 0.03 else 1)
            )
            facts = [
                ("birthDate", day(born)),
                ("deathDate", day(died)),
                ("birthPlace", place()),
                ("name", f'"Person number {person}"'),
                ("knows", f"<{EX}person/{random.randrange(people)}>"),
            ]
            if random.random() < 0.03:
                facts.append(("birthDate", day(born + timedelta(random.randint(1, 900)))))
            if random.random() < 0.03:
                facts.append(("birthPlace", place()))
            subject = f"<{EX}person/{person}>"
            file.write(
                f"{subject} <http://www.w3.org/1999/02/22-rdf-syntax-ns#type> <{EX}Person> .\n"
            )
            file.writelines(f"{subject} <{EX}{name}> {value} .\n" for name, value in facts)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--triples", type=int, default=1_000_000)
    parser.add_argument("--repeats", type=int, default=3)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        data, shapes, out = (str(Path(folder, name)) for name in ("data.nt", "shapes.ttl", "audit"))
        write_people(Path(data), arguments.triples)
        Path(shapes).write_text(SHAPES)
        runs = side_by_side(
            {
                "kgguard check": [KGGUARD, "check", data, "--rules", shapes],
                "pyoxigraph": [sys.executable, "-c", OXIGRAPH, data],
                "kgguard audit": [KGGUARD, "audit", data, "--rules", shapes, "--out", out],
                "pySHACL": [sys.executable, "-c", PYSHACL, data, shapes],
                "kgguard --help": [KGGUARD, "--help"],
            },
            arguments.repeats,
        )
    for name, each in runs.items():
        found = re.search(r"([\d,]+) conflicts", each.output)
        count = found[1].replace(",", "") + " conflicts" if found and "help" not in name else ""
        print(f"{name:15} {each.seconds:7.2f} s {each.megabytes:6.0f} MB  {count}")
    for ours, peer in (("kgguard check", "pyoxigraph"), ("kgguard audit", "pySHACL")):
        print(f"{ours} takes {runs[ours].seconds / runs[peer].seconds:.2f} of the time of {peer}")


if __name__ == "__main__":
    main()
