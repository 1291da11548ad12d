import io
import json
from dataclasses import replace
from xml.etree import ElementTree

import matplotlib.image
import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest

import causaldash as cd
from causaldash.views.exports import EXPORTS, workbook
from causaldash.views.exports.sheets import links_by_window
from causaldash.views.graph.colouring import paint
from tests.views.bundles import EVENT, NAMES, SHAPES, UPLOAD_KEY, awkward, bundle_of, prices


def exported(name, bundle=None):
    return io.BytesIO(EXPORTS[name].write(bundle or awkward()))


def table(name, bundle=None, **options):
    return pd.read_csv(exported(name, bundle), **options)


def svg_texts(name):
    return {text.text for text in ElementTree.parse(exported(name)).iterfind(".//{*}text")}


OPENERS = {
    "csv": lambda file: len(pd.read_csv(file).columns),
    "json": json.load,
    "xlsx": lambda file: openpyxl.load_workbook(file).sheetnames,
    "png": lambda file: matplotlib.image.imread(file).std(),
    "svg": lambda file: len(ElementTree.parse(file).getroot()),
    "graphml": nx.read_graphml,
    "gexf": nx.read_gexf,
    "tex": lambda file: (text := file.read().decode()) and text.count(r"\begin{") == text.count(r"\end{"),
    "html": lambda file: file.read().decode().rstrip().endswith("</html>"),
}


@pytest.mark.parametrize("shape", SHAPES)
def test_every_export_opens_for_every_shape_of_result(shape):
    bundle = SHAPES[shape]()
    for name in EXPORTS:
        assert OPENERS[name.rpartition(".")[2]](exported(name, bundle)), name


def test_no_export_holds_the_upload_key():
    for name in ("settings.json", "summary.json", "report.html", "network.graphml"):
        assert UPLOAD_KEY.encode() not in exported(name).read()
    assert cd.Settings.from_json(exported("settings.json").read()).source.files[0].path == "<mine>.csv"


def test_summary_adds_findings_and_the_check():
    summary, bundle = json.load(exported("summary.json")), awkward()
    assert summary.pop("chance") == bundle.check.summary()
    assert "Is =1+2 priced later than <b>x</b>?" in summary.pop("findings")[0]["text"]
    assert summary.pop("leads") == bundle.leads.summary()
    assert [row["p_value"] for row in summary.pop("whole_sample")] == bundle.result.whole_sample[
        "p_value"
    ].tolist()
    assert summary == bundle.result.summary()
    assert "chance" not in json.load(exported("summary.json", replace(bundle, check=None)))


def test_csv_files_keep_every_digit_and_date():
    result = awkward().result
    links = table("links.csv", index_col="date", parse_dates=True)
    assert links.index.tolist() == result.dates.tolist()
    np.testing.assert_array_equal(links, result.p_values)
    np.testing.assert_array_equal(links["$x$ → 原油"], result.p_values["$x$", "原油"])
    pd.testing.assert_frame_equal(table("edges.csv"), result.edges, check_dtype=False)
    assert table("timeline.csv")["node"].tolist() == result.network.sequence.tolist()
    assert table("pairs.csv")["significant"].tolist() == awkward().check.pairs["significant"].tolist()


def test_links_of_a_method_without_p_values_are_its_symbols():
    bundle = SHAPES["pattern causality"]()
    assert table("links.csv", bundle)["A → B"].tolist() == bundle.result.symbols["A", "B"].tolist()


def test_times_of_day_and_row_numbers_are_written_as_such():
    assert table("timeline.csv", SHAPES["times of day"]())["date"][0] == "2024-01-01 00:30:00"
    assert table("timeline.csv", SHAPES["no dates"]())["row"][0] == 30


def test_too_many_links_leave_those_in_focus_and_the_most_active():
    result = cd.analyze(prices(list("ABCDEF")), window=60, focus=cd.Focus(on="picked", links=[("F", "E")]))
    columns = links_by_window(result, most_cells=15 * len(result.dates)).columns
    assert len(columns) == 1 + 15
    assert {"A → B", "F → E"} <= set(columns)


