import numpy as np
import pytest

from playground_core.numerics.linalg import safe_inverse, svd


@pytest.mark.parametrize("size", [2, 3, 4])
def test_the_inverse_holds_for_columns_of_any_scale(size):
    A = np.random.default_rng(0).normal(size=(9, size))
    scale = np.array([1e-60, 1, 1e60, 3])[:size]
    found = safe_inverse((A * scale).T @ (A * scale))
    np.testing.assert_allclose(found * np.outer(scale, scale), np.linalg.inv(A.T @ A), rtol=1e-12)


@pytest.mark.parametrize("size", [2, 3, 4])
@pytest.mark.parametrize("gap", [0, 1e-9, 1e-5])
def test_there_is_no_inverse_when_a_column_nearly_repeats_another(size, gap):
    A = np.random.default_rng(0).normal(size=(9, size))
    A[:, 1] = A[:, 0] + gap * A[:, 1]
    assert safe_inverse(A.T @ A) is None
    assert safe_inverse(np.zeros((size, size))) is None


@pytest.mark.parametrize("shape", [(7, 4), (4, 7)])
def test_the_svd_is_found_another_way_if_lapack_does_not_converge(shape, monkeypatch):
    A, lapack = np.random.default_rng(0).normal(size=shape), np.linalg.svd

    def failing(matrix, **options):
        if matrix is A:
            raise np.linalg.LinAlgError
        return lapack(matrix, **options)

    monkeypatch.setattr(np.linalg, "svd", failing)
    U, s, Vt = svd(A)
    assert U * s @ Vt == pytest.approx(A)
    assert s == pytest.approx(lapack(A)[1])
    assert np.eye(4) == pytest.approx(U.T @ U)
