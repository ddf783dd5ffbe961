"""The GPU catalogue, as compiled, against Arm's own database; and what its generator says of bad data."""

import json
import random
import re
import shutil
import subprocess
import sys
from xml.etree import ElementTree

import pytest
from support import paths

DATA = paths.SOURCE / "data/counters"
ARM = paths.SHARED / "counter-data"
FAMILIES = list(json.loads((DATA / "products.json").read_text())["mali"])
# The database ends at G1, though G2's layout lies beside it.
G2_PRODUCTS = {
    ("Mali G2-Ultra", 0xF000),
    ("Mali G2-Ultra", 0xF005),
    ("Mali G2-Premium", 0xF001),
    ("Mali G2-Pro", 0xF003),
}
CONSTANTS = {
    "MALI_CONFIG_SHADER_CORE_COUNT": "mali.cores",
    "MALI_CONFIG_L2_CACHE_COUNT": "mali.l2_slices",
    "MALI_CONFIG_EXT_BUS_BYTE_SIZE": "mali.bus_bytes",
}
N_CASES = 24

needs_arm = pytest.mark.skipif(not ARM.exists(), reason="../shared/counter-data is absent")


def family_of(database_key):
    return database_key.lower().replace(" ", "-")


@pytest.fixture(scope="module")
def cases():
    """Values for every counter, so far apart that each argument of a max() wins in some case."""
    ids = [*CONSTANTS.values(), "mali.nx_count"]
    for vendor in ("mali", "adreno"):
        for block in json.loads((DATA / f"{vendor}-counters.json").read_text())["blocks"].values():
            ids += [f"{vendor}.{name.removeprefix('PERF_').lower()}" for name in block["counters"]]
    rng = random.Random(7)
    cases = [{id: 10 ** rng.uniform(3, 5) for id in ids} for _ in range(N_CASES)]
    contenders = [id for id in ids if id.startswith(("mali.tex_", "mali.exec_instr_"))]
    return cases + [rng.choice(cases) | {id: 1e6} for id in contenders]


@pytest.fixture(scope="module")
def compiled(cases, tmp_path_factory):
    """compiled(kind, family) lists what the built tables hold."""
    file = tmp_path_factory.mktemp("gpus") / "cases.json"
    file.write_text(json.dumps(cases))
    output = subprocess.check_output([paths.BUILD / "tests/unit/gpus/dump-gpus", file], text=True)
    rows = [json.loads(line) for line in output.splitlines()]
    return lambda kind, family="": [r for r in rows if r["kind"] == kind and family in ("", r["family"])]


@pytest.fixture(scope="module")
def layouts():
    files = [*ARM.glob("hardwarelayout/*.xml"), *ARM.glob("later/*.xml")]
    return {
        family_of(root.get("gpu")): {
            counter.get("name"): (block.get("type"), int(counter.get("index")), int(counter.get("shift", 0)))
            for block in root
            for counter in block
        }
        for root in (ElementTree.parse(file).getroot() for file in files)
    }


@pytest.fixture(scope="module")
def database():
    return [info for file in ARM.glob("counterinfo/*.xml") for info in ElementTree.parse(file).getroot()]


class Missing(Exception):
    pass


class Equations:
    """Arm's definitions for one GPU, worked out by Python and not by the engine under test."""

    def __init__(self, database, family, layout):
        self.layout = layout
        self.infos = {
            info.findtext("MachineName"): info
            for info in database
            if family in (family_of(gpu.text) for gpu in info.iter("GPU"))
        }

    def expand(self, equation):
        """Returns Python over `values`, with every name written out down to hardware counters."""
        return re.sub(r"\bM\w+", lambda match: self.expand_name(match[0]), " ".join(equation.split()))

    def expand_name(self, name):
        if name in CONSTANTS:
            return f"values[{CONSTANTS[name]!r}]"
        info = self.infos[name]
        if info.find("Equation") is not None:
            return f"({self.expand(info.findtext('Equation'))})"
        for source in [info.find("SourceName"), *info.findall("SourceAlias")]:
            if source.text in self.layout:
                return f"values['mali.{source.text.lower()}']"
        raise Missing(name)

    def choose(self, counterpart):
        """Arm renames some counters between GPUs; the catalogue then lists the names."""
        if isinstance(counterpart, str):
            return counterpart
        (name,) = (name for name in counterpart if name in self.infos)
        return name


@needs_arm
def test_each_layout_agrees_both_ways(compiled, layouts):
    assert sorted(layouts) == sorted(FAMILIES)
    for family, layout in layouts.items():
        counters = compiled("counter", family)
        assert {c["name"]: (c["block"], c["index"], c["shift"]) for c in counters} == layout
        assert [c["id"] for c in counters] == ["mali." + c["name"].lower() for c in counters]
        assert len(counters) == len(layout)


@needs_arm
def test_each_product_agrees_both_ways(compiled):
    expected = {("mali-g2", *product) for product in G2_PRODUCTS} | {
        (family_of(product.findtext("DatabaseKey")), name.text, int(id.text, 16))
        for product in ElementTree.parse(ARM / "Mali-ProductInfo.xml").getroot()
        for name in product.findall("Name")
        for id in product.findall("Id")
    }
    ours = {(p["family"], p["title"], p["number"]) for p in compiled("product") if p["family"] in FAMILIES}
    assert ours == expected


