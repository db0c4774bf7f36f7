"""Robustness to the statistics: the sensitivity checks, and the simulation."""

from vqaudit import layout
from vqaudit.report.markdown import print_table
from vqaudit.report.results import Results, read_result
from vqaudit.report.text import escape, interval, marks, p_value, points, span


def sensitivity(caption: str) -> None:
    """The primary tests under other assumptions about what is independent."""
    results = Results.load()
    rows = [
        [
            escape(test["title"]),
            escape(f"{test['first']} − {test['second']}"),
            escape(p_value(test["mcnemar"]["p"])) if "mcnemar" in test else "",
            test["sensitivity"]["question"]["verdict"],
            test["verdict"],
            test["sensitivity"]["wording"]["verdict"],
            interval(*(test["sensitivity"]["wording"][end] for end in ("low", "high")))
            + marks(test["sensitivity"]["wording"]),
        ]
        for test in results.tests(results.family())
    ]
    headers = ["Data set", "Pair", "McNemar p", "By question", "By image", "By wording"]
    print_table("sensitivity", caption, [*headers, "Its interval"], rows, left=2, grouped=1)


def simulation(caption: str) -> None:
    """Coverage and error rates in each simulated setting."""
    columns = {
        "coverage": "Score covered",
        "difference_coverage": "Difference covered",
        "rough": "Score marked",
        "false_positives": "False positives",
        "false_equivalence": "False equivalence",
        "naive_coverage": "Naive: covered",
        "naive_false_positives": "Naive: false positives",
    }
    rows = [
        [str(cell["clusters"]), f"{cell['rate']:g}", *(points(cell[key]) for key in columns)]
        for cell in read_result(layout.SIMULATION)["cells"]
    ]
    print_table("simulation", caption, ["Images", "Rate", *columns.values()], rows, 2, grouped=1)


def findings(results: Results) -> dict[str, str]:
    """The sentences of these sections."""
    simulated = read_result(layout.SIMULATION)

    def reach(*keys: str) -> str:
        shares = sorted(cell[key] for cell in simulated["cells"] for key in keys)
        return f"{span(points(shares[0]), points(shares[-1]))}%"

    found = [test for test in results.comparisons if test["verdict"] != "inconclusive"]
    naive = sum(
        test["verdict"] == "inconclusive" != test["sensitivity"]["question"]["verdict"]
        for test in results.comparisons
    )
    return {
        "sensitivity": f"Over all families, {len(found)} of {len(results.comparisons)} tests reach "
        f"a verdict. Clustered by wording, {sum(test['fails_by_wording'] for test in found)} of "
        f"those no longer do. Treating questions as independent would add {naive} verdicts that "
        "the images do not support.",
        "replicates": f"{simulated['replicates']:,}",
        "simulation": "Our intervals cover the truth in "
        f"{reach('coverage', 'difference_coverage')} of replicates, and our test gives "
        f"{reach('false_positives')} false positives. The usual interval over questions covers in "
        f"{reach('naive_coverage')}, and McNemar's test gives {reach('naive_false_positives')} "
        "false positives.",
    }
