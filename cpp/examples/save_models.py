"""Saves the models that python_model.cpp and serve.cpp load."""

import pandas as pd
from sklearn.datasets import load_iris

from pydr import DREnsembleClassifier

iris = load_iris()
model = DREnsembleClassifier(random_state=0).fit(iris.data, iris.target_names[iris.target])
model.save("iris.pydr")

orders = pd.DataFrame({"amount": range(1000), "channel": ["web", "shop"] * 500})
is_risky = (orders["amount"] > 700) & (orders["channel"] == "web")
model.fit(orders, is_risky.map({True: "check", False: "pass"})).save("orders.pydr")
