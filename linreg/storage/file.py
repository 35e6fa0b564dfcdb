"""The model file: versioned JSON with the summary of the training rows, never the rows."""

import json
import math

import numpy as np
from pydantic import ValidationError

from linreg import limits
from linreg.errors import DataError
from linreg.solvers.summary import triangular
from linreg.stats.residuals import Misses
from linreg.storage.choices import storable
from linreg.storage.migration import up_to_date
from linreg.storage.opening import damaged, opened
from linreg.storage.packing import packed
from linreg.storage.saved import FORMAT, Saved
from linreg.storage.schema import (
    VERSION,
    ModelFile,
    StoredCalibration,
    StoredCovariance,
    StoredLevelMeans,
    StoredMisses,
    StoredReading,
)


def dump(saved: Saved) -> str:
    estimate, profile, covariance = saved.estimate, saved.profile, saved.covariance
    design, problem, calibration = estimate.design, estimate.problem, profile.calibration
    factor = problem.summary.factor
    try:
        reading = StoredReading(**saved.context.reading)
    except ValidationError as error:
        raise DataError(
            f"reading has no place for {error.errors()[0]['loc'][0]!r} as it is given."
        ) from error
    file = ModelFile.model_construct(
        format=FORMAT,
        version=VERSION,
        choices=storable(estimate.spec),
        descent=saved.context.descent,
        reading=reading,
        searched=saved.context.searched,
        notes=saved.notes,
        columns=list(design.columns.values()),
        terms=list(design.terms),
        places=list(design.places),
        names=list(estimate.names),
        theta=estimate.solution.theta.tolist(),
        mu=problem.mu.tolist(),
        sigma=problem.sigma.tolist(),
        penalty=problem.penalty,
        rows=problem.rows,
        weight=float(problem.summary.weight),
        shift=estimate.shift.tolist(),
        shifted_theta=estimate.solution.shifted.tolist(),
        factor=_upper_triangle(factor if len(factor) == factor.shape[1] else triangular(factor)),
        smoothing=None if problem.form.smoothing is None else problem.form.smoothing.tolist(),
        left_out=list(estimate.left_out.places),
        relations=estimate.left_out.relations.tolist(),
        slack=estimate.left_out.slack.tolist(),
        structure=saved.structure,
        covariance=StoredCovariance(
            estimator=covariance.estimator,
            middle=_upper_triangle(covariance.middle),
            freedom=covariance.freedom,
            few_units=dict(covariance.few_units),
        )
        if covariance and np.isfinite(covariance.middle).all() and covariance.freedom > 0
        else None,
        misses=_stored(profile.misses),
        validated=saved.validated and _stored(saved.validated),
        spans=profile.spans,
        top_leverage=profile.top_leverage,
        smearing=profile.smearing,
        calibration=calibration
        and StoredCalibration(
            scale=calibration.scale,
            centres=calibration.centres.tolist(),
            quantiles=calibration.quantiles.tolist(),
            missing_variances=dict(calibration.missing_variances),
            leverage_scale=calibration.leverage_scale,
        ),
        stops_at_zero=profile.stops_at_zero,
        log_weights=profile.log_weights,
        level_noise_ratios=None if profile.level_noise_ratios is None else packed(profile.level_noise_ratios),
        learned=estimate.recipe.learned,
        level_means=design.level_means
        and StoredLevelMeans(
            weights=packed(design.level_means.weights),
            offsets=packed(design.level_means.of(design.places + estimate.left_out.places)),
            penalty=design.level_means.penalty,
        ),
        effects=saved.effects,
    )
    content = file.model_dump(mode="json", warnings=False)
    content["reading"] = reading.model_dump(exclude_none=True)
    return "{\n" + ",\n".join(f' "{key}": {json.dumps(value)}' for key, value in content.items()) + "\n}\n"


def _upper_triangle(matrix: np.ndarray) -> str:
    """Row by row. A factor of few rows has only those."""
    return packed(matrix[np.triu_indices(len(matrix), m=matrix.shape[1])])


def _stored(misses: Misses) -> StoredMisses:
    median = None if math.isnan(misses.median_error) else misses.median_error
    return StoredMisses(rmse=misses.rmse, mae=misses.mae, median_error=median)


def load(text: str | bytes) -> Saved:
    if len(text) > limits.MAX_MODEL_MEGABYTES * 2**20:
        raise DataError(f"The model file is larger than the limit of {limits.MAX_MODEL_MEGABYTES} MB.")
    try:
        content = json.loads(text.removeprefix("\ufeff") if isinstance(text, str) else text)
    except (ValueError, RecursionError) as error:
        raise DataError("The model file is damaged: it is not complete JSON. Save it again.") from error
    if not isinstance(content, dict) or content.get("format") != FORMAT:
        raise DataError("This JSON is not a linreg model file.")
    version = content.get("version")
    if isinstance(version, int) and version > VERSION:
        raise DataError(
            f"The model file has version {version}, from a newer linreg; this one reads up to "
            f"version {VERSION}. Upgrade linreg."
        )
    try:
        file = ModelFile.model_validate(up_to_date(content))
    except ValidationError as error:
        raise damaged(str(error.errors()[0]["loc"][0])) from error
    except RecursionError as error:
        raise damaged("terms") from error
    with np.errstate(all="ignore"):
        return opened(file)
