"""A log's parameters beside a stored run's. Trackers never change one, so a tag holds a change."""

from logbridge.events import ParamValue
from logbridge.sinks import StoredRun
from logbridge.sync.names import legal_names
from logbridge.sync.plan import Plan

_SHORTEST_CUT_CHARACTERS = 250


def params_differ(plan: Plan, stored: StoredRun) -> bool:
    """Whether a parameter has a value that the stored run never had."""
    return any(
        not _same(value, stored.params[name])
        and not _same(value, stored.tags.get(_tag_for(name, plan)))
        for name, value in plan.params.items()
        if name in stored.params
    )


def changed_param_tags(plan: Plan, stored: StoredRun) -> dict[str, str]:
    known = {name: _tag_for(name, plan) for name in plan.params if name in stored.params}
    return {
        tag: plan.fit_tag(str(plan.params[name]))
        for name, tag in known.items()
        if not _same(plan.params[name], stored.tags.get(tag, stored.params[name]))
    }


def _tag_for(name: str, plan: Plan) -> str:
    key = f"logbridge.changed.{name.replace('/', '.')}"
    return legal_names([key], plan.limits)[key]


def _same(a: ParamValue | None, b: ParamValue | None) -> bool:
    """Trackers give values back as text, and `3` and `3.0` are one setting."""
    if str(b).endswith("...") and len(str(a)) > len(str(b)) >= _SHORTEST_CUT_CHARACTERS:
        return str(a).startswith(str(b)[:-3])  # a server's limit shows only once it has refused
    try:
        return str(a) == str(b) or float(str(a)) == float(str(b))
    except ValueError:
        return False
