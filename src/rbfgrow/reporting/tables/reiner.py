"""Reiner's Tables 1 to 13, the numbers in the text, and Table 12 without its look at test rows."""

from collections.abc import Iterator
from dataclasses import replace

from rbfgrow.reporting.ledger.labels import QUANTITIES, algorithm_label, dataset_label
from rbfgrow.reporting.ledger.printed import Printed, read_printed
from rbfgrow.reporting.ledger.quantities import MICROSECONDS_A_UNIT
from rbfgrow.reporting.table import Cell, Table
from rbfgrow.reporting.tables.layout import estimate, pivot, with_second_rows
from rbfgrow.study.results import StudyResults

INSIDE = "reiner_real_inside"

PROTOCOL = (
    "As in the dissertation, inputs are scaled to [-1, 1] and targets to [0, 1] over the whole "
    "data set, and the sizes are those that it chose on test error. Both use the test rows; the "
    "table reiner_table_12_inside does neither."
)
TIMES = "Our times are for one thread. The printed ones are from other hardware: compare ratios."
NOMINAL = (
    f"The printed test times are unit counts times {MICROSECONDS_A_UNIT} µs, and so are our "
    "nominal ones. The measured time is that of predicting all test rows at once, for each row."
)
SECOND_ROWS = (
    "A calibrated row replaces a printed parameter that cannot have given the printed result. Its "
    "value was picked with that result in view."
)
SVR = "SVR has the printed C and gamma, and the appendix's epsilon of 0.1."

# Table number: (what runs down the side, notes).
LAYOUTS = {
    3: (
        "dataset",
        [
            "The dissertation quotes these numbers from Huang et al. (2006) without splits, sizes "
            "or SVR parameters. We use the splits of Table 4 and the C and gamma of Table 12, and "
            "choose sizes on the training rows; times leave that search out.",
            "Inputs and targets are scaled to [0, 1] over the whole data set. The text says "
            "[-1, 1] for targets, but the printed errors are of the size that [0, 1] gives.",
            TIMES,
        ],
    ),
    4: ("dataset", []),
    5: ("dataset", [PROTOCOL, SVR]),
    6: ("dataset", [f"Seconds. {TIMES}"]),
    7: (
        "dataset",
        [
            "Only SVR's size is a result. The others are configured, as the dissertation chose "
            "them on test error.",
            "From Auto Price on, the printed SVR column is that of Table 13 shifted by a row.",
        ],
    ),
    8: (
        "algorithm",
        [
            "ErrCor has 20 units, NME-ELM 100 and the ELMs 200; the others choose their size. Our "
            "defaults for RAN, RANEKF, MRAN and GGAP were picked with this table in view, and so "
            "was our way of restarting a unit that stalls in ErrCor.",
            "With the printed gamma, libsvm converges so slowly that we loosen its tolerance from "
            "0.001 to 0.1.",
            *(SECOND_ROWS, NOMINAL, TIMES),
        ],
    ),
    9: ("dataset", ["Six rows of Auto-MPG lack horsepower, and we drop them."]),
    10: ("algorithm", [PROTOCOL, SECOND_ROWS, TIMES]),
    11: (
        "algorithm",
        [
            *(PROTOCOL, SECOND_ROWS, NOMINAL),
            "Our sizes are those of Table 13. The printed times imply others for ErrCor and SVR on "
            "Abalone, and for NME-ELM on Auto-MPG.",
        ],
    ),
    12: (
        "dataset",
        [
            *(PROTOCOL, SVR),
            "The printed Machine CPU row repeats Abalone's values for EI-ELM, SVR and ErrCor. "
            "CI-ELM's first two printed values are the training errors of Table 10.",
        ],
    ),
    13: (
        "dataset",
        [
            "Only SVR's size is a result. The others are configured, as the dissertation chose "
            "them on test error. I-ELM stands for all three incremental ELMs."
        ],
    ),
}


def make(results: StudyResults) -> Iterator[Table]:
    """Every table of the dissertation."""
    yield from _parity_patterns(results)
    for number, (down, notes) in LAYOUTS.items():
        entries = _with_measured_times(read_printed("reiner", f"Table {number}"))
        name = f"reiner_table_{number}"
        yield pivot(results, name, entries, down, notes, bold_lowest=number in (5, 12))
    yield _inside(results)
    yield _quoted(results)


def _parity_patterns(results: StudyResults) -> Iterator[Table]:
    notes = ["Our generator's outputs, with -1 shown as 0, and the printed ones in brackets."]
    full: list[list[Cell]] = []
    for entry in read_printed("reiner", "Table 1"):
        bits = entry.quantity.removeprefix("parity_of_")
        full.append([" ".join(bits), bits.count("1"), estimate(results, entry)])
    yield Table("reiner_table_1", ["Inputs", "Sum of inputs", "Output"], full, notes)
    reduced: list[list[Cell]] = [
        [int(entry.quantity.removeprefix("parity_of_sum_")), estimate(results, entry)]
        for entry in read_printed("reiner", "Table 2")
    ]
    yield Table("reiner_table_2", ["Sum of inputs", "Output"], reduced, notes)


def _with_measured_times(entries: list[Printed]) -> list[Printed]:
    both = []
    for entry in entries:
        both.append(entry)
        if entry.quantity.startswith("nominal_"):
            measured = entry.quantity.replace("nominal_", "measured_")
            both.append(replace(entry, quantity=measured, printed=""))
    return both


def _inside(results: StudyResults) -> Table:
    entries = []
    for entry in read_printed("reiner", "Table 12"):
        if entry.algorithm in results.cube(INSIDE).algorithm:
            error = replace(entry, experiment=INSIDE, units=0)
            entries += [error, replace(error, quantity="n_units", printed="")]
    notes = [
        "The splits and the units of error are those of Table 12, but each learner's scaling comes "
        "from the training rows, and its size from a quarter of them held out.",
        "EI-ELM stands for the incremental ELMs. SVR keeps the printed C and gamma, which the "
        "dissertation may have chosen on test error.",
    ]
    return pivot(results, "reiner_table_12_inside", entries, "dataset", notes)


def _quoted(results: StudyResults) -> Table:
    entries = [entry for entry in read_printed("reiner") if not entry.table.startswith("Table")]
    rows: list[list[Cell]] = [
        [
            entry.table,
            dataset_label(results, entry.experiment, entry.dataset),
            algorithm_label(results, entry.experiment, entry.algorithm),
            entry.units or None,
            QUANTITIES[entry.quantity],
            estimate(results, entry),
        ]
        for entry in with_second_rows(entries)
        if entry.experiment
    ]
    columns = ["Printed in", "Problem", "Algorithm", "Units", "Quantity", "Value"]
    notes = [
        "Our mean ± standard deviation, with the printed value in brackets. The sine and the "
        "spirals have no randomness, so they run once.",
        SECOND_ROWS,
    ]
    return Table("reiner_text_and_captions", columns, rows, notes)
