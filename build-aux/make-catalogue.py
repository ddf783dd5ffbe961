"""make-catalogue.py DATA COUNTERS.c METRICS.c: check the GPU catalogue in DATA, and write it as C.

docs/gpu-catalogue.md describes the files, and src/gpus/ declares the tables.
"""

import json
import re
import sys
from collections import Counter
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Iterable, Iterator

VENDORS = ("mali", "adreno")
UNITS = ("", "%", "bytes", "bytes/s", "Hz")
MALI_HEADER_VALUES = 4
MALI_BLOCK_VALUES = 128
MAX_SERIES = 6
MAX_TITLE = 32
FUNCTIONS = ("min", "max")
NAME = re.compile(r"(?<![\w.])[A-Za-z_][\w.]*")

Json = dict[str, Any]


class CatalogueError(Exception):
    pass


@dataclass(frozen=True)
class Words:
    """What people read of a counter or a metric."""

    id: str
    title: str
    description: str
    group: str
    unit: str


@dataclass(frozen=True)
class Block:
    name: str
    number: int
    free_slots: int | None


@dataclass(frozen=True)
class Place:
    block: Block
    index: int
    shift: int


@dataclass(frozen=True)
class Metric:
    words: Words
    expression: str
    chart: str | None


@dataclass
class Family:
    key: str
    title: str
    vendor: str
    description: str
    products: list[tuple[str, int]]
    counters: dict[str, Place] = field(default_factory=dict)
    facts: list[str] = field(default_factory=list)
    constants: dict[str, str] = field(default_factory=dict)
    metrics: dict[str, Metric] = field(default_factory=dict)
    template: list[str] = field(default_factory=list)

    def has(self, id: str) -> bool:
        return id in self.counters or id in self.facts or id in self.metrics

    def hardware_behind(self, id: str) -> set[str]:
        if id not in self.metrics:
            return {id} & self.counters.keys()
        return {found for name in inputs(self.metrics[id].expression) for found in self.hardware_behind(name)}


@dataclass
class Catalogue:
    families: list[Family] = field(default_factory=list)
    meanings: dict[str, tuple[Words, str | None]] = field(default_factory=dict)
    blocks: list[tuple[str, Block]] = field(default_factory=list)
    portable: list[Metric] = field(default_factory=list)


# Reading


def require(condition: object, where: str, complaint: str) -> None:
    if not condition:
        raise CatalogueError(f"{where}: {complaint}")


def repeated(items: Iterable[Any]) -> list[Any]:
    return [item for item, count in Counter(items).items() if count > 1]


def load(path: Path) -> Any:
    def without_twins(pairs: list[tuple[str, Any]]) -> Json:
        twins = repeated(key for key, _ in pairs)
        require(not twins, path.name, f"these keys come twice: {twins}")
        return dict(pairs)

    try:
        return json.loads(path.read_text(encoding="utf-8"), object_pairs_hook=without_twins)
    except (OSError, ValueError) as error:
        raise CatalogueError(f"{path.name}: {error}") from error


def check_keys(entry: Any, where: str, required: str, optional: str = "") -> None:
    require(isinstance(entry, dict), where, "must be an object")
    for key in required.split():
        require(key in entry, where, f'lacks "{key}"')
    for key in entry:
        require(key in f"{required} {optional}".split(), where, f'has the unknown key "{key}"')


def read_words(id: str, group: str, entry: Json) -> Words:
    for key in ("title", "description"):
        require(isinstance(entry[key], str), id, f'"{key}" must be text')
    words = Words(id, entry["title"], entry["description"], group, entry.get("unit", ""))
    require(re.fullmatch(r"[a-z]+\.[a-z0-9_]+", id), id, "is not a counter's id")
    require(0 < len(words.title) <= MAX_TITLE, id, f"a title has 1 to {MAX_TITLE} characters")
    require(words.description.endswith("."), id, "a description ends with a full stop")
    require(words.unit in UNITS, id, f"the unit is not one of {UNITS}")
    return words


