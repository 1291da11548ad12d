import causaldash as cd
from causaldash.views.exports import Bundle
from causaldash.views.exports.spillover import spillover_sheets


def test_only_a_sheet_that_is_too_large_is_thinned_and_it_keeps_the_last_window():
    bundle = Bundle(cd.analyze(cd.example()[:600]), None, "", "")
    net, step = bundle.spillover.net, bundle.spillover.design.window // 10

    def sheet(most_cells):
        return next(each for each in spillover_sheets(bundle, most_cells) if each[0] == "Spillover net")

    assert len(sheet(net.size)[2]) == len(net)
    _, about, rows, _ = sheet(net.size - 1)
    assert f"one window in {step} is shown" in about
    assert rows["Window end"].tolist() == net.index[::-step][::-1].tolist()
