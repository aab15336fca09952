"""What each metric should be, from scikit-learn, SciPy and NumPy. NaN stands for undefined.

A key is a metric as a user writes it. Nothing here imports the package.
"""

import warnings
from functools import cached_property, partial
from itertools import permutations

import numpy as np
import sklearn
from scipy import special, stats
from sklearn import metrics as sk

NAN = float("nan")


class Sample:
    def __init__(self, frame):
        self.t = frame["actual"].to_numpy()
        self.p = frame["predicted"].to_numpy() if "predicted" in frame else None
        self.w = frame["weight"].to_numpy(float) if "weight" in frame else np.ones(len(frame))
        self.s = frame["score"].to_numpy() if "score" in frame else None
        self.proba = frame.filter(like="proba_").to_numpy()
        if self.s is not None:
            self.proba = np.column_stack([1 - self.s, self.s])
        self.scored = np.arange(self.proba.shape[1])

    def mean(self, values):
        return np.average(values, weights=self.w)

    def call(self, function, **options):
        return function(self.t, self.p, sample_weight=self.w, **options)

    def call_on_scores(self, function, **options):
        scores = self.proba if self.s is None else self.s
        return function(self.t, scores, sample_weight=self.w, labels=self.scored, **options)

    @cached_property
    def classes(self):
        return np.union1d(self.t, self.p)

    @cached_property
    def error(self):
        return self.t - self.p

    @cached_property
    def one_hot(self):
        return self.t[:, None] == self.scored

    @cached_property
    def covariance(self):
        return np.cov(self.t, self.p, aweights=self.w, ddof=0) * self.w.sum() / (self.w.sum() - 1)

    @cached_property
    def correlation(self):
        return self.covariance[0, 1] / np.sqrt(self.covariance.diagonal().prod())

    def counts(self, labels):
        """tn, fp, fn and tp, each with one entry per class."""
        cells = self.call(sk.multilabel_confusion_matrix, labels=labels).reshape(-1, 4).T
        return cells.round(10)


def _several(values):
    return len(set(values)) > 1


def _sedi(tn, fp, fn, tp):
    hit, alarm = (np.clip(rate, 1e-9, 1 - 1e-9) for rate in (tp / (tp + fn), fp / (fp + tn)))
    logs = np.log([alarm, hit, 1 - alarm, 1 - hit])
    return (logs[0] - logs[1] - logs[2] + logs[3]) / logs.sum(axis=0)


def _ppv_at(prevalence, tn, fp, fn, tp):
    odds = prevalence / (1 - prevalence) * (tp / (tp + fn)) / (fp / (fp + tn))
    return 1 / (1 + 1 / odds)


OF_ALL_CLASSES = {
    "accuracy": lambda d: d.call(sk.accuracy_score),
    "zero_one_loss": lambda d: d.call(sk.zero_one_loss),
    "balanced_accuracy": lambda d: d.call(sk.balanced_accuracy_score),
    "balanced_accuracy(adjusted=True)": lambda d: d.call(sk.balanced_accuracy_score, adjusted=True),
    "mcc": lambda d: d.call(sk.matthews_corrcoef) if _several(d.t) and _several(d.p) else NAN,
    "kap": lambda d: d.call(sk.cohen_kappa_score),
    "kap(weighting=linear)": lambda d: d.call(sk.cohen_kappa_score, weights="linear"),
    "kap(weights=quadratic)": lambda d: d.call(sk.cohen_kappa_score, weights="quadratic"),
}
# scikit-learn averages these itself.
AVERAGED = {
    "precision": sk.precision_score,
    "recall": sk.recall_score,
    "f1": sk.f1_score,
    "f_meas": sk.f1_score,
    "f_meas(beta=2)": partial(sk.fbeta_score, beta=2),
    "f_meas(beta=0.5)": partial(sk.fbeta_score, beta=0.5),
    "jaccard": sk.jaccard_score,
}
OF_COUNTS = {
    "specificity": lambda tn, fp, fn, tp: tn / (tn + fp),
    "npv": lambda tn, fp, fn, tp: tn / (tn + fn),
    "npv(prevalence=0.1)": lambda tn, fp, fn, tp: _ppv_at(0.9, tp, fn, fp, tn),
    "fall_out": lambda tn, fp, fn, tp: 1 - tn / (tn + fp),
    "miss_rate": lambda tn, fp, fn, tp: 1 - tp / (tp + fn),
    "detection_prevalence": lambda tn, fp, fn, tp: (tp + fp) / (tn + fp + fn + tp),
    "bal_accuracy": lambda tn, fp, fn, tp: (tp / (tp + fn) + tn / (tn + fp)) / 2,
    "j_index": lambda tn, fp, fn, tp: tp / (tp + fn) - fp / (tn + fp),
    "markedness": lambda tn, fp, fn, tp: tp / (tp + fp) - fn / (tn + fn),
    "roc_dist": lambda tn, fp, fn, tp: np.sqrt((fn / (tp + fn)) ** 2 + (fp / (tn + fp)) ** 2),
    "sedi": _sedi,
    "positive_likelihood_ratio": lambda tn, fp, fn, tp: tp * (tn + fp) / (fp * (tp + fn)),
    "negative_likelihood_ratio": lambda tn, fp, fn, tp: fn * (tn + fp) / (tn * (tp + fn)),
}
OF_SLICES = {
    "demographic_parity": ["detection_prevalence"],
    "equal_opportunity": ["miss_rate"],
    "equalized_odds": ["miss_rate", "fall_out"],
}


