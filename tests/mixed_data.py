"""A generated table with numbers, a category and a date."""

import numpy as np
import pandas as pd

CITIES = np.array(["Oslo", "Lima", "São Paulo", "a name of more than twelve bytes", ""], object)


def customers(rows=600, seed=0):
    rng = np.random.default_rng(seed)
    city = rng.integers(5, size=rows)
    joined = pd.Timestamp("2021-01-01") + pd.to_timedelta(rng.integers(9000, size=rows), "h")
    frame = pd.DataFrame(
        {
            "age": rng.integers(18, 80, rows),
            "city": pd.Series(np.where(rng.random(rows) < 0.1, None, CITIES[city]), dtype="str"),
            "joined": joined,
            "member": rng.random(rows) < 0.5,
            "spent": rng.lognormal(size=rows).astype(np.float32),
        }
    )
    points = 2 * (city % 2) + 2 * (joined.day_of_week >= 5) + frame["member"]
    return frame, (points + rng.normal(0, 0.3, rows) > 1.5).to_numpy()
