from dgadiag.models.ensemble import EnsembleClassifier


class Mine(EnsembleClassifier):
    """A user's subclass, which is stored with dgadiag's own parts inside it."""
