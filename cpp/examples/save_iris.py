"""Saves the model that python_model.cpp loads."""

from sklearn.datasets import load_iris

from pydr import DRClassifier

iris = load_iris()
DRClassifier().fit(iris.data, iris.target_names[iris.target]).save("iris.pydr")
