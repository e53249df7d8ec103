"""What a column's name says about it, whatever its letter case and punctuation."""

import re
from functools import lru_cache

INDEX = "(index)"
"""The name given to a first column that has none, as pandas writes it."""

VALIDATION = r"val|valid|validation|eval|evaluation|dev"
EVALUATION = rf"{VALIDATION}|test(?:ing)?"
SETTINGS = r"config|configuration|args|arguments|params|parameters|h(?:yper)?_?param(?:eter)?s"

_NUMBERED = r"(?:_?(?:num|number|no|nr|id|idx|index|count))?"
_OF_THE_RUN = r"(?:(?:train(?:ing|er)?|current|cur|curr|optim(?:izer)?|opt|grad|n|num|i)_?)?"
_EPOCH = rf"{_OF_THE_RUN}(?:epoch|epoche|epoca|época|époque|эпоха){_NUMBERED}"
_EPISODE = rf"{_OF_THE_RUN}(?:episode|ep){_NUMBERED}"
_TALLIES = r"steps|batches|epochs|episodes|frames"
_PERHAPS_A_COUNTER = (
    rf"i|frame|rounds|(?:progress_)?tick(?:_mean)?|(?:{EVALUATION})_(?:step|epoch|iter|iteration)s"
)
# The finest and surest counter comes first.
_COUNTERS = (
    r"(?:\w+_)?global_?(?:step|iter|iteration)s?",
    rf"{_OF_THE_RUN}step{_NUMBERED}",
    rf"{_OF_THE_RUN}(?:iteration|iter|itr|it){_NUMBERED}|num_updates",
    rf"{_OF_THE_RUN}(?:(?:mini_?)?batch|update){_NUMBERED}",
    _EPOCH,
    _EPISODE,
    rf"(?:\w+_)?(?:round|generation|gen){_NUMBERED}",
    r"(?:\w+_)?(?:total|env|time|training|train|num|n)_?(?:env_?|time_?)?steps?(?:_total|_so_far)?",
    rf"(?:current_|num_)?(?:steps|iterations|iters|updates)|{_TALLIES}",
    r"(?!(?:\w+_)?(?:best|max|min|total|first|last|final|start|end|stop|per|time)_)"
    r"\w+_(?:step|iteration|iter|itr|epoch|episode)",
)
_RESULTS = (
    r"\w*loss(?:es)?|\w*accuracy|accuracies|accs?|rewards?|returns?|ppl|perplexity|nll|elbo|[rn]?mse"
    r"|mae|auc|auroc|f1|fid|bleu|rouge\w?|[wc]er|m?iou|dice|psnr|ssim|map|precision|recall|top|ndcg"
    r"|errors?|errs?|kld?|entropy|fitness|cost|bpb|bpc"
)
_NO_STEP = (
    r"t|ts|\w*time\w*|date|created|year|elapsed|clock|wall|duration|secs?|seconds|ms|minutes"
    r"|mem|memory|[mg]b|id|lr|patience|layer|subject|correct"
)
_OF_TRAINING = r"train|training|val|valid|validation|test|eval|lr|learning|grad|scores?"
_OF_A_SAMPLE = (
    r"(?:\w+_)?(?:labels?|pred|preds|predictions?|predicted|target|prompt|completion|question"
    r"|answer|text|y_true|filename|file_name)|(?:sample|image|img|example)(?:_id|_idx|_index|_path)?"
)
_PART = r"(?:class|category|label|layer|module|head|task)(?:_(?:name|id|idx|index))?"
_SETTING = (
    r"batch_?size|bs|seed|optimizer|weight_decay|dropout|momentum|hidden_\w+|num_\w+|n_layers"
    r"|(?:output|save|data|log)_(?:dir|path)|params?_\w+|(?:max|n)_epochs|\w+_weights"
)


@lru_cache(maxsize=4096)
def key(name: str) -> str:
    """`Train Loss`, `trainLoss` and `TRAIN/LOSS` all give `train_loss`."""
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z][a-z])", "_", name[:200])
    return "_".join(re.findall(r"[^\W_]+", spaced.lower()))


@lru_cache(maxsize=4096)
def counter_rank(name: str) -> int | None:
    """From 1, for the name that would make the best step; None if it is no counter's name."""
    ranks = (rank for rank, form in enumerate(_COUNTERS, 1) if is_named(name, form))
    return None if is_result(name) else next(ranks, None)


def is_sure_counter(name: str) -> bool:
    """Few tables outside training have a column of this name."""
    return is_named(name, rf"{_EPOCH}|{'|'.join(_COUNTERS[:3])}") and key(name) != "it"


def may_be_a_tally(name: str) -> bool:
    """`steps` is also how long an episode lasted, and `epochs` how long a trial did."""
    return is_named(name, _TALLIES)


def is_perhaps_a_counter(name: str) -> bool:
    return is_named(name, _PERHAPS_A_COUNTER)


def may_count_steps(name: str) -> bool:
    """If it rises evenly. Clocks, ids and settings do so too."""
    is_other = is_result(name) or is_setting(name) or is_of_a_sample(name)
    return not (is_other or name == INDEX or _has_word(name, _NO_STEP))


def is_cycle(name: str) -> bool:
    """A finer counter may start again whenever this one moves on."""
    return is_named(name, f"{_EPOCH}|{_EPISODE}")


def is_result(name: str) -> bool:
    return _has_word(name, _RESULTS)


def is_objective(name: str) -> bool:
    return _has_word(name, r"\w*loss(?:es)?|rewards?")


def is_of_training(name: str) -> bool:
    return _has_word(name, f"{_RESULTS}|{_OF_TRAINING}")


def is_evaluation(label: str) -> bool:
    return is_named(label, EVALUATION)


def is_of_evaluation(name: str) -> bool:
    return _has_word(name, EVALUATION)


def is_of_a_sample(name: str) -> bool:
    return is_named(name, _OF_A_SAMPLE) and not is_result(name)


def is_part(name: str) -> bool:
    return is_named(name, _PART)


def is_setting(name: str) -> bool:
    return is_named(name, _SETTING)


def is_named(name: str, form: str) -> bool:
    return bool(re.fullmatch(form, key(name)))


def _has_word(name: str, words: str) -> bool:
    return any(re.fullmatch(rf"(?:{words})\d*", word) for word in key(name).split("_"))
