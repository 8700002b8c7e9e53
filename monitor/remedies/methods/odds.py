"""Equalised odds for a yes-or-no decision (Hardt, Price and Srebro 2016), by fairlearn."""

from typing import Self

import numpy as np
from fairlearn.metrics import demographic_parity_difference, equalized_odds_difference
from fairlearn.postprocessing import ThresholdOptimizer
from sklearn.base import BaseEstimator


class _Given(BaseEstimator):
    """Stands for a classifier whose decisions are already made."""

    def fit(self, *_: np.ndarray) -> Self:
        self.fitted_ = True
        return self

    def predict(self, decisions: np.ndarray) -> np.ndarray:
        return np.asarray(decisions, float)[:, 0]


def equalise(
    true: np.ndarray, decided: np.ndarray, groups: np.ndarray, train: np.ndarray, test: np.ndarray, seed: int
) -> np.ndarray:
    """New decisions for the rows `test`, by a randomised rule fitted on `train`."""
    optimiser = ThresholdOptimizer(
        estimator=_Given(),
        constraints="equalized_odds",
        objective="balanced_accuracy_score",
        predict_method="predict",
    )
    optimiser.fit(decided[train, None].astype(float), true[train].astype(int), sensitive_features=groups[train])
    return optimiser.predict(decided[test, None].astype(float), sensitive_features=groups[test], random_state=seed) > 0


def differences(true: np.ndarray, decided: np.ndarray, groups: np.ndarray) -> dict[str, float]:
    true, decided = true.astype(int), decided.astype(int)
    return {
        "equalised_odds_difference": float(equalized_odds_difference(true, decided, sensitive_features=groups)),
        "parity_difference": float(demographic_parity_difference(true, decided, sensitive_features=groups)),
    }
