import numpy as np
import openpyxl
import pandas as pd
import pyreadstat
import pytest
from hypothesis import example, given
from hypothesis import strategies as st

from demeanor.io.exports import write_table
from demeanor.io.tables import read_table
from demeanor.report.tables import dyadic

TABLE = pd.DataFrame(
    {
        "recording": ["0042", "=1+1", "-a;=b", "@é"],
        "=my score": [-1.5, np.nan, 1 / 3, 2],
        "all": np.float32([0.1, 0.2, np.nan, 1]),
        "n": [1, 2, 3, -4],
    }
)


def read(path):
    return read_table(path, lambda header: header == "recording")


def test_csv_guards_text_and_leaves_numbers(tmp_path):
    write_table(TABLE, tmp_path / "a.csv")
    assert (tmp_path / "a.csv").read_text(encoding="utf-8-sig").splitlines() == [
        "recording,'=my score,all,n",
        "0042,-1.5,0.1,1",
        "'=1+1,,0.2,2",
        '"\'-a;=b",0.3333333333333333,,3',
        "'@é,2.0,1.0,-4",
    ]


def test_xlsx_holds_no_formula(tmp_path):
    write_table(TABLE, tmp_path / "a.xlsx")
    cells = [
        [(cell.value, cell.data_type) for cell in row]
        for row in openpyxl.load_workbook(tmp_path / "a.xlsx").active
    ]
    assert cells[1] == [("0042", "s"), (-1.5, "n"), (0.1, "n"), (1, "n")]
    assert (cells[0][1], cells[2][0], cells[2][1][0]) == (("=my score", "s"), ("=1+1", "s"), None)


def test_spss_has_legal_names_and_labels(tmp_path):
    write_table(TABLE.assign(N=True), tmp_path / "a.sav", labels={"n": "Count"})
    frame, about = pyreadstat.read_sav(tmp_path / "a.sav")
    labels = {"recording": "recording", "my_score": "=my score", "vall": "all", "n": "Count", "N_2": "N"}
    assert about.column_names_to_labels == labels
    assert frame.iloc[0].tolist() == ["0042", -1.5, 0.1, 1, 1]


@pytest.mark.parametrize("suffix", [".csv", ".xlsx", ".sav"])
@pytest.mark.parametrize("n_rows", [0, 4])
def test_every_export_reads_back(tmp_path, suffix, n_rows):
    write_table(TABLE[:n_rows], tmp_path / f"a{suffix}")
    table = read(tmp_path / f"a{suffix}")
    assert table["recording"] == list(TABLE["recording"][:n_rows])
    np.testing.assert_allclose(table.numbers("my score"), TABLE["=my score"][:n_rows], rtol=1e-15)


@given(
    st.lists(
        st.tuples(
            st.text("'\"=+-@,;|\t\n aé", max_size=6).map(str.strip),
            st.floats(-1e99, 1e99, allow_subnormal=False),
        )
    )
)
@example([("' =", 0.0)])
def test_any_csv_reads_back_exactly(tmp_path_factory, rows):
    path = tmp_path_factory.getbasetemp() / "any.csv"
    write_table(pd.DataFrame(rows, columns=["recording", "x"]), path)
    table = read(path)
    assert list(zip(table["recording"], table.numbers("x"), strict=True)) == rows


def test_a_failed_export_leaves_nothing(tmp_path):
    (tmp_path / "a.csv").mkdir()
    with pytest.raises(OSError):
        write_table(TABLE, tmp_path / "a.csv")
    assert [path.name for path in tmp_path.iterdir()] == ["a.csv"]


def test_dyadic_has_a_column_per_code_and_speaker():
    rows = [
        ("b", "wife", "warmth", 1, "ok"),
        ("b", "wife", "blame", 2, "ok"),
        ("a", "husband", "warmth", 3, "noisy"),
    ]
    wide = dyadic(pd.DataFrame(rows, columns=["recording", "speaker", "code", "score", "status"]))
    assert list(wide)[:5] == [
        "recording",
        "warmth_wife",
        "warmth_husband",
        "blame_wife",
        "warmth_wife_status",
    ]
    assert wide.iloc[:, :4].fillna(-1).values.tolist() == [["b", 1, -1, 2], ["a", -1, 3, -1]]
    assert wide.loc[1, "warmth_husband_status"] == "noisy"
