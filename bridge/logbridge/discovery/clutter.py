"""What a name alone says about a file or folder that a walk meets."""

import re
from collections.abc import Collection

OWN_FOLDER_MARK = "logbridge.json"
"""It lies in each TensorBoard run and offline W&B run that logbridge wrote."""
OWN_LOGDIR_MARK = ".logbridge-locks"

_WEIGHTS = (
    "pt|pth|ckpt|safetensors|bin|gguf|ggml|onnx|h5|hdf5|keras|pb|tflite|msgpack|nemo|engine|distcp"
    r"|pdparams|pdopt|caffemodel|weights|mlmodel|pkl|pickle|joblib|index|meta|data-\d+-of-\d+"
)
_DATA = (
    r"npy|npz|parquet|arrow|feather|tfrecords?(?:-\d+-of-\d+)?|mdb|mat|jpe?g|png|gif|bmp|tiff?"
    "|webp|svg|pdf|wav|flac|mp3|ogg|mp4|avi|mov|mkv|webm|nii|dcm|so|dll|pyc|whl"
)
_PROSE_AND_CODE = "py|pyi|pyx|ipynb|sh|bash|sbatch|c|cc|cpp|cu|h|hpp|js|ts|css|html?|java|go|rs|rst"
_PACKING = r"(?:\.(?:tar|zip|gz|bz2|xz|zst))*"

_BULK = rf"(?i)\.(?:{_WEIGHTS}|{_DATA}){_PACKING}$"
_NEVER_A_LOG = (
    rf"(?i)\.(?:{_PROSE_AND_CODE}|toml|lock|tex)$|^\._"
    r"|^(?:readme|licen[sc]e|changelog|contributing|model_card|dockerfile|makefile)(?:$|[._-])"
    r"|^(?:tokenizer|vocab)\.json$|^(?:merges|vocab|requirements)\.txt$|\.index\.json$"
)
_ARCHIVE = r"(?i)\.(?:zip|tar|tar\.(?:gz|bz2|xz|zst)|tgz|tbz2?|txz|tzst)$"
_PACKED_MODEL = r"(?i)model|checkpoint|ckpt|weights"
_LOG_LIKE = (
    r"(?i)(?:\.(?:log|out|err|wandb)(?:\.\d+)?|^std(?:out|err)(?:\.txt)?|tfevents.*"
    r"|(?<![a-z])(?:logs?|metrics|history|progress|losse?s?|trainer_state)(?![a-z])"
    r".*\.(?:txt|[ct]sv|jsonl?|ndjson))(?:\.(?:gz|bz2|xz|zst))?$"
)
_TOOL_FOLDERS = frozenset(
    [
        ".git",
        ".hg",
        ".svn",
        ".dvc",
        ".cache",
        ".tox",
        ".nox",
        ".idea",
        ".vscode",
        ".mypy_cache",
        ".ruff_cache",
        ".pytest_cache",
        ".ipynb_checkpoints",
        "__pycache__",
        "__MACOSX",
        "node_modules",
        "site-packages",
        "dist-packages",
    ]
)
_NO_RUNS_BESIDE = (
    {"pyvenv.cfg"},
    {"conda-meta"},
    {"CACHEDIR.TAG"},
    {"blobs", "refs", "snapshots"},  # Hugging Face's cache
    {"dataset_dict.json"},
    {"dataset_info.json", "state.json"},
)


def is_bulk(name: str) -> bool:
    """Weights, arrays and media. An event file's name ends in its host's, which can be anything."""
    return bool(re.search(_BULK, name)) and "tfevents" not in name


def is_never_a_log(name: str) -> bool:
    hosted = "tfevents" in name and not name.startswith("._")
    return not hosted and bool(re.search(_BULK, name) or re.search(_NEVER_A_LOG, name))


def is_archive_name(name: str) -> bool:
    return bool(re.search(_ARCHIVE, name))


def is_packed_model(name: str) -> bool:
    return bool(re.search(_PACKED_MODEL, name))


def looks_like_a_log(name: str) -> bool:
    return bool(re.search(_LOG_LIKE, name))


def is_tool_folder(name: str, siblings: Collection[str]) -> bool:
    is_image_set = name in ("images", "labels") and "images" in siblings and "labels" in siblings
    return name in _TOOL_FOLDERS or name.startswith(".logbridge") or is_image_set


def holds_no_runs(names: set[str]) -> bool:
    """By a folder's entries: a virtual environment, a cache or a data set."""
    return any(marks <= names for marks in _NO_RUNS_BESIDE)
