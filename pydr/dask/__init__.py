"""Learning and predicting on Dask arrays and DataFrames. Needs the `dask` extra."""

from importlib.util import find_spec

if find_spec("dask") is None:
    raise ModuleNotFoundError(
        "pydr.dask needs Dask. Install pydr with its [dask] extra, or run: "
        "pip install 'dask[array,dataframe,distributed]'",
        name="dask",
    )

from pydr.dask.learning import fit
from pydr.dask.prediction import predict, predict_proba

__all__ = ["fit", "predict", "predict_proba"]
