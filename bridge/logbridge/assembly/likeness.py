"""How alike the names are that two writers give to a series."""

from functools import lru_cache

_AVERAGED_SCORES = frozenset({"recall", "precision", "f1"})


def words(name: str) -> list[str]:
    return "".join(c if c.isalnum() else " " for c in name.lower()).split()


def last_word(name: str) -> str:
    return "".join(words(name)[-1:])


def plain(name: str) -> tuple[str, ...]:
    return tuple(words(name.removeprefix("train/")))


def ending(name: str) -> frozenset[str]:
    return frozenset([last_word(name)])


@lru_cache(maxsize=2**14)
def stems(name: str) -> frozenset[str]:
    """`val` for `Validation`, and `acc` for `accuracy`."""
    return frozenset(word[:3] if word.isalpha() else word for word in words(name))


def differ_in_kind(name: str, other: str) -> bool:
    """A weighted recall or a micro-averaged score equals the accuracy, and is its own series."""
    return any(
        "acc" in stems(one) - stems(two) and not _AVERAGED_SCORES.isdisjoint(words(two))
        for one, two in ((name, other), (other, name))
    )


def distance(name: str, other: str) -> tuple[int, str]:
    """Ties go by the alphabet, so that every importer pairs alike."""
    return len(stems(name) ^ stems(other)), other
