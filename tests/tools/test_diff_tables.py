"""`samebits diff` on tables of text."""

import io
import tracemalloc
from pathlib import Path

import numpy as np
import pytest

from samebits._tools.diff import limits

CLEAN = "time,energy,phase\n0,1.5,solid\n1,-0.1,liquid\n2,1e-300,gas\n"
ROWS = CLEAN.partition("\n")[2]


def table(text, encoding="utf-8"):
    return text.encode(encoding)


@pytest.mark.parametrize(
    "form",
    {
        "no header": table(ROWS),
        "title": table(f"Results of run 3\n\n{CLEAN}"),
        "title of a spreadsheet": table(f"Results,,\n,,\n{CLEAN},,\n"),
        "title as wide as the table": table(f"Results, first, of many\n{CLEAN}"),
        "title and no header": table(f"Results\n{ROWS}"),
        "comments": table(f"# made by hand\n# {CLEAN}# the end\n"),
        "semicolons": table(CLEAN.replace(",", ";")),
        "decimal commas": table(CLEAN.replace(",", ";").replace(".", ",")),
        "tabs": table(CLEAN.replace(",", "\t")),
        "spaces": table("# " + CLEAN.replace(",", " \t ").replace("\n", " \n  ")),
        "bars": table(CLEAN.replace(",", " | ")),
        "padding": table(CLEAN.replace(",", " , ")),
        "delimiter at the end": table(CLEAN.replace("\n", ",\n")),
        "quotes": table('"' + CLEAN.replace(",", '","').replace("\n", '"\n"')[:-1]),
        "CRLF and a BOM": table(CLEAN.replace("\n", "\r\n"), "utf-8-sig"),
        "CR": table(CLEAN.replace("\n", "\r")),
        "UTF-16": table(CLEAN, "utf-16"),
        "no last newline": table(CLEAN[:-1]),
        "other order": table("phase,time,energy\nsolid,0,1.5\nliquid,1,-0.1\ngas,2,1e-300"),
        "other spellings": table(CLEAN.replace("1.5", "+0.15D+01").replace("-0.1", f"{-0.1:.18e}")),
    }.items(),
    ids=lambda form: form[0],
)
def test_each_form_reads_as_the_clean_table(diff, form):
    status, text = diff(table(CLEAN), form[1])
    assert (status, text.splitlines()[-1]) == (0, "The same: 3 rows, 3 columns."), text
    status, text = diff(table(CLEAN.replace("1.5", "1.5000000000000004")), form[1])
    assert (status, "1 of 9 values differs" in text) == (1, True), text
    assert "worst at row 1, column energy: 1.5000000000000004 and 1.5, 2 ULP apart" in text


@pytest.mark.parametrize("shape", [(3,), (1, 3), (3, 2)])
@pytest.mark.parametrize("delimiter", " ,")
def test_what_numpy_writes(diff, shape, delimiter):
    def saved(x, **options):
        np.savetxt(file := io.BytesIO(), x, delimiter=delimiter, **options)
        return file.getvalue()

    x = np.random.default_rng(1).normal(size=shape)
    assert diff(saved(x), saved(x, fmt="%.17g", header="From a test"))[0] == 0
    status, text = diff(saved(x), saved(np.nextafter(x, 9)))
    assert (status, f"1 ULP apart  {x.size}\n" in text) == (1, True), text


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        ("0.0", "-0.0", "sign of zero only"),
        ("1.0", "nan", "NaN in one only"),
        ("nan", "", "'nan' and ''"),
        ("5", "8", "'5' and '8'"),
        ("007", "7", "'007' and '7'"),
        ("9007199254740993", "9007199254740992", "unequal"),
        ("0.1", "0.10000000000000000000001", "unequal"),
        ("1e400", "2e400", "unequal"),
        ("1e-400", "0.0", "unequal"),
        ("1e" + "9" * 30, "inf", "unequal"),
        ('"1,234"', "1.234", "'1,234' and '1.234'"),
        ("x" * 500 + "a", "x" * 500 + "b", "unequal"),
        ("\x1b[2J", "clear", r"\x1b[2J"),
    ],
    ids=lambda text: ascii(text[:20]),
)
def test_no_difference_is_lost_in_the_reading(diff, a, b, words):
    status, text = diff(*(table(f"n,x\n1,2\n2,{cell}\n") for cell in (a, b)))
    assert (status, words in text, "first at row 2, column x" in text) == (1, True, True), text


def test_all_nans_are_alike(diff):
    assert diff(table("1,nan,inf"), table("1.0,-NaN,Infinity"))[0] == 0


@pytest.mark.parametrize(
    ("a", "b", "words"),
    [
        (CLEAN, CLEAN + "3,4,plasma\n", "two has 1 more row than"),
        (CLEAN, CLEAN.replace("phase", "state"), "Columns only in two: 'state'."),
        (CLEAN, CLEAN.replace("phase\n", "phase\ns,J,-\n"), "a row of units"),
        ("1 2\n3 4\n", "1 2 0\n3 4 0\n", "numbers of columns differ: 2 and 3"),
        (f"# total 1.5\n{CLEAN}", f"# total 1.6\n{CLEAN}", "only in one: 'total 1.5'"),
        ("1,2\n,\n3,4\n", "1,2\n3,4\n,\n", "first at row 2"),
        ("NA,NA\n1,2\n", "1,2\n", "1 more row"),
        ("a,b\n#f00,1\n#0f0,2\n", "a,b\n#f00,1\n", "1 more row"),
        ("name,score\nada,\nbob,2\n", "name,score\nbob,2\n", "1 more row"),
        ("name,town\nada,x\nbob,y\n", "name,town\nbob,y\n", "1 more row"),
        ("name,town\nada,x\nbob,y\ncy,3\n", "name,town\nbob,y\ncy,3\n", "1 more row"),
        ("ada,\nbob,2\n", "bob,2\n", "ada"),
    ],
)
def test_other_differences(diff, a, b, words):
    status, text = diff(table(a), table(b))
    assert (status, words in text) == (1, True), text


def test_an_old_encoding_is_compared_only_with_its_like(diff):
    text = "µm,°C\n1,2\n"
    assert diff(table(text, "cp1252"), table(text.replace("2", "2.0"), "cp1252"))[0] == 0
    status, message = diff(table(text), table(text, "cp1252"))
    assert (status, "cannot use two" in message, "save it as UTF-8" in message) == (2, True, True)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (CLEAN + "1,2,3,4\n", "line 5 has 4 cells, but most have 3"),
        (CLEAN + '1,"' + "x" * 200_000, "line 5 has a cell that is too long, or an open quote"),
        ("1," * (limits.LONGEST_LINE // 2), "a line over the limit of 16,777,216 characters"),
        ("\n \n", "it is empty"),
        ("\ufeff", "it is empty"),
    ],
    ids=["ragged", "open quote", "long line", "blank", "only a BOM"],
)
def test_what_is_no_table(diff, content, cause):
    status, text = diff(table(CLEAN), table(content))
    assert (status, cause in text, text.count("\n")) == (2, True, 1), text


@pytest.mark.slow
def test_memory_does_not_grow_with_a_table(diff):
    rows = f"{'x' * 500},1.5\n" * 20_000
    Path("a").write_text(rows + "x,2.5")
    Path("b").write_text(rows + "x,3.5")
    tracemalloc.start()
    try:
        status, text = diff("a", "b")
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (status, "first at row 20,001, column 2" in text) == (1, True)
    assert peak < len(rows)  # to hold the rows of both takes over twice that
