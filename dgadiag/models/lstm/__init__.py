"""The attention LSTM. Only `training` imports TensorFlow, and only `fit` imports that."""

from dgadiag.models.lstm.classifier import LSTMClassifier

__all__ = ["LSTMClassifier"]
