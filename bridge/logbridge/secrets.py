"""Keep credentials out of output, tags and parameters."""

import re
from functools import lru_cache

REDACTED = "[redacted]"

_SECRET_NAME = re.compile(
    r"(?:^|[^a-z])(?:password|passwd|passphrase|pwd|secret|credentials?|authorization"
    r"|(?:secrets|credentials)/.{1,200}|(?:db|database|smtp|proxy)[_\- ]pass"
    r"|(?:api|access|secret|private|auth|wandb|license)[_\- ]?key(?:_id)?|token)$",
    re.IGNORECASE,
)
# A tokenizer's `pad_token` is a setting, not a credential.
_VOCABULARY_TOKEN = re.compile(
    r"(?:^|[^a-z])(?:bos|eos|pad|unk|sep|cls|mask|start|end|stop|image|video|audio|special"
    r"|placeholder|class|per|blank|eod|eot)[_\- ]token$",
    re.IGNORECASE,
)
_CAMEL_HUMP = re.compile(r"(?<=[a-z])(?=[A-Z])")
_SECRET_TEXT = re.compile(
    r"(?<=://)([^/\s:@]{0,256}:)[^/\s]{1,1024}(?=@)"
    r"|(?:(?<=http://)|(?<=https://))[\w.~%+=-]{1,1024}(?=@)"  # a token in the user's place
    r"|((?:[?&;\s]|--|^)[\w-]{0,40}(?i:password|passwd|secret|api[_-]?key|signature|credential"
    r"|(?:access|auth|hub|hf|security)[_-]token|(?<=[?&-])token|(?<=[?&])sig)=)"
    r"(?!None\b|<\w+>)[^&;\s'\"]+"
    r"|(\bBearer |\bAuthorization: (?:Basic|[Tt]oken) )[\w.~+/=-]{8,}"
    r"|\b(?:hf_[A-Za-z0-9]{30,}|gh[pousr]_[A-Za-z0-9]{30,}|github_pat_\w{30,}|glpat-[\w-]{20,}"
    r"|sk-[\w-]{24,}|A[KS]IA[0-9A-Z]{16}|xox[abp]-[\w-]{20,}|dapi[0-9a-f]{32}|wandb_v1_\w{30,})"
)
# `name=value`, `"name": "value"` and `--name value`.
_SETTING = re.compile(
    r"""(?<![\w-])(?P<flag>--(?=\w))?(?P<name>[\w-]{1,80}+)"""
    r"""(?:\\?['"]?(?:=| = |: ?)\\?(?P<quote>['"])|=|(?(flag) (?!-)|(?!)))"""
)
_QUOTED, _BARE = re.compile(r"""[^'"\\\n]+"""), re.compile(r"""[^\s'",;&)]+""")
_NO_SECRET = re.compile(r"None|null|[Tt]rue|[Ff]alse|[-+.\de]+|[<{$\[].*")


@lru_cache(maxsize=1024)
def is_secret_name(name: str) -> bool:
    words = _CAMEL_HUMP.sub("_", name)
    return bool(_SECRET_NAME.search(words)) and not _VOCABULARY_TOKEN.search(words)


def redact(text: str) -> str:
    """Blank passwords in URLs, tokens with a well-known shape, and settings with secret names."""
    text = _SECRET_TEXT.sub(lambda found: "".join(found.groups("")) + REDACTED, text)
    pieces: list[str] = []
    kept = at = 0
    while found := _SETTING.search(text, at):
        at = found.end()
        pattern = _QUOTED if found["quote"] else _BARE
        if is_secret_name(found["name"]) and (value := pattern.match(text, at)):
            if not _NO_SECRET.fullmatch(value[0]):
                pieces += text[kept:at], REDACTED
                kept = value.end()
            at = value.end()
    return "".join([*pieces, text[kept:]])
