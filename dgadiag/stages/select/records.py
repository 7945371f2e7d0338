"""What a selection leaves in the results folder."""

from dgadiag.results.records import Kind, NameList, SearchRecord


class Subset(SearchRecord):
    error: float
    features: NameList


class TestedSubset(Subset):
    test_error: float
    # Positions in the data set, for the tests on rows. Format 1 has neither.
    tested_rows: list[int] = []
    missed_rows: list[int] = []
    scores: dict[str, float] = {}


SELECTED = Kind("select", TestedSubset, revision=2)
FINAL_SUBSET = Kind("final_select", Subset, serves="final_train")  # For the saved model.
