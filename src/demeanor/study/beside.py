"""What a ratings sheet says, set beside the model's scores."""

import pandas as pd

from demeanor.core.names import spelled
from demeanor.io.ratings import Ratings
from demeanor.io.ratings.naming import parsed


def beside_ratings(codes: pd.DataFrame, ratings: Ratings) -> pd.DataFrame:
    """The rows of codes.csv, with `rating`, the coders' mean, and the columns that name each recording.

    A recording that nobody rated has those columns too, taken from its id.
    """
    keys = ["recording", "speaker", "code", *(["start"] if "start" in codes else [])]

    def comparable(table: pd.DataFrame) -> pd.DataFrame:
        return table.assign(speaker=table["speaker"].map(spelled))[keys].round(0)

    rows = ratings.rows[~ratings.rows["code"].isin(ratings.categories)]
    rows = rows if "start" in codes else rows[rows["start"].isna()]
    means = comparable(rows).assign(rating=rows["value"]).groupby(keys, as_index=False).mean()
    result = codes.assign(rating=comparable(codes).merge(means, how="left")["rating"].round(3).to_numpy())
    if len(ratings.keys) < 2:
        return result
    known = ratings.attributes.drop_duplicates("recording").set_index("recording")
    cells = {name: parsed(ratings.pattern, name) for name in codes["recording"].unique()}
    for place, key in enumerate((key for key in ratings.keys if key in known and key not in result), 1):
        own = {name: known[key].get(name, found.get(key, "")) for name, found in cells.items()}
        result.insert(place, key, result["recording"].map(own))
    return result