@pytest.mark.parametrize("name", [name for name in EXPORTS if name.endswith(".csv")])
def test_csv_files_hold_no_formula_and_tell_excel_their_encoding(name):
    content = exported(name).read()
    assert content.isascii() or content.startswith(b"\xef\xbb\xbf")
    cells = table(name, header=None, dtype=str).to_numpy().ravel()
    assert not [cell for cell in cells if str(cell).startswith("=")]


@pytest.mark.parametrize("bundle", [awkward, SHAPES["no dates"]])
def test_exported_prices_read_back_the_same(bundle, tmp_path):
    (tmp_path / "prices.csv").write_bytes(exported("prices.csv", bundle()).read())
    again, used = cd.read_prices(tmp_path / "prices.csv"), bundle().result.prepared.prices
    assert again.columns.tolist() == used.columns.tolist()
    np.testing.assert_array_equal(again, used)


def test_workbook_has_real_dates_formats_and_no_formula():
    book, result = openpyxl.load_workbook(exported("workbook.xlsx")), awkward().result
    assert {"Findings", "Patterns", "Chance check", "Whole sample", "Settings"} <= set(book.sheetnames)
    assert not [cell for sheet in book for row in sheet for cell in row if cell.data_type == "f"]
    assert [cell.value for cell in book["Prices"][3]] == ["Date", *NAMES]
    assert [cell.value for cell in book["Timeline"]["A"][3:]] == result.dates.tolist()
    share = book["Pairs"]["C4"]
    assert (share.value, share.number_format) == (pytest.approx(result.links["share"].iloc[0]), "0.0%")


def test_workbook_points_to_the_csv_for_what_does_not_fit(monkeypatch):
    monkeypatch.setattr(workbook, "_MOST_CELLS", 3000)
    book = openpyxl.load_workbook(
        exported("workbook.xlsx", bundle_of(prices(list("ABCDE"), 1200), checked=False))
    )
    assert "first 1,000 of 1,170 rows. Export timeline.csv" in book["Timeline"]["A1"].value
    assert book["Timeline"].max_row == 3 + 1000
    assert "12 of 20 links" in book["Links by date"]["A1"].value


def test_workbook_spells_out_dates_that_excel_lacks():
    old = prices(["A", "B"], 100).set_axis(pd.date_range("1871-01-01", periods=100, freq="MS"))
    book = openpyxl.load_workbook(exported("workbook.xlsx", bundle_of(old, checked=False)))
    assert book["Prices"]["A4"].value == "1871-01-01"


def test_network_files_hold_the_network_as_it_is_drawn():
    bundle = replace(awkward(), colouring="regime")
    result = bundle.result
    steps = {(str(edge.source), str(edge.target)): edge.f for edge in result.edges.itertuples()}
    graphml, gexf = (
        nx.read_graphml(exported("network.graphml", bundle)),
        nx.read_gexf(exported("network.gexf", bundle)),
    )
    for graph in (graphml, gexf):
        assert graph.is_directed()
        assert nx.get_edge_attributes(graph, "weight") == steps
        assert [node["windows"] for node in graph.nodes.values()] == result.network.visits.tolist()
        assert "=1+2 → <b>x</b>" in nx.get_node_attributes(graph, "links").values()
    looks = paint(result, "regime").looks
    assert [node["color"] for node in graphml.nodes.values()] == [look.colour for look in looks]
    assert gexf.nodes["0"]["viz"]["position"]["x"] == pytest.approx(bundle.placement.positions[0, 0], abs=0.1)


def test_names_stay_plain_text_in_pictures():
    assert {"=1+2 → <b>x</b>", "$x$ → 原油", EVENT} <= svg_texts("links-by-date.svg")
    assert {"Evidence for $x$ → 原油", "$x$", "原油"} <= svg_texts("pair.svg")
    assert "=1+2 → <b>x</b>" in svg_texts("graph.svg")


def test_a_picture_shows_the_spells_with_or_without_a_check():
    for bundle in (awkward(), replace(awkward(), check=None)):
        picture = exported("links-by-date.svg", bundle).read().decode()
        assert "Lead or clock" in picture
        assert "% the next day" in picture