def select(families: list[Family], ranges: str, where: str) -> list[Family]:
    """The families in a list such as "g71..g72 g78 g1..", or all for "*"."""
    names = [family.key.partition("-")[2] for family in families]
    chosen: list[Family] = []
    for part in ranges.replace("*", names[0] + "..").split():
        first, dots, last = part.partition("..")
        last = last or (names[-1] if dots else first)
        require(first in names and last in names, where, f'"{part}" names an unknown family')
        require(names.index(first) <= names.index(last), where, f'"{part}" runs backwards')
        chosen += families[names.index(first) : names.index(last) + 1]
    return chosen


def spread(families: list[Family], by_range: Any, where: str) -> list[tuple[Family, Any]]:
    """Pairs families with their values, given {ranges: value} or one value for all."""
    if not isinstance(by_range, dict):
        by_range = {"*": by_range}
    pairs = [(family, value) for key, value in by_range.items() for family in select(families, key, where)]
    twins = repeated(family.key for family, _ in pairs)
    require(not twins, where, f"its ranges overlap at {twins}")
    return pairs


def inputs(expression: str) -> list[str]:
    return [name for name in NAME.findall(expression) if name not in FUNCTIONS]


def read_families(vendor: str, entries: Json) -> list[Family]:
    families = []
    for key, entry in entries.items():
        check_keys(entry, key, "title description products")
        require(key.startswith(vendor + "-"), key, f"must start with {vendor}-")
        products = [(name, int(id, 0)) for name, ids in entry["products"].items() for id in ids.split()]
        families.append(Family(key, entry["title"], vendor, entry["description"], products))
    shared = repeated(id for family in families for id in {id for _, id in family.products})
    require(not shared, vendor, f"several families have the product ids {[hex(id) for id in shared]}")
    return families


def add_meaning(catalogue: Catalogue, words: Words, name: str | None) -> None:
    require(words.id not in catalogue.meanings, words.id, "is defined twice")
    catalogue.meanings[words.id] = (words, name)


def place_counter(family: Family, id: str, block: Block, at: Any) -> None:
    index, shift = at if isinstance(at, list) and len(at) == 2 else (at, 0)
    indices = range(MALI_HEADER_VALUES, MALI_BLOCK_VALUES) if family.vendor == "mali" else range(1 << 16)
    require(index in indices and shift in range(32), id, f"{at} is no index, nor [index, shift]")
    for other, place in family.counters.items():
        require((place.block, place.index) != (block, index), id, f"lies where {other} does on {family.key}")
    family.counters[id] = Place(block, index, shift)


def read_counters(catalogue: Catalogue, families: list[Family], data: Json) -> None:
    vendor = families[0].vendor
    check_keys(data, f"{vendor}-counters.json", "credit blocks", "facts")
    for block_name, section in data["blocks"].items():
        check_keys(section, block_name, "number group counters", "slots spare")
        free_slots = section["slots"] - section.get("spare", 0) if "slots" in section else None
        block = Block(block_name, section["number"], free_slots)
        catalogue.blocks.append((vendor, block))
        for name, entry in section["counters"].items():
            id = f"{vendor}.{name.removeprefix('PERF_').lower()}"
            check_keys(entry, id, "at title description", "unit")
            add_meaning(catalogue, read_words(id, section["group"], entry), name)
            for family, at in spread(families, entry["at"], id):
                place_counter(family, id, block, at)
    for id, group, entry in grouped(vendor, data.get("facts", {})):
        check_keys(entry, id, "title description", "unit on")
        add_meaning(catalogue, read_words(id, group, entry), None)
        for family in select(families, entry.get("on", "*"), id):
            family.facts.append(id)


def grouped(vendor: str, groups: Json) -> Iterator[tuple[str, str, Any]]:
    for group, entries in groups.items():
        for name, entry in entries.items():
            yield f"{vendor}.{name}", group, entry


def qualify(family: Family, expression: str) -> str:
    """Puts in the family's constants, and the prefix that the data files leave out."""

    def replace(match: re.Match[str]) -> str:
        name = match[0]
        return name if name in FUNCTIONS else family.constants.get(name, f"{family.vendor}.{name}")

    return NAME.sub(replace, expression)