def _auc(hits, scores, w, **options):
    return sk.roc_auc_score(hits, scores, sample_weight=w, **options) if _several(hits) else NAN


def _pr_auc(hits, scores, w):
    precision, recall, _ = sk.precision_recall_curve(hits, scores, sample_weight=w)
    return sk.auc(recall, precision) if hits.any() else NAN


def _ks(hits, scores, w):
    fpr, tpr, _ = sk.roc_curve(hits, scores, sample_weight=w, drop_intermediate=False)
    return np.abs(tpr - fpr).max()


OF_RANKINGS = {
    "roc_auc": _auc,
    "roc_auc(max_fpr=0.3)": partial(_auc, max_fpr=0.3),
    "average_precision": lambda hits, scores, w: (
        sk.average_precision_score(hits, scores, sample_weight=w) if hits.any() else NAN
    ),
    "pr_auc": _pr_auc,
    "gain_capture": lambda hits, scores, w: 2 * _auc(hits, scores, w) - 1,
    "ks_statistic": _ks,
}
OWN_AVERAGE = {"roc_aunu": "macro", "roc_aunp": "weighted"}


def _calibration_error(d, bins):
    confidence, hit = d.proba.max(axis=1), d.proba.argmax(axis=1) == d.t
    if d.s is not None:
        confidence, hit = d.s, d.t
    # The edges of scikit-learn's calibration_curve.
    places = np.searchsorted(np.linspace(0, 1, bins + 1)[1:-1], confidence)
    return np.abs(np.bincount(places, d.w * (hit - confidence))).sum() / d.w.sum()


def _ranked_probability(d):
    gaps = d.proba.cumsum(axis=1) - d.one_hot.cumsum(axis=1)
    return d.mean((gaps**2).sum(axis=1)) / (len(d.scored) - 1)


OF_PROBABILITIES = {
    "log_loss": lambda d: d.call_on_scores(sk.log_loss),
    "brier_score_loss": lambda d: d.call_on_scores(sk.brier_score_loss),
    "brier_class": lambda d: d.call_on_scores(sk.brier_score_loss, scale_by_half=True),
    "d2_log_loss": lambda d: d.call_on_scores(sk.d2_log_loss_score) if _several(d.t) else NAN,
    "d2_brier": lambda d: _d2_brier(d) if _several(d.t) else NAN,
    "hinge_loss": lambda d: (
        d.call_on_scores(sk.hinge_loss)
        if d.s is None
        else d.mean(np.maximum(0, 1 - (2 * d.t - 1) * d.s))
    ),
    "ranked_prob_score": _ranked_probability,
    "classification_cost": lambda d: d.mean((d.proba * ~d.one_hot).sum(axis=1)),
    "classification_cost(costs={(0, 1): 2, (1, 0): 7})": lambda d: d.mean(
        2 * (d.t == 0) * d.proba[:, 1] + 7 * (d.t == 1) * d.proba[:, 0]
    ),
    "expected_calibration_error": partial(_calibration_error, bins=10),
    "expected_calibration_error(bins=4)": partial(_calibration_error, bins=4),
}
OF_SEVERAL_SCORES = {
    "top_k_accuracy": lambda d: d.call_on_scores(sk.top_k_accuracy_score),
    "top_k_accuracy(k=1)": lambda d: d.call_on_scores(sk.top_k_accuracy_score, k=1),
}


