"""Cores work on different blocks of rows, each with one BLAS thread.

Left to BLAS, threads would share only the matrix products, slow the many small ones down, and
change the order of sums. This way the result is the same on any number of cores.
"""

from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")

# Each thread holds a block of the Jacobian and its product, up to some tens of megabytes.
MAX_THREADS = 8

_pool: ContextVar[ThreadPoolExecutor | None] = ContextVar("pool", default=None)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")


@contextmanager
def threads_over_rows() -> Iterator[None]:
    """Give `over_blocks` as many threads as BLAS is allowed."""
    allowed = min((library["num_threads"] for library in _blas().info()), default=1)
    with _blas().limit(limits=1), ThreadPoolExecutor(min(allowed, MAX_THREADS)) as pool:
        token = _pool.set(pool if allowed > 1 else None)
        try:
            yield
        finally:
            _pool.reset(token)


def over_blocks(work: Callable[[slice], T], n_rows: int, most_rows: int) -> Iterator[T]:
    """`work(block)` for equal blocks of rows, in their order."""
    step = -(-n_rows // -(-n_rows // most_rows))
    blocks = [slice(start, min(start + step, n_rows)) for start in range(0, n_rows, step)]
    pool = _pool.get()
    # Handing out fewer blocks costs more than it saves.
    return pool.map(work, blocks) if pool and len(blocks) >= 4 else map(work, blocks)
