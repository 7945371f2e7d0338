"""The dendritic cell algorithm, and GGA-DCA."""

from dgadiag.models.dendritic.classifier import DendriticCellClassifier

__all__ = ["DendriticCellClassifier"]
