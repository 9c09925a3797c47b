"""Linear algebra that stays accurate on raw columns, whatever their offsets and scales."""

from dataclasses import dataclass

import numpy as np

from playground_core.numerics.noise import (
    LARGEST_SCORE,
    may_be_noise,
    weights_without_noise,
    without_noise,
)
from playground_core.validation.checks import SMALLEST_SPREAD, Array, Floats

EPSILON = float(np.finfo(float).eps)
# A combination of unit columns that is shorter than this is rounding error.
NEGLIGIBLE = 1e-13
_SOLVED_ROWS = 32


@dataclass(frozen=True)
class Standardised:
    """Z = (X − mean) / scale. A constant column of X is zero in Z."""

    Z: Floats
    mean: Floats
    scale: Floats

    def original_units(self, weights: Floats, bias: Floats | float) -> tuple[Floats, Floats]:
        """The w and b for which X w + b = Z weights + bias."""
        coef = weights / self.scale
        intercept = bias - coef @ self.mean
        if not may_be_noise(weights, bias, intercept):
            return coef, intercept
        coef, bias = weights_without_noise(coef, bias, self.scale)
        size = np.abs(coef) @ np.minimum(np.abs(self.mean), 100 * self.scale) / 10
        return coef, without_noise(bias - coef @ self.mean, np.minimum(size, LARGEST_SCORE))

    def rounding(self, coef: Floats) -> float:
        """About how much rounding adds to X coef + b, whose terms may be huge and cancel."""
        return EPSILON * float((np.abs(coef) @ (np.abs(self.mean) + self.scale)).max())


def standardise(X: Floats) -> Standardised:
    Z = np.array(X, order="F")
    # Measured from the first row, large offsets cancel exactly and constant columns vanish.
    Z -= X[0]
    shift = Z.sum(axis=0) / len(Z)
    Z -= shift
    scale = np.sqrt(np.vecdot(Z.T, Z.T) / len(Z))
    mean = without_noise(X[0] + shift, scale)
    if np.count_nonzero(constant := scale < SMALLEST_SPREAD):
        Z[:, constant], scale[constant] = 0.0, 1.0
    Z /= scale
    return Standardised(Z, mean, scale)


def svd(A: Floats) -> tuple[Floats, Floats, Floats]:
    """The thin singular value decomposition A = U diag(s) Vᵀ, as (U, s, Vᵀ)."""
    try:
        return np.linalg.svd(A, full_matrices=False)
    except np.linalg.LinAlgError:
        # LAPACK can fail to converge on a nearly singular matrix. Rᵀ of A = QR rounds differently.
        Q, R = np.linalg.qr(A)
        V, s, Ut = np.linalg.svd(R.T, full_matrices=False)
        return Q @ Ut.T, s, V.T


def independent_directions(data: Standardised) -> tuple[Floats, Floats, Floats]:
    """The SVD Z = U diag(s) Vᵀ as (U, s, Vᵀ), without directions that are only rounding error."""
    U, s, Vt = svd(data.Z)
    # Rounding error is relative to a value's size, so a column far from zero has more of it.
    offset = np.where(data.Z.any(axis=0), np.abs(data.mean) / data.scale, 0.0)
    stored = np.sqrt(len(U)) * np.linalg.norm(Vt * offset, axis=1)
    real = s > EPSILON * (stored + 8 * np.sqrt(len(s)) * s[0])
    return U[:, real], s[real], Vt[real]


def triangle(A: Floats) -> Floats:
    """The R of A = QR: at most as many rows as columns, and ‖R v‖ = ‖A v‖ for every v."""
    return np.asfortranarray(np.linalg.qr(A, mode="r"))


def solve_lower(L: Floats, B: Floats) -> Floats:
    """L⁻¹ B for a lower triangular L, by forward substitution in blocks of rows."""
    X = np.array(B, dtype=float, order="C")
    for start in range(0, len(L), _SOLVED_ROWS):
        rows = slice(start, start + _SOLVED_ROWS)
        X[rows] = np.linalg.solve(L[rows, rows], X[rows] - L[rows, :start] @ X[:start])
    return X


def solve_upper(U: Floats, B: Floats) -> Floats:
    """U⁻¹ B for an upper triangular U, which is lower triangular when read backwards."""
    return solve_lower(U[::-1, ::-1], B[::-1])[::-1].copy()


def safe_inverse(H: Floats) -> Floats | None:
    """The inverse of a Hessian, or None if rounding leaves it few correct digits."""
    try:
        inverse = _inverse_3_by_3(H) if len(H) == 3 else np.linalg.inv(H).astype(float, copy=False)
    except (np.linalg.LinAlgError, ZeroDivisionError):
        return None
    # These products are at least 1, and grow as a column comes to depend on the others.
    pairs = zip(H.diagonal().tolist(), inverse.diagonal().tolist(), strict=True)
    return inverse if all(0.5 < entry * mirror < 1e7 for entry, mirror in pairs) else None