def add_metric(families: list[Family], words: Words, entry: Json) -> None:
    """One expression serves the families that have its inputs. With ranges, each must have them."""
    lacking: list[str] = []
    for family, text in spread(families, entry["expression"], words.id):
        require(words.id not in family.metrics, words.id, "is defined twice")
        expression = qualify(family, text)
        lacking = [name for name in inputs(expression) if not family.has(name)]
        if not lacking:
            family.metrics[words.id] = Metric(words, expression, entry.get("chart"))
        elif isinstance(entry["expression"], dict):
            raise CatalogueError(f"{words.id}: {family.key} lacks {lacking}")
    require(any(family.has(words.id) for family in families), words.id, f"no family has all of {lacking}")


def read_metrics(catalogue: Catalogue, families: list[Family], data: Json) -> None:
    vendor = families[0].vendor
    check_keys(data, f"{vendor}-metrics.json", "constants groups", "credit")
    for name, by_range in data["constants"].items():
        for family, value in spread(families, by_range, name):
            family.constants[name] = str(value)
    for id, group, entry in grouped(vendor, data["groups"]):
        required = "title expression description" + (" arm" if vendor == "mali" else "")
        check_keys(entry, id, required, "unit chart")
        require(id not in catalogue.meanings, id, "is a hardware counter's id")
        add_metric(families, read_words(id, group, entry), entry)


def read_template(families: list[Family], entries: list[Any]) -> None:
    for entry in entries:
        for family, names in spread(families, entry, "templates.json"):
            for id in (f"{family.vendor}.{name}" for name in names.split()):
                require(any(other.has(id) for other in families), "templates.json", f"{id} is unknown")
                if family.has(id):
                    family.template.append(id)


def read_portable(catalogue: Catalogue, data: Json) -> None:
    check_keys(data, "portable-metrics.json", "sources metrics")
    known = set(data["sources"])
    for id, entry in data["metrics"].items():
        check_keys(entry, id, "title group unit alternatives")
        for alternative in entry["alternatives"]:
            check_keys(alternative, id, "expression description", "unit")
            for name in inputs(alternative["expression"]):
                found = name in known or any(family.has(name) for family in catalogue.families)
                require(found, id, f"{name} is unknown")
            words = read_words(id, entry["group"], entry | alternative)
            catalogue.portable.append(Metric(words, alternative["expression"], None))
        known.add(id)


def check_charts(family: Family) -> None:
    charts: dict[str, list[Words]] = {}
    for metric in family.metrics.values():
        if metric.chart is not None:
            charts.setdefault(metric.chart, []).append(metric.words)
    for chart, series in charts.items():
        where = f'{family.key}: the chart "{chart}"'
        require(len(series) <= MAX_SERIES, where, f"has more than {MAX_SERIES} series")
        require(len({(words.group, words.unit) for words in series}) == 1, where, "mixes groups or units")


def check_template(family: Family) -> None:
    require(family.template, family.key, "its template is empty")
    require(not repeated(family.template), family.key, f"its template repeats {repeated(family.template)}")
    needed = {found for id in family.template for found in family.hardware_behind(id)}
    for block, count in Counter(family.counters[id].block for id in needed).items():
        fits = block.free_slots is None or count <= block.free_slots
        require(fits, family.key, f"its template needs {count} of {block.name}'s {block.free_slots} slots")


def read_catalogue(folder: Path) -> Catalogue:
    catalogue = Catalogue()
    products, templates = load(folder / "products.json"), load(folder / "templates.json")
    check_keys(products, "products.json", " ".join(VENDORS))
    check_keys(templates, "templates.json", " ".join(VENDORS))
    for vendor in VENDORS:
        families = read_families(vendor, products[vendor])
        read_counters(catalogue, families, load(folder / f"{vendor}-counters.json"))
        read_metrics(catalogue, families, load(folder / f"{vendor}-metrics.json"))
        read_template(families, templates[vendor])
        catalogue.families += families
    for family in catalogue.families:
        check_charts(family)
        check_template(family)
    read_portable(catalogue, load(folder / "portable-metrics.json"))
    return catalogue


# Writing


def string(text: str | None) -> str:
    return "NULL" if text is None else json.dumps(text, ensure_ascii=False).replace("??", "?\\?")


def prose(text: str | None) -> str:
    if text is None:
        return "NULL"
    return ("\n    /* xgettext:no-c-format */\n    " if "%" in text else "") + f"N_ ({string(text)})"


