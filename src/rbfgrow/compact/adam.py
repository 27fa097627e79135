"""Adam (Kingma and Ba 2015) on small batches of rows, for networks too large for J'J.

A step costs rows x units x coordinates, where a Levenberg-Marquardt iteration costs the square of
the last two. Every link, the directions and the linear coefficients are trained together.

The parameters of a link are its centre c = b / a and s = asinh(a). A step in s is then a share of
the width, and so is a step in c, which is divided by cosh(s). In a and b no unit would get narrow.
"""

import numpy as np

from rbfgrow.arrays import Array
from rbfgrow.compact.losses import Loss
from rbfgrow.compact.rows import Network, Rows
from rbfgrow.compact.units import Units, monomials_of

BATCH = 256
MOMENTUM, MEMORY, WARM_UP = 0.9, 0.99, 30
# The coefficients and the directions move at this share of the rate of s and c.
SLOWER = 0.25
# In single precision, outputs below exp(-30) would make subnormal products, and the expanded
# exponent of a unit narrower than 1 / sinh(5) would be mostly rounding error.
CUTOFF, MAX_S = 30.0, 5.0
# Pruning takes place every so many steps, during this share of them.
PRUNING_PERIOD, PRUNING_SHARE = 25, 0.6


def random_network(linear: Network, rows: Rows, n_units: int, rng: np.random.Generator) -> Network:
    """Units of random widths and tiny heights, centred on random rows, beside a linear term."""
    centers = rows.coordinates[:, rng.choice(len(rows), n_units)].T
    size = 0.5 * n_units ** (1 / 3) / np.sqrt(centers.shape[1])
    a = size * np.exp(0.5 * rng.normal(size=centers.shape)) * rows.coordinates.any(axis=1)
    heights = np.full((n_units, len(rows.targets)), 1e-6)
    # Half of the linear term, so that the units have errors to learn from.
    coefficients = np.vstack([heights, linear.coefficients / 2])
    return Network(Units(a, a * centers), coefficients, rows.directions)


def gradients(parameters: list[Array], batch: list[Array], loss: Loss) -> list[Array]:
    """Gradients of the weighted loss by s, c, the directions and the coefficients.

    `batch` holds the inputs, the linear features, the targets and the weights of some rows.
    """
    (s, c, directions, coefficients), (inputs, plain, targets, weights) = parameters, batch
    k, d, a = len(s), len(inputs), np.sinh(s)
    units, along = Units(a, a * c), directions @ inputs
    monomials = monomials_of(inputs, along)
    h = units.outputs(monomials, CUTOFF)
    errors = loss.gradient(coefficients[:k].T @ h + coefficients[k:].T @ plain, targets) * weights
    by_coefficients = np.concatenate([h @ errors.T, plain @ errors.T])
    h *= np.dot(coefficients[:k], errors)
    by_a, by_b = units.by_shapes(monomials, h)
    by_along = Units(a[:, d:], units.b[:, d:]).by_coordinates(along, h)
    return [(by_a + c * by_b) * np.cosh(s), a * by_b, by_along @ inputs.T, by_coefficients]


def adam(
    network: Network,
    rows: Rows,
    loss: Loss,
    n_steps: int,
    rate: float,
    rng: np.random.Generator,
    n_kept: int | None = None,
) -> Network:
    """The network after `n_steps` steps, at a rate that falls to 0. What is 0 stays so.

    With `n_kept`, the first steps prune down to so many parameters (Zhu and Gupta 2017). A
    parameter's saliency is its square times its mean squared gradient.
    """
    a, b = network.units.a, network.units.b
    n_steps = max(n_steps, 3 * len(rows) // BATCH)
    columns = [rows.inputs, rows.plain, rows.targets, rows.weights[None]]
    cuts = np.cumsum([0, *map(len, columns)])
    table = np.empty((len(rows), cuts[-1]), np.float32)
    np.concatenate(columns, out=table.T)

    start = [np.arcsinh(a), b / np.where(a == 0, 1, a), network.directions, network.coefficients]
    vector = np.concatenate(start, axis=None, dtype=np.float32)
    pieces = np.split(vector, np.cumsum([part.size for part in start[:-1]]))
    parameters = [piece.reshape(part.shape) for piece, part in zip(pieces, start, strict=True)]
    first_rates = rate * np.array([1, 1, SLOWER, SLOWER * loss.output_scale])
    rates = np.repeat(first_rates.astype(np.float32), [part.size for part in start])
    rates *= np.concatenate(network.masks, axis=None)
    s, of_centers = pieces[0], slice(a.size, 2 * a.size)
    mean, square = np.zeros((2, len(vector)), np.float32)

    epochs = -(-n_steps * BATCH // len(rows))
    order = np.concatenate([rng.permutation(len(rows)) for _ in range(epochs)])
    for step, which in enumerate(order[: n_steps * BATCH].reshape(n_steps, -1), 1):
        batch: np.ndarray = table.take(which, axis=0).T
        found = gradients(parameters, [batch[cuts[i] : cuts[i + 1]] for i in range(4)], loss)
        gradient = np.concatenate(found, axis=None)
        mean += (1 - MOMENTUM) * (gradient - mean)
        square += (1 - MEMORY) * (gradient * gradient - square)
        change = rates * mean / (np.sqrt(square) + 1e-8)
        change[of_centers] /= np.cosh(s)
        vector -= min(step / WARM_UP, 1) * (1 - step / n_steps) * (1 - MEMORY**step) ** 0.5 * change
        s.clip(-MAX_S, MAX_S, out=s)
        if n_kept and step % PRUNING_PERIOD == 0:
            progress = min(step / n_steps / PRUNING_SHARE, 1)
            count = n_kept * (network.n_free / n_kept) ** ((1 - progress) ** 2)
            kept = _most_salient(square * vector**2, int(count), network)
            vector *= kept
            rates *= kept

    s, c, directions, coefficients = (part.astype(float) for part in parameters)
    return Network(Units(np.sinh(s), np.sinh(s) * c), coefficients, directions)


def _most_salient(saliencies: np.ndarray, count: int, network: Network) -> np.ndarray:
    """Whether each parameter is a bias or among the `count` to keep. A link is judged by its s."""
    links, (k, m) = network.units.a.size, network.heights.shape
    # Without a link, a unit's exponent falls by half of what the gradient by s suggests.
    saliencies[:links] = saliencies[links : 2 * links] = saliencies[:links] / 8
    saliencies[len(saliencies) - network.coefficients.size + k * m :][:m] = np.inf
    return (saliencies > np.partition(saliencies, -count - 1)[-count - 1]) | np.isinf(saliencies)
