"""One method of the training stage: a model, and how it is tuned and given its rows."""

from dataclasses import dataclass
from functools import partial

from dgadiag.config.method import Method
from dgadiag.config.schema import Config
from dgadiag.datasets.runs import Run
from dgadiag.features.resampling import add_smote_rows
from dgadiag.models.contract import contract_of
from dgadiag.models.kinds import model_kind
from dgadiag.models.pipeline import Resample
from dgadiag.stages import methods
from dgadiag.stages.train.section import Train


@dataclass(frozen=True)
class Recipe:
    config: Config
    method: Method

    @property
    def model(self) -> Method:
        return self.method.model

    @property
    def resampling(self) -> str | None:
        """None for a model that validates itself: made-up rows would leak into its folds."""
        takes_groups = contract_of(methods.classifier_of(self.config, self.model)).takes_groups
        return "smote" if self.config.resampling == "smote" and not takes_groups else None

    @property
    def copies(self) -> dict[str, int]:
        """The parameter that says how many copies the model averages, if any, with its value."""
        name = model_kind(self.model.name).copies
        parameters = methods.classifier_of(self.config, self.model).get_params()
        return {name: parameters[name]} if name else {}

    @property
    def committee(self) -> int:
        """The most candidates that the tuned model is made of. A calibration is of just one."""
        if contract_of(methods.classifier_of(self.config, self.model)).gives_sets:
            return 1
        return Train.of(self.config).committee or max(self.copies.values(), default=1)

    def resampler(self, run: Run) -> Resample | None:
        return partial(add_smote_rows, seed=run.seed("smote")) if self.resampling else None
