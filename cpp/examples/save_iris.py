"""Saves the model that python_model.cpp loads."""

from sklearn.datasets import load_iris

from pydr import DREnsembleClassifier

iris = load_iris()
model = DREnsembleClassifier(random_state=0).fit(iris.data, iris.target_names[iris.target])
model.save("iris.pydr")
