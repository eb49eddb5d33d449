"""IRLS for any number of rows: blocks that fit in cache, and a head start from a subsample."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from teachreg.algorithms.arrays import Vector
from teachreg.algorithms.blocks import row_blocks
from teachreg.algorithms.families import BINOMIAL, POISSON, Family
from teachreg.algorithms.irls import Sample, flat_start, glm_likelihood, irls
from teachreg.algorithms.newton import Ascent, Likelihood
from teachreg.algorithms.subsample import maximise_large, subsample_fit
from teachreg.algorithms.threads import across_cores, sum_across_cores

SMALL = 10_000  # entries of X


def fit_glm(sample: Sample, family: Family) -> Ascent:
    """Maximise the likelihood. On small data this is plain IRLS from the flat start."""
    start = flat_start(sample, family)
    if sample.X.size <= SMALL:
        return irls([sample], family, start)
    blocks = in_blocks(sample)
    rough = subsample_fit(
        lambda rows: partial(_likelihood, in_blocks(sample.take(rows)), family),
        len(sample.y),
        start,
    )
    return maximise_large(
        partial(irls, blocks, family), partial(_score, blocks, family), rough, start
    )


def in_blocks(sample: Sample) -> list[Sample]:
    return [
        Sample(X, sample.y[rows], sample.weights[rows], sample.offset[rows])
        for rows, X in row_blocks(sample.X)
    ]


def for_every_row(
    measure: Callable[[Sample, Family, Vector], Vector],
    sample: Sample,
    family: Family,
    coef: Vector,
) -> Vector:
    """A function of the linear predictor, such as a kind of residual, a block at a time."""
    return np.concatenate(
        across_cores(lambda block: measure(block, family, block.eta(coef)), in_blocks(sample))
    )


def _likelihood(blocks: Sequence[Sample], family: Family, coef: Vector) -> Likelihood:
    return sum_across_cores(lambda block: glm_likelihood(block, family, coef), blocks)


def _score(blocks: Sequence[Sample], family: Family, coef: Vector) -> Vector:
    def of_block(block: Sample) -> Vector:
        y, eta = block.y, block.eta(coef)
        # With these two links the slope is y − μ, which is quicker to find than all the terms.
        if family is BINOMIAL:
            u = y - 1 / (1 + np.exp(-eta))
        else:
            u = y - np.exp(eta) if family is POISSON else family.terms(y, eta)[1]
        return block.X.T @ (block.weights * u)

    return sum_across_cores(of_block, blocks)