def _rmse(d):
    return d.call(sk.root_mean_squared_error)


def _gini(d, ranked_by):
    """Twice the area between the diagonal and the Lorenz curve, which is straight along a tie."""
    _, places = np.unique(ranked_by, return_inverse=True)
    x, y = (np.append(0, np.bincount(places, mass).cumsum()) for mass in (d.w, d.w * d.t))
    return 1 - 2 * sk.auc(x / x[-1], y / y[-1])


def _iic(d):
    sides = (d.error < 0, d.error >= 0)
    errors = [(d.w * np.abs(d.error))[side].sum() / d.w[side].sum() for side in sides]
    return d.correlation * np.min(errors) / np.max(errors)


def _from_sklearn(function, **options):
    return lambda d: d.call(function, **options)


OF_NUMBERS = {
    "mse": _from_sklearn(sk.mean_squared_error),
    "rmse": _rmse,
    "mae": _from_sklearn(sk.mean_absolute_error),
    "median_absolute_error": _from_sklearn(sk.median_absolute_error),
    "max_error": lambda d: sk.max_error(d.t, d.p),
    "mean_absolute_percentage_error": _from_sklearn(sk.mean_absolute_percentage_error),
    "mape": lambda d: 100 * d.call(sk.mean_absolute_percentage_error),
    "r2": _from_sklearn(sk.r2_score),
    "explained_variance": _from_sklearn(sk.explained_variance_score),
    "msle": _from_sklearn(sk.mean_squared_log_error),
    "rmsle": _from_sklearn(sk.root_mean_squared_log_error),
    "mean_pinball_loss": _from_sklearn(sk.mean_pinball_loss),
    "mean_pinball_loss(alpha=0.9)": _from_sklearn(sk.mean_pinball_loss, alpha=0.9),
    "d2_pinball": _from_sklearn(sk.d2_pinball_score),
    "d2_pinball(alpha=0.2)": _from_sklearn(sk.d2_pinball_score, alpha=0.2),
    "d2_absolute_error": _from_sklearn(sk.d2_absolute_error_score),
    "mean_poisson_deviance": _from_sklearn(sk.mean_poisson_deviance),
    "mean_gamma_deviance": _from_sklearn(sk.mean_gamma_deviance),
    **{
        f"{name}(power={power})": _from_sklearn(function, power=power)
        for name, function in (
            ("mean_tweedie_deviance", sk.mean_tweedie_deviance),
            ("d2_tweedie", sk.d2_tweedie_score),
        )
        for power in (-1, 0, 1, 1.5, 3)
    },
    "msd": lambda d: d.mean(d.error),
    "mpe": lambda d: 100 * d.mean(d.error / d.t),
    "smape": lambda d: 100 * d.mean(np.abs(d.error) / ((np.abs(d.t) + np.abs(d.p)) / 2)),
    "rmse_relative": lambda d: _rmse(d) / np.ptp(d.t),
    "mase(mae_train=3)": lambda d: d.call(sk.mean_absolute_error) / 3,
    "rsq": lambda d: d.correlation**2,
    "ccc": lambda d: 2 * d.covariance[0, 1] / (d.covariance.trace() + d.mean(d.error) ** 2),
    "iic": _iic,
    "rpd": lambda d: np.sqrt(d.covariance[0, 0]) / _rmse(d),
    "gini_coef": lambda d: _gini(d, d.p) / _gini(d, d.t),
    "huber_loss": lambda d: d.mean(special.huber(1, d.error)),
    "huber_loss(delta=3)": lambda d: d.mean(special.huber(3, d.error)),
    "huber_loss_pseudo": lambda d: d.mean(special.pseudo_huber(1, d.error)),
    "huber_loss_pseudo(delta=3)": lambda d: d.mean(special.pseudo_huber(3, d.error)),
    "poisson_log_loss": lambda d: -d.mean(stats.poisson.logpmf(d.t, d.p)),
}
OF_UNWEIGHTED_NUMBERS = {
    "rpiq": lambda d: stats.iqr(d.t) / _rmse(d),
    "mase": lambda d: np.abs(d.error).mean() / np.abs(np.diff(d.t)).mean(),
    "mase(m=3)": lambda d: np.abs(d.error).mean() / np.abs(d.t[3:] - d.t[:-3]).mean(),
}