def _inverse_3_by_3(H: Floats) -> Floats:
    """The inverse for two features and a bias, where calling LAPACK costs more than the arithmetic.

    H = L D Lᵀ with L unit lower triangular, so H⁻¹ = L⁻ᵀ D⁻¹ L⁻¹.
    """
    (a, b, c), (_, d, e), (_, _, f) = H.tolist()
    l21, l31 = b / a, c / a
    d2, coupling = d - l21 * b, e - l21 * c
    l32 = coupling / d2
    d3, corner = f - l31 * c - l32 * coupling, l21 * l32 - l31
    xx, yy = 1 / a + l21 * l21 / d2 + corner * corner / d3, 1 / d2 + l32 * l32 / d3
    xy, xz, yz = -l21 / d2 - corner * l32 / d3, corner / d3, -l32 / d3
    return np.array([[xx, xy, xz], [xy, yy, yz], [xz, yz, 1 / d3]])


def cholesky_inverse_root(H: Floats) -> Floats:
    """M such that M Mᵀ = H⁻¹. Raises `LinAlgError` unless H is positive definite."""
    return _triangular_inverse(np.linalg.cholesky(H).T)


def _triangular_inverse(R: Array) -> Array:
    """The inverse of an upper triangle, by halves: `inv` takes no advantage of the zeros."""
    if len(R) <= 48:
        return np.linalg.inv(R)
    M, top, bottom = np.zeros(R.shape), slice(len(R) // 2), slice(len(R) // 2, None)
    for half in top, bottom:
        M[half, half] = _triangular_inverse(R[half, half])
    M[top, bottom] = -(M[top, top] @ R[top, bottom]) @ M[bottom, bottom]
    return M


def inverse_root(A: Floats, ridge: Floats, *, keep_flat: bool = False) -> Floats:
    """M such that M Mᵀ is the inverse of H = AᵀA + diag(ridge²). A Newton step is −M Mᵀ g.

    Directions in which H is flat are left out, or with `keep_flat` get a very long step.
    """
    H = A.T @ A
    H.flat[:: len(H) + 1] += ridge**2
    size = np.sqrt(H.diagonal())
    size[size < SMALLEST_SPREAD] = 1.0
    try:
        M: Array = cholesky_inverse_root(H / size / size[:, None])
        if np.abs(M).max() < 1e5:
            return M / size[:, None]
    except np.linalg.LinAlgError:
        pass
    # Forming AᵀA squared the condition number and lost too many digits. QR does not.
    diagonal = np.maximum(ridge / size, NEGLIGIBLE if keep_flat else 0.0)
    R = triangle(np.vstack([A / size, np.diag(diagonal)]))
    if np.abs(R.diagonal()).min() > NEGLIGIBLE / 2:
        M = np.linalg.inv(R)
        if keep_flat or np.abs(M).max() < 1 / NEGLIGIBLE:
            return M / size[:, None]
    _, s, Vt = svd(R)
    return Vt[s > NEGLIGIBLE].T / s[s > NEGLIGIBLE] / size[:, None]


def restrict(M: Floats, normal: Floats) -> Floats:
    """The `inverse_root` M for steps d that keep c · d = 0, given normal = Mᵀc."""
    normal = normal / np.linalg.norm(normal)
    return M - np.outer(M @ normal, normal)


def bounded_newton_step(M: Floats, gradient: Floats, low: Floats, high: Floats) -> Floats:
    """A step down a quadratic with `inverse_root` M, within low ≤ step ≤ high.

    It heads for the minimum. A variable that meets its bound stays there, and the rest go on.
    """
    # With step = M z, holding variable k still means keeping z at right angles to M[k].
    step, z, normals = np.zeros(len(gradient)), -(gradient @ M), np.empty(M.shape)
    is_free = np.ones(len(step))
    for count in range(len(step)):
        direction = is_free * (M @ z)
        bound = np.where(direction > 0, high, low)
        blocked = np.flatnonzero(np.abs(direction) > np.abs(bound - step))
        if not len(blocked):
            step += direction
            break
        shares = (bound - step)[blocked] / direction[blocked]
        first, share = blocked[shares.argmin()], max(shares.min(), 0.0)
        step += share * direction
        step[first], is_free[first] = bound[first], 0.0
        normal = _at_right_angles(M[first], normals[:count])
        normals[count] = normal / (np.sqrt(normal @ normal) or 1.0)
        z = _at_right_angles((1 - share) * z, normals[: count + 1])
    return np.clip(step, low, high)


def _at_right_angles(vector: Floats, units: Floats) -> Floats:
    """The vector without its parts along these unit rows. The second pass removes rounding."""
    for _ in range(2):
        vector = vector - (units @ vector) @ units
    return vector


def soft_threshold(value: Floats, by: Floats | float) -> Floats:
    """Move towards zero by `by`, and stop there."""
    return value - np.minimum(np.maximum(value, -by), by)
