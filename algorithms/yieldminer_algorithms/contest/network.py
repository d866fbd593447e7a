"""A neural network, trained by resilient backpropagation with weight backtracking."""

import numpy as np
from scipy.special import expit, logit

from yieldminer_algorithms.arrays import Flags, Floats
from yieldminer_algorithms.classifiers.forms import Network

EPOCHS = 200


def network(X: Floats, is_bad: Flags, width: int, decay: float, seed: int) -> Network:
    """Minimises the summed cross-entropy, plus `decay` times half the squared weights."""
    inputs, y = np.vstack([X, np.ones(len(is_bad))]).astype(np.float32), is_bad.astype(np.float32)
    weights = np.random.default_rng(seed).normal(0, len(inputs) ** -0.5, width * (len(inputs) + 1) + 1)
    weights, decays = weights.astype(np.float32), np.full(len(weights), decay, dtype=np.float32)
    hidden, output = weights[: -width - 1].reshape(width, -1), weights[-width - 1 :]
    output[-1] = logit(is_bad.mean())
    decays[-1] = decays[: hidden.size].reshape(hidden.shape)[:, -1] = 0
    sizes, last = np.full_like(weights, 0.05), np.zeros_like(weights)
    for _ in range(EPOCHS):
        active = np.tanh(hidden @ inputs)
        errors = expit(output[:-1] @ active + output[-1]) - y
        inner = ((1 - active * active) * errors) @ inputs.T * output[:-1, None]
        signs = np.sign(np.concatenate([inner.ravel(), active @ errors, errors.sum(keepdims=True)]) + decays * weights)
        agreement = signs * last
        turned = agreement < 0
        # A gradient that changes sign has passed a minimum: the last step is taken back, and the next is halved.
        sizes[agreement > 0] *= 1.2
        weights -= signs * np.minimum(sizes, 1, out=sizes)
        sizes[turned] /= 2
        last = signs * ~turned
    return Network(hidden.tolist(), output.tolist())