def row(*fields: object) -> str:
    return "{ " + ", ".join(map(str, fields)) + " }"


def array(declaration: str, rows: Iterable[object]) -> str:
    return f"\n{declaration}[] = {{\n" + "".join(f"  {item},\n" for item in rows) + "};\n"


def preamble(header: str) -> str:
    return (
        "/* Made by make-catalogue.py from data/counters/, whose NOTICE gives the credits. */\n"
        f'#include "gpus/{header}"\n\n#define N_(text) text\n'
    )


def symbol(family: Family, table: str) -> str:
    return f"{family.key.replace('-', '_')}_{table}"


def vendor_constant(vendor: str) -> str:
    return "PLB_GPU_" + vendor.upper()


def meaning_row(words: Words, name: str | None) -> str:
    text = map(prose, (words.title, words.description, words.group))
    return row(string(words.id), string(name), *text, string(words.unit))


def family_tables(family: Family, numbers: dict[str, int]) -> str:
    places = sorted((at.block.number, at.index, at.shift, numbers[id]) for id, at in family.counters.items())
    rows = (row(meaning, index, block, shift) for block, index, shift, meaning in places)
    text = array(f"static const PlbGpuCounter {symbol(family, 'counters')}", rows)
    if family.facts:
        text += array(f"static const uint16_t {symbol(family, 'facts')}", map(numbers.get, family.facts))
    return text


def family_row(family: Family) -> str:
    names = string(family.key), string(family.title), vendor_constant(family.vendor)
    facts = symbol(family, "facts") if family.facts else "NULL"
    return row(*names, symbol(family, "counters"), len(family.counters), facts, len(family.facts))


def counters_source(catalogue: Catalogue) -> str:
    numbers = {id: number for number, id in enumerate(catalogue.meanings)}
    products = [
        row(string(name), hex(id), f"&plb_gpu_families[{number}]")
        for number, family in enumerate(catalogue.families)
        for name, id in family.products
    ]
    blocks = [row(string(block.name), vendor_constant(v), block.number) for v, block in catalogue.blocks]
    return (
        preamble("gpus-private.h")
        + array(
            "const PlbGpuMeaning plb_gpu_meanings", (meaning_row(*m) for m in catalogue.meanings.values())
        )
        + "".join(family_tables(family, numbers) for family in catalogue.families)
        + array("const PlbGpuFamily plb_gpu_families", map(family_row, catalogue.families))
        + f"const size_t plb_gpu_n_families = {len(catalogue.families)};\n"
        + array("const PlbGpuProduct plb_gpu_products", products)
        + f"const size_t plb_gpu_n_products = {len(products)};\n"
        + array("const PlbGpuBlock plb_gpu_blocks", blocks + [row("NULL")])
    )


def metric_row(metric: Metric) -> str:
    words = metric.words
    text = map(prose, (words.title, words.description, words.group, metric.chart))
    return row(string(words.id), string(metric.expression), *text, string(words.unit))


def metrics_array(declaration: str, metrics: Iterable[Metric]) -> str:
    return array(declaration, [*map(metric_row, metrics), row("NULL")])


def metrics_source(catalogue: Catalogue) -> str:
    text = preamble("metrics.h")
    templates = []
    for family in catalogue.families:
        charted, metrics = symbol(family, "template"), symbol(family, "metrics")
        text += array(f"static const char *const {charted}", [*map(string, family.template), "NULL"])
        text += metrics_array(f"static const PlbGpuMetric {metrics}", family.metrics.values())
        templates.append(row(prose(family.description), charted, metrics))
    text += array("const PlbGpuTemplate plb_gpu_templates", templates)
    return text + metrics_array("const PlbGpuMetric plb_portable_metrics", catalogue.portable)


def main(arguments: list[str]) -> int:
    if len(arguments) != 3:
        print(__doc__, file=sys.stderr)
        return 2
    folder, counters, metrics = map(Path, arguments)
    try:
        catalogue = read_catalogue(folder)
    except CatalogueError as error:
        print(f"{folder}: error: {error}", file=sys.stderr)
        return 1
    counters.write_text(counters_source(catalogue), encoding="utf-8")
    metrics.write_text(metrics_source(catalogue), encoding="utf-8")
    return 0


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
