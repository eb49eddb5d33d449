"""IRLS for any number of rows: blocks that fit in cache, and a head start from a subsample."""

from collections.abc import Sequence
from contextlib import AbstractContextManager, nullcontext
from functools import partial

from teachreg.algorithms.arrays import Matrix, Vector
from teachreg.algorithms.blocks import row_blocks
from teachreg.algorithms.families import Family
from teachreg.algorithms.irls import Sample, flat_start, glm_likelihood, irls
from teachreg.algorithms.newton import Ascent, Likelihood
from teachreg.algorithms.subsample import maximise_large, subsample_fit
from teachreg.algorithms.threads import one_thread, sum_across_cores


def fit_glm(sample: Sample, family: Family) -> Ascent:
    """Maximise the likelihood. On small data this is plain IRLS from the flat start."""
    blocks, start = in_blocks(sample), flat_start(sample, family)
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


def threads_for(X: Matrix) -> AbstractContextManager[None]:
    """One thread for hundreds of small products. Tiny ones use no more, and wide ones gain."""
    return one_thread() if X.size > 5000 and X.shape[1] < 300 else nullcontext()


def _likelihood(blocks: Sequence[Sample], family: Family, coef: Vector) -> Likelihood:
    return sum_across_cores(lambda block: glm_likelihood(block, family, coef), blocks)


def _score(blocks: Sequence[Sample], family: Family, coef: Vector) -> Vector:
    def of_block(block: Sample) -> Vector:
        return block.X.T @ (block.weights * family.terms(block.y, block.eta(coef))[1])

    return sum_across_cores(of_block, blocks)
