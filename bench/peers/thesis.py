"""The thesis's six peers, rebuilt on scikit-learn."""

import math
from typing import Any, Self

import numpy as np
from scipy import sparse
from sklearn.ensemble import RandomForestClassifier
from sklearn.neighbors import KNeighborsClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import KBinsDiscretizer, MinMaxScaler
from sklearn.tree import DecisionTreeClassifier

from bench.case import SEED
from bench.datasets.split import Array


class Bayes:
    """Naive Bayes on equal-frequency bins, with Laplace priors and m-estimates."""

    BINS = 10
    M = 2

    def fit(self, X: Array, y: Array) -> Self:
        self.classes_, codes = np.unique(y, return_inverse=True)
        self.bins_ = KBinsDiscretizer(self.BINS, subsample=None)
        counts = self.bins_.fit_transform(X).T @ np.eye(len(self.classes_))[codes]
        prior = (np.bincount(codes) + 1) / (len(y) + len(self.classes_))
        posterior = (counts + self.M * prior) / (counts.sum(axis=1, keepdims=True) + self.M)
        self.log_prior_, self.evidence_ = np.log(prior), np.log(posterior / prior)
        return self

    def predict(self, X: Array) -> Array:
        scores = self.log_prior_ + self.bins_.transform(X) @ self.evidence_
        labels: Array = self.classes_[scores.argmax(axis=1)]
        return labels


class NearForest:
    """RF-NEAR: trees vote with their out-of-bag margin on the training rows most like the new one.

    `forest_` is the plain forest, RF.
    """

    NEIGHBOURS = 30

    def fit(self, X: Array, y: Array) -> Self:
        candidates = min(X.shape[1], int(math.log2(X.shape[1])) + 1)
        self.forest_ = RandomForestClassifier(max_features=candidates, random_state=SEED).fit(X, y)
        self.rows_in_leaf_ = self._leaves(X).T.tocsr()
        own = np.arange(len(y)), np.searchsorted(self.forest_.classes_, y)
        self.out_of_bag_ = np.ones((len(y), len(self.forest_)), bool)
        self.margins_ = np.empty(self.out_of_bag_.shape)
        for index, bag in enumerate(self.forest_.estimators_samples_):
            self.out_of_bag_[bag, index] = False
            votes = self.forest_[index].predict_proba(X)
            right, votes[own] = votes[own], 0
            self.margins_[:, index] = right - votes.max(axis=1)
        self.margins_ *= self.out_of_bag_
        return self

    def _leaves(self, X: Array) -> Any:
        """A sparse row for each row of X, with a one at its leaf in every tree."""
        starts = np.cumsum([0, *(member.tree_.node_count for member in self.forest_)])
        leaves = (self.forest_.apply(X) + starts[:-1]).ravel()
        row_starts = np.arange(len(X) + 1) * len(self.forest_)
        ones = np.ones(len(leaves), np.int16)
        return sparse.csr_array((ones, leaves, row_starts), shape=(len(X), starts[-1]))

    def tree_weights(self, X: Array) -> Array:
        shared = self._leaves(X) @ self.rows_in_leaf_
        weights = np.empty((len(X), len(self.forest_)))
        for row in range(len(X)):
            span = slice(*shared.indptr[row : row + 2])
            most = np.argsort(-shared.data[span], kind="stable")[: self.NEIGHBOURS]
            near = shared.indices[span][most]
            judged = np.maximum(self.out_of_bag_[near].sum(axis=0), 1)
            weights[row] = np.maximum(self.margins_[near].sum(axis=0) / judged, 0)
        weights[~weights.any(axis=1)] = 1  # No tree is trusted here, so all vote alike.
        return weights

    def predict(self, X: Array) -> Array:
        blocks = np.array_split(X, math.ceil(len(X) / 1_000))
        weights = np.concatenate([self.tree_weights(block) for block in blocks])
        votes = np.zeros((len(X), self.forest_.n_classes_))
        for weight, member in zip(weights.T, self.forest_, strict=True):
            votes += weight[:, None] * member.predict_proba(X)
        labels: Array = self.forest_.classes_[votes.argmax(axis=1)]
        return labels


def gaussian(distances: Array) -> Array:
    """Neighbours' weights. The kernel's width is half of their mean distance, row by row."""
    width = np.maximum(distances.mean(axis=1, keepdims=True) / 2, np.finfo(float).tiny)
    weights: Array = np.exp(-((distances / width) ** 2) / 2)
    return weights


def simple_peers() -> dict[str, Any]:
    """The four peers that are not forests."""
    return {
        "BAYES": Bayes(),
        "TREE": DecisionTreeClassifier(random_state=SEED),
        "knn": make_pipeline(MinMaxScaler(), KNeighborsClassifier(10)),
        "knnKERN": make_pipeline(MinMaxScaler(), KNeighborsClassifier(10, weights=gaussian)),
    }
