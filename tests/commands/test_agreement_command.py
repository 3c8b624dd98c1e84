import pandas as pd
import pytest

from demeanor.commands.agreement import agreement
from demeanor.core.errors import StudyError

# Shrout and Fleiss (1979), Table 2, as three couples.
SHEET = """couple,spouse,warmth_R1,warmth_R2,warmth_R3,warmth_R4,blame_R1
1,a,9,2,5,8,1
1,b,6,1,3,2,2
2,a,8,4,6,8,3
2,b,7,1,2,6,4
3,a,10,5,6,9,5
3,b,6,2,4,7,6
"""


def test_agreement_per_code_and_coder(tmp_path):
    (tmp_path / "a.csv").write_text(SHEET)
    result = agreement(tmp_path / "a.csv", out=tmp_path)
    warmth, blame = result.codes.to_dict("records")
    assert (warmth["n"], warmth["raters"], warmth["icc_form"][:8]) == (6, 4, "ICC(2,1)")
    figures = [warmth[name] for name in ("icc", "icc_average", "icc_consistency")]
    assert figures == pytest.approx([0.29, 0.62, 0.71], abs=0.005)
    assert blame["n_shared"] == 0
    assert pd.isna(blame["icc"])
    assert list(result.coders["bias"]) == pytest.approx([2.375, -2.792, -0.958, 1.375, 0], rel=0.05)
    pd.testing.assert_frame_equal(pd.read_csv(tmp_path / "coders.csv"), result.coders)


@pytest.mark.parametrize(
    ("raters", "message"), [("AA", "fewer than two raters"), ("AB", "Nothing was rated by two")]
)
def test_a_sheet_without_double_coding_is_explained(raters, message):
    with pytest.raises(StudyError, match=message):
        agreement(pd.DataFrame({"recording": ["a", "b"], "rater": list(raters), "warmth": [1, 2]}))
