import ast
from pathlib import Path

import pytest

import vidas.repair
from tests.repair.pages import repaired, tea, teas
from vidas.repair import weights

TABLES = {n: table for n, table in vars(weights).items() if n.isupper() and type(table) is dict}
SOURCES = [
    ast.parse(path.read_text(encoding="utf-8"))
    for path in Path(vidas.repair.__file__).parent.rglob("*.py")
    if path.name != "weights.py"
]
NODES = [node for source in SOURCES for node in ast.walk(source)]


def test_every_weight_that_the_engine_looks_up_exists():
    tables = TABLES | {"features": weights.FEATURES}
    looked_up = {
        (name, node.slice.value)
        for node in NODES
        if isinstance(node, ast.Subscript) and isinstance(node.slice, ast.Constant)
        if (name := ast.unparse(node.value).rpartition(".")[2]) in tables
    }

    assert tables.keys() - {name for name, _ in looked_up} <= {"SIGNS", "RULES", "SEED_TAGS"}
    assert [(name, key) for name, key in looked_up if key not in tables[name]] == []


def test_every_weight_is_used():
    texts = {node.value for node in NODES if isinstance(node, ast.Constant)}
    texts |= {node.arg for node in NODES if isinstance(node, ast.keyword)}

    assert [key for table in TABLES.values() for key in table if key not in texts] == []


def shop(markup):
    head = '<link rel="canonical" href="https://shop.test/{name}"><h1>{name}</h1>'
    return teas(head + markup, range(6))


OLD = shop('<span class="price">{price}</span>')


def test_the_engine_follows_a_changed_weight(monkeypatch):
    new = shop('<span class="shelf-price">{price}</span>')
    assert repaired("span.price::text", OLD, new) == [tea(n)["price"] for n in range(6)]

    monkeypatch.setitem(weights.FEATURES, "records_kept", -50.0)

    assert repaired("span.price::text", OLD, new) is None


@pytest.mark.parametrize(
    ("feature", "value", "veto", "never"),
    [
        ("records_changed", "$9{weight[0]}.{weight[1]}1", "records_all_differ", -100),
        ("all_the_same", "$11.05", "notice", 100),
    ],
)
def test_a_veto_holds_whatever_its_feature_weighs(monkeypatch, feature, value, veto, never):
    new = shop(f'<span class="shelf-price">{value}</span>')
    monkeypatch.setitem(weights.FEATURES, feature, 0.0)
    monkeypatch.setitem(weights.FEATURES, "shared_words", 20.0)
    assert repaired("span.price::text", OLD, new) is None

    monkeypatch.setitem(weights.VETOES, veto, never)

    assert repaired("span.price::text", OLD, new)
