"""scikit-learn's MLP, and the same network in ONNX Runtime, which runs it fastest."""

from importlib.util import find_spec
from typing import Any

import numpy as np

from bench.case import Absent, Settings
from bench.datasets.split import Array, Split
from bench.peers import kept, today
from bench.timing import Job, call

NAME = "MLP in ONNX Runtime"


def is_installed() -> bool:
    return all(find_spec(package) for package in today.PACKAGES[NAME])


class OnnxMlp:
    """A fitted pipeline of a scaler and an MLP with one hidden layer, in floats on one thread."""

    def __init__(self, pipeline: Any) -> None:
        if not is_installed():
            raise Absent("ONNX Runtime")
        import onnxruntime
        from onnx import TensorProto, helper, numpy_helper

        scaler, mlp = pipeline[0], pipeline[-1]
        self.classes_: Array = mlp.classes_
        # The scaling is folded into the first layer, and so costs nothing.
        weights = {
            "w0": mlp.coefs_[0] / scaler.scale_[:, None],
            "b0": mlp.intercepts_[0] - (scaler.mean_ / scaler.scale_) @ mlp.coefs_[0],
            "w1": mlp.coefs_[1],
            "b1": mlp.intercepts_[1],
        }
        if mlp.n_outputs_ == 1:  # Two classes share one logit.
            weights |= {name: weights[name] * [0, 1] for name in ("w1", "b1")}
        graph = helper.make_graph(
            [
                helper.make_node("Gemm", ["X", "w0", "b0"], ["sums"]),
                helper.make_node("Relu", ["sums"], ["hidden"]),
                helper.make_node("Gemm", ["hidden", "w1", "b1"], ["logits"]),
                helper.make_node("Softmax", ["logits"], ["P"]),
            ],
            "mlp",
            [helper.make_tensor_value_info("X", TensorProto.FLOAT, [None, mlp.n_features_in_])],
            [helper.make_tensor_value_info("P", TensorProto.FLOAT, [None, len(self.classes_)])],
            [numpy_helper.from_array(w.astype(np.float32), name) for name, w in weights.items()],
        )
        model = helper.make_model(graph, ir_version=8, opset_imports=[helper.make_opsetid("", 17)])
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        self._session = onnxruntime.InferenceSession(
            model.SerializeToString(), options, providers=["CPUExecutionProvider"]
        )

    def predict_proba(self, X: Array) -> Array:
        probabilities: Array = self._session.run(["P"], {"X": np.asarray(X, np.float32)})[0]
        return probabilities


def trained(settings: Settings, data: Split) -> OnnxMlp:
    model = today.make("MLP").set_params(mlpclassifier__early_stopping=True)
    train = data.X_train, data.y_train
    path = kept.place(settings, "scikit-learn", model[-1].get_params(), *train)
    return OnnxMlp(kept.result(path, lambda: model.fit(*train)))


def untrained(data: Split) -> Any:
    """An MLP after one pass over a few rows, which classifies as fast as a trained one."""
    first_of_each_class = np.unique(data.y_train, return_index=True)[1]
    few = np.union1d(first_of_each_class, np.arange(min(200, len(data.y_train))))
    model = today.make("MLP").set_params(mlpclassifier__max_iter=1)
    model.fit(data.X_train[few], data.y_train[few])
    return OnnxMlp(model) if is_installed() else model


def classifying(model: Any, X: Array, block: int = 500) -> Job:
    """Probabilities for floats, in blocks whose hidden layer stays in the cache."""
    parts = np.split(X.astype(np.float32), range(block, len(X), block))
    return call(lambda: [model.predict_proba(part) for part in parts], len(X))