LABELS = [*OF_ALL_CLASSES, *AVERAGED, *OF_COUNTS]
PER_CLASS = [*AVERAGED, *OF_COUNTS, *OF_RANKINGS]
BINARY = [*LABELS, *OF_RANKINGS, *OF_PROBABILITIES]
MULTICLASS = [*BINARY, *OWN_AVERAGE, *OF_SEVERAL_SCORES]
REGRESSION = [*OF_NUMBERS]
_DIRECT = OF_ALL_CLASSES | OF_PROBABILITIES | OF_SEVERAL_SCORES | OF_NUMBERS | OF_UNWEIGHTED_NUMBERS


def expected(frame, names, average="binary", groups=()):
    """Keyed as `reading.Chart` keys its values. The positive class is 1."""
    found = {}
    with (
        warnings.catch_warnings(),
        sklearn.config_context(skip_parameter_validation=True, assume_finite=True),
    ):
        warnings.simplefilter("ignore")
        for group, part in frame.groupby(list(groups)) if groups else [((), frame)]:
            sample = Sample(part)
            for name in names:
                answer = _answer(sample, name, average)
                for label, value in answer.items() if isinstance(answer, dict) else [((), answer)]:
                    parts = [str(each) for each in (*group, *label)]
                    found[(name, *parts) if parts else name] = value
    return found


def gaps(frame, column, average="binary"):
    """The fairness metrics: the widest difference between slices in any of their rates."""
    found = {}
    for name, rates in OF_SLICES.items():
        by_rate = (expected(frame, [rate], average, [column]).values() for rate in rates)
        found[name] = max(np.nanmax([*each]) - np.nanmin([*each]) for each in by_rate)
    return found


def _d2_brier(d):
    if hasattr(sk, "d2_brier_score"):
        return d.call_on_scores(sk.d2_brier_score)
    # The last scikit-learn for Python 3.10 lacks it.
    impurity = 1 - sum(d.mean(d.t == label) ** 2 for label in np.unique(d.t))
    return 1 - d.call_on_scores(sk.brier_score_loss, scale_by_half=False) / impurity


def _answer(d, name, average):
    if name in _DIRECT:
        return _DIRECT[name](d)
    if name in OWN_AVERAGE:
        return _of_ranking(d, _auc, OWN_AVERAGE[name])
    if name in OF_RANKINGS:
        return _of_ranking(d, OF_RANKINGS[name], average)
    labels = [1] if average == "binary" else d.classes
    if name in OF_COUNTS:
        counts = d.counts(labels)
        values = OF_COUNTS[name](*(counts.sum(1, keepdims=True) if average == "micro" else counts))
        return _combined(values, labels, counts[2] + counts[3], average)
    score = partial(d.call, AVERAGED[name], labels=labels)
    if average not in ("binary", "per_class"):
        return score(average=average, zero_division=0)
    # jaccard_score cannot give NaN, so undefined is wherever zero_division decides the value.
    low, high = (score(average=None, zero_division=fill) for fill in (0, 1))
    return _combined(np.where(low == high, low, NAN), labels, None, average)


def _of_ranking(d, function, average):
    if average == "micro":
        return function(d.one_hot.ravel(), d.proba.ravel(), d.w.repeat(len(d.scored)))
    if average == "hand_till":
        pairs = ((a, np.isin(d.t, (a, b))) for a, b in permutations(np.unique(d.t), 2))
        return np.mean([function(d.t[two] == a, d.proba[two, a], d.w[two]) for a, two in pairs])
    labels = [1] if average == "binary" else d.scored
    values = np.array([function(d.t == label, d.proba[:, label], d.w) for label in labels])
    return _combined(values, labels, d.w @ d.one_hot, average)


def _combined(values, labels, support, average):
    if average == "per_class":
        return {(label,): value for label, value in zip(labels, values, strict=True)}
    if average in ("binary", "micro"):
        return values[0]
    defined = np.isfinite(values)
    shares = (support if average == "weighted" else np.ones(len(values)))[defined]
    return (values[defined] * shares).sum() / shares.sum()
