"""The penalised and the component methods, each tuned by 10-fold cross-validation.

Every contender gets the same folds and candidates, and returns its curve of held-out errors.
glmnet and scikit-learn keep their default stopping rules, which are far looser than teachreg's,
and scikit-learn's tuners standardise once, not in each fold. Hence the wide tolerances.
With more columns than rows, glmnet's default leaves its curve right to about two digits, so two
jobs also time it at a tighter threshold.
"""

import numpy as np
from sklearn.cross_decomposition import PLSRegression
from sklearn.decomposition import PCA
from sklearn.linear_model import ElasticNetCV, RidgeCV
from sklearn.model_selection import PredefinedSplit
from sklearn.preprocessing import StandardScaler

import teachreg as tr
from benchmarks.speed import Job, R, make_data

COMPONENTS = 20
R_FOLDS = "fold <- (seq_along(y) - 1) %% 10 + 1"


def folds(d):
    return np.arange(len(d.y)) % 10


def both_interfaces(fit, column):
    return {
        "formula": lambda d: fit(d, d.formula, d.frame).cv[column],
        "array": lambda d: fit(d, d.X, d.y).cv[column],
    }


def penalised(name, rows, p, l1_ratio, kind="plain", threshold=1e-7, tolerance=2e-2):
    # These grids span what the default ones do on such data.
    top, bottom = (0.5 / l1_ratio, 5e-5 / l1_ratio) if l1_ratio else (500, 5e-4)
    bottom *= 100 if rows < p else 1
    lambdas = np.geomspace(top, bottom, 100)

    def ours(d, *arguments):
        return tr.elastic_net(*arguments, l1_ratio=l1_ratio, lambdas=lambdas, folds=folds(d))

    def scikit_learn(d):
        Z, s_y = StandardScaler().fit_transform(d.X), d.y.std()
        if l1_ratio == 0:
            # Its quickest way to tune ridge is leave-one-out, which gives nearly the same curve.
            model = RidgeCV(len(Z) * lambdas / s_y, store_cv_results=True).fit(Z, d.y)
            return model.cv_results_.mean(axis=0)
        model = ElasticNetCV(l1_ratio=l1_ratio, alphas=lambdas / s_y, cv=PredefinedSplit(folds(d)))
        return model.fit(Z, d.y / s_y).mse_path_.mean(axis=1) * s_y**2

    glmnet = R(
        f"cv.glmnet(X, y, alpha = {l1_ratio}, lambda = grid, foldid = fold, "
        f"thresh = {threshold}, maxit = 1e8)$cvm",
        f"library(glmnet); {R_FOLDS}; grid <- exp(seq(log({top}), log({bottom}), length = 100))",
    )
    peers = {"glmnet": glmnet} if rows < p else {"scikit-learn": scikit_learn, "glmnet": glmnet}
    data = lambda n: make_data(n, p, kind=kind)  # noqa: E731
    return Job(name, rows, data, both_interfaces(ours, "mse"), peers, tolerance)


def pcr_predictions(Z, y, Z_new):
    pca = PCA(COMPONENTS, svd_solver="covariance_eigh" if len(Z) > Z.shape[1] else "full")
    scores = pca.fit_transform(Z)
    return np.cumsum(pca.transform(Z_new) * (y @ scores / (scores**2).sum(axis=0)), axis=1)


def pls_predictions(Z, y, Z_new):
    model = PLSRegression(COMPONENTS, scale=False).fit(Z, y)
    return np.cumsum(model.transform(Z_new) * model.y_loadings_, axis=1)


def components(name, rows, p, method, kind="plain"):
    predictions, in_r = {"pcr": (pcr_predictions, "pcr"), "pls": (pls_predictions, "plsr")}[method]

    def ours(d, *arguments):
        return getattr(tr, method)(*arguments, max_components=COMPONENTS, folds=folds(d))

    def scikit_learn(d):
        press = 0
        for training, held_out in PredefinedSplit(folds(d)).split():
            scaler, mean = StandardScaler(), d.y[training].mean()
            Z = scaler.fit_transform(d.X[training])
            predicted = predictions(Z, d.y[training] - mean, scaler.transform(d.X[held_out]))
            press += ((d.y[held_out, None] - mean - predicted) ** 2).sum(axis=0)
        return press / len(d.y)

    pls = R(
        f"{in_r}(y ~ X, {COMPONENTS}, scale = TRUE, validation = 'CV', "
        "segments = split(seq_along(y), fold))$validation$PRESS / length(y)",
        f"library(pls); {R_FOLDS}",
    )
    calls = {
        interface: lambda d, call=call: call(d).iloc[1:]
        for interface, call in both_interfaces(ours, "msep").items()
    }
    peers = {"scikit-learn": scikit_learn, "pls": pls}
    return Job(name, rows, lambda n: make_data(n, p, kind=kind), calls, peers)


JOBS = [
    penalised("lasso 10-fold 5e4 x 100", 50_000, 100, 1),
    penalised("lasso 10-fold 200 x 5,000", 200, 5_000, 1),
    penalised("lasso 10-fold 200 x 5,000, glmnet to 3 digits", 200, 5_000, 1, "plain", 1e-11, 2e-3),
    penalised("lasso 10-fold correlated 5e4 x 100", 50_000, 100, 1, "correlated"),
    penalised("lasso 10-fold 100 levels 5e4 x 104", 50_000, 5, 1, "factor"),
    penalised("ridge 10-fold 5e4 x 100", 50_000, 100, 0),
    penalised("ridge 10-fold 200 x 5,000", 200, 5_000, 0),
    penalised("elastic net 10-fold sorted 5e4 x 100", 50_000, 100, 0.5, "sorted"),
    penalised("elastic net 10-fold 200 x 5,000", 200, 5_000, 0.5),
    penalised(
        "elastic net 10-fold 200 x 5,000, glmnet to 3 digits", 200, 5_000, 0.5, "plain", 1e-11, 2e-3
    ),
    components("pcr 10-fold 1e4 x 200", 10_000, 200, "pcr"),
    components("pls 10-fold 1e4 x 200", 10_000, 200, "pls"),
    components("pls 10-fold 200 x 5,000", 200, 5_000, "pls"),
]
