"""Seeded data for the speed jobs."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from benchmarks import responses

Kind = Literal["plain", "factor", "correlated", "sorted", "rare", "years"]
LEVELS = 100
CORRELATION = 0.99
RARE_SHIFT = -6.0


@dataclass(frozen=True)
class Data:
    """One data set in every form that a contender may want, so that none is timed converting it.

    `X1` is `X` after a column of ones. In both, a factor has treatment coding.
    In `y`, classes are codes from 0, and survival has two columns.
    """

    formula: str
    frame: pd.DataFrame
    X: np.ndarray
    X1: np.ndarray
    y: np.ndarray


def make_data(
    n: int, p: int, response: responses.Response = responses.numeric, kind: Kind = "plain"
) -> Data:
    """n rows of p normal predictors, of which at most 20 affect the response.

    - `factor` adds a factor g whose 100 levels differ tenfold in size.
    - `correlated` makes every pair of predictors correlate at 0.99.
    - `sorted` orders the rows by the response.
    - `rare` lowers the linear predictor by 6, which makes about 0.4% of binary responses events.
    - `years` turns the first predictor into whole years around 2010.
    """
    rng = np.random.default_rng(0)
    X = rng.standard_normal((p, n)).T
    if kind == "correlated":
        X = np.sqrt(1 - CORRELATION) * X + np.sqrt(CORRELATION) * rng.standard_normal((n, 1))
    active = min(p, 20)
    eta = X[:, :active] @ rng.normal(size=active)
    eta = eta / eta.std() + (RARE_SHIFT if kind == "rare" else 0)
    if kind == "years":
        X[:, 0] = np.rint(2010 + 5 * X[:, 0])
    frame = pd.DataFrame(X, columns=[f"x{j + 1}" for j in range(p)])
    if kind == "factor":
        share = np.geomspace(10, 1, LEVELS)
        codes = rng.choice(LEVELS, n, p=share / share.sum())
        frame["g"] = pd.Categorical.from_codes(codes, [f"g{k:03}" for k in range(LEVELS)])
        eta += rng.normal(0, 0.3, LEVELS)[codes]
    left = response(eta, rng)
    frame = frame.assign(**left)
    if kind == "sorted":
        frame = frame.sort_values(next(iter(left)), ignore_index=True)
    return data_from_frame(f"{responses.left_side(left)} ~ .", frame, list(left))


def data_from_frame(formula: str, frame: pd.DataFrame, left: list[str]) -> Data:
    coded = pd.get_dummies(frame.drop(columns=left), drop_first=True, dtype=float)
    X = np.ascontiguousarray(coded.to_numpy(dtype=float))
    columns = [frame[c].cat.codes if frame[c].dtype == "category" else frame[c] for c in left]
    y = np.column_stack(columns).squeeze()
    return Data(formula, frame, X, np.column_stack([np.ones(len(X)), X]), y)
