"""The solver, against the libraries that it stands in for."""

import numpy as np
import pytest
from scipy import optimize, sparse
from sklearn.svm import LinearSVC

from clincoref.training.newton import Instances, minimise, softmax, squared_hinge


def random_instances(seed):
    chance = np.random.default_rng(seed)
    candidates, named = (sparse.csr_matrix(chance.random(shape) < 0.3, dtype="f") for shape in ((600, 8), (100, 6)))
    owners, numbers = np.sort(chance.integers(100, size=600)), chance.normal(size=(100, 3)).astype("f")
    instances = Instances(candidates, owners, np.zeros(600, bool), named, numbers)
    return instances._replace(right=instances.margins(chance.normal(size=17)) + chance.normal(size=600) > 1.5)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("c", [0.01, 1])
def test_the_svm_is_liblinears(seed, c):
    data = random_instances(seed)
    whole = np.hstack([data.candidates.toarray(), data.named.toarray()[data.owners], data.numbers[data.owners]])
    expected = LinearSVC(C=c, fit_intercept=False, dual=False, tol=1e-8).fit(whole, data.right).coef_[0]
    assert minimise(data, squared_hinge, c, np.zeros(17), np.zeros(17)) == pytest.approx(expected, abs=0.01)


@pytest.mark.parametrize("seed", range(3))
def test_the_softmax_reaches_the_minimum_that_a_general_optimiser_finds(seed):
    data, prior = random_instances(seed), np.full(17, 0.1)

    def objective(weights):
        loss = softmax(data, data.margins(weights))
        return loss.value + np.square(weights - prior).sum() / 2, data.gradient(loss.slopes) + weights - prior

    expected = optimize.minimize(objective, prior, jac=True, method="L-BFGS-B").fun
    assert objective(minimise(data, softmax, 1, prior, prior))[0] == pytest.approx(expected, rel=0.005)
