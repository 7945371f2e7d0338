"""What the user should know about how the file was understood."""

import numpy as np
import pandas as pd

from dgadiag.dga.names import DATE, ID
from dgadiag.diagnosis.limits import describe_limits
from dgadiag.diagnosis.verdicts import Diagnosis
from dgadiag.reading import NO_TRANSFORMER
from dgadiag.text import counted


def notes(diagnosis: Diagnosis) -> list[str]:
    found = [*diagnosis.reading.notes, _history_note(diagnosis), *diagnosis.model_notes]
    if own := diagnosis.screen.own:
        found.append(f"These limits replace the defaults: {describe_limits(own)}")
    noted = diagnosis.table["note"].dropna()
    if len(noted):
        found.append(f"{counted(len(noted), 'sample')} with a note, the first: {noted.iloc[0]}")
    return [note for note in found if note]


def _history_note(diagnosis: Diagnosis) -> str | None:
    """What the file's ids and dates allowed, where that is less than the user may expect."""
    if DATE not in diagnosis.table:
        undated = "The samples have no dates, so the status rests on gas levels alone."
        if diagnosis.numbered_by:
            return f"{undated} The priority takes them in the order of {diagnosis.numbered_by!r}."
        return f"{undated} Old gas cannot be told from new, which raises priorities."
    hint = "If another column names the transformers, give it as --column id=HEADER."
    if ID in diagnosis.table:
        transformers = diagnosis.transformers
        if unnamed := int(np.sum(transformers == NO_TRANSFORMER)):
            return f"No id, and so no rise or rate, for {counted(unnamed, 'sample')}."
        if len(transformers) > 1 and pd.Index(transformers).is_unique:
            return f"No id repeats, so the status rests on gas levels alone. {hint}"
        return None
    if (diagnosis.transformers == NO_TRANSFORMER).all():
        return f"The samples have no ids, so the status rests on gas levels alone. {hint}"
    return f"The samples have no ids, and are read as one transformer's log. {hint}"