@needs_arm
@pytest.mark.parametrize("family", FAMILIES)
def test_metrics_equal_arms_equations(family, compiled, cases, layouts, database):
    groups = json.loads((DATA / "mali-metrics.json").read_text())["groups"]
    counterparts = {f"mali.{id}": entry["arm"] for group in groups.values() for id, entry in group.items()}
    equations = Equations(database, "mali-g1" if family == "mali-g2" else family, layouts[family])
    metrics = compiled("metric", family)
    ours_alone, changed = set(), set()

    for metric in metrics:
        if counterparts[metric["id"]] is None:
            ours_alone.add(metric["id"])
            continue
        try:
            formula = eval("lambda values: " + equations.expand(equations.choose(counterparts[metric["id"]])))
        except Missing:
            changed.add(metric["id"])
            continue
        results = [float(result) for result in metric["results"]]
        assert results == pytest.approx([formula(case) for case in cases], rel=1e-9), metric["id"]

    assert len(metrics) - len(ours_alone) > 60
    if family == "mali-g2":
        assert changed == {"mali.arithmetic_cycles", "mali.arithmetic_usage", "mali.register_heavy_share"}
    else:
        assert not changed and not ours_alone


def runs_of_words(text, length=7):
    words = re.findall(r"[a-z0-9]+", text.lower())
    return {" ".join(words[i : i + length]) for i in range(len(words) - length + 1)}


@needs_arm
def test_descriptions_are_in_our_own_words(compiled):
    arms = set()
    for file in ARM.rglob("*.xml"):
        for text in ElementTree.parse(file).getroot().itertext():
            arms |= runs_of_words(text)
    assert "this counter increments every clock cycle when" in arms
    ours = {row["description"] for row in compiled("counter") + compiled("metric")}
    assert {run for text in ours for run in runs_of_words(text) & arms} == set()


def test_a_title_names_one_thing_on_a_gpu(compiled):
    for family in {product["family"] for product in compiled("product")}:
        titles = [row["title"] for row in compiled("counter", family) + compiled("metric", family)]
        assert {title for title in titles if titles.count(title) > 1} == set()


def test_countables_that_moved_are_where_each_series_has_them(compiled):
    def place(family, id):
        return [(c["block"], c["index"]) for c in compiled("counter", family) if c["id"] == "adreno." + id]

    for id, on_6xx, on_7xx in [
        ("cp_busy_cycles", [("CP", 2)], [("CP", 2)]),
        ("pc_vertex_hits", [("PC", 20)], [("PC", 19)]),
        ("pc_vs_invocations", [("PC", 26)], [("PC", 25)]),
        ("pc_3d_drawcalls", [("PC", 30)], [("PC", 28)]),
        ("hlsq_quads", [("HLSQ", 8)], []),
        ("sp_pixels", [], [("SP", 101)]),
        ("gbif_axi1_write_data_beats_total", [("VBIF", 47)], [("VBIF", 47)]),
    ]:
        assert (place("adreno-6xx", id), place("adreno-7xx", id)) == (on_6xx, on_7xx)


@pytest.mark.parametrize(
    "file, old, new, complaint",
    [
        ("products", '"0x6001"', '"0x6000"', "several families have the product ids ['0x6000']"),
        ("products", '"adreno": {', '"adreno": [', "products.json: Expecting"),
        ("mali-counters", '"TRIANGLES"', '"LINES"', "these keys come twice: ['LINES']"),
        ("mali-counters", '"g71..g78": 6,', '"g71..g78": 3,', "mali.gpu_active: 3 is no index"),
        ("mali-counters", '"g71..g78": 6,', '"g71..g78": 7,', "lies where mali.gpu_active does on mali-g71"),
        ("mali-counters", '"g71..g78": 6,', '"g71..g710": 6,', "its ranges overlap at ['mali-g710']"),
        ("mali-counters", '"g71..g78": 6,', '"g71..g79": 6,', '"g71..g79" names an unknown family'),
        ("mali-metrics", '"overdraw": {', '"triangles": {', "mali.triangles: is a hardware counter's id"),
        ("mali-metrics", '"arm": "MaliFragOverdraw"', '"chart": "X"', 'mali.overdraw: lacks "arm"'),
        ("mali-metrics", "threads / pixels", "threads / pixel", "no family has all of ['mali.pixel']"),
        ("mali-metrics", '"g715": "gpu_iter_active"', '"g715": "js0_active"', "mali-g715 lacks"),
        ("mali-metrics", '"chart": "Memory Stalls"', '"chart": "Memory Bandwidth"', "mixes groups or units"),
        ("mali-metrics", '"Overdraw"', "7", 'mali.overdraw: "title" must be text'),
        (
            "portable-metrics",
            '"expression": "kgsl.busy"',
            '"expression": "kgsl.load"',
            "kgsl.load is unknown",
        ),
        ("templates", '"overdraw"', '"overdrawn"', "mali.overdrawn is unknown"),
        ("templates", '"rejected_share"', '"rejected_share clipped_share"', "needs 4 of TSE's 3 slots"),
    ],
)
def test_the_generator_names_what_is_wrong(work, file, old, new, complaint):
    path = shutil.copytree(DATA, work / "data") / f"{file}.json"
    path.write_text(path.read_text().replace(old, new, 1))
    generator = [sys.executable, paths.SOURCE / "build-aux/make-catalogue.py"]

    result = subprocess.run([*generator, "data", "a.c", "b.c"], cwd=work, capture_output=True, text=True)

    assert result.returncode == 1
    assert complaint in result.stderr and "Traceback" not in result.stderr
    assert not list(work.glob("*.c"))
