"""Standard errors that allow for what a method's own draws cannot show."""

import math
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from pdgame.core.arrays import Floats
from pdgame.sampling.result import Estimates

_MOST_ERRORS = 3.0


def with_unseen(found: Estimates) -> Estimates:
    """A value that no draw had may still have the chance of one draw."""
    assert found.flat_std_errors is not None
    return replace(found, flat_std_errors=np.maximum(found.flat_std_errors, 1 / found.draws))


def checked_against(found: Estimates, reference: Estimates) -> Estimates:
    """Where an estimate misses the reference by over three errors, the miss becomes its error.

    Draws cannot reveal a mode that they never reach, so only another method can.
    """
    changes: dict[str, Any] = {}
    for name, error_name in (
        ("mean_energy", "mean_energy_std_error"),
        ("log_z", "log_z_std_error"),
        ("flat_marginals", "flat_std_errors"),
    ):
        if getattr(found, name) is not None:
            own, truth = getattr(found, error_name), getattr(reference, name)
            error = _widened(getattr(found, name), own, truth, getattr(reference, error_name))
            changes[error_name] = error if error.ndim else float(error)
            # One of many marginals misses by three errors through luck alone.
            if (error > (5 if error.ndim else _MOST_ERRORS) * np.asarray(own)).any():
                changes["warnings"] = (
                    *found.warnings,
                    f"These estimates miss those of the {reference.method} method by more than "
                    "the draws suggest, so their standard errors have been raised to match. Leave "
                    "out the method for better ones.",
                )
    widened = replace(found, **changes)
    own, raised = found.mean_energy_std_error, widened.mean_energy_std_error
    if found.ess and raised and own is not None:
        return replace(widened, ess=max(found.ess * (own / raised) ** 2, 1.0))
    return widened


def _widened(value: ArrayLike, error: Floats, truth: ArrayLike, doubt: Floats) -> Floats:
    miss = np.abs(np.subtract(value, truth))
    rounding = math.ulp(1e3) * (1 + np.abs(truth))
    is_far = miss > _MOST_ERRORS * np.hypot(error, doubt) + rounding
    return np.where(is_far, np.hypot(miss, doubt), np.maximum(error, doubt))
