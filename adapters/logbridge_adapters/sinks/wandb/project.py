"""One project on a W&B server, through the GraphQL operations that the SDK itself uses."""

import json
from collections.abc import Collection, Iterator, Mapping
from functools import cached_property
from typing import Any
from urllib.parse import quote

from logbridge.errors import TrackerUnavailableError, TransientError
from logbridge_adapters.sinks.wandb.entry import OURS, Entry
from logbridge_adapters.sinks.wandb.history import STEP_BOUND
from logbridge_adapters.sinks.wandb.sdk import Client

_PAGE_ROWS = 4_000

_FIELDS = "id name displayName group tags config state historyLineCount"
_PLACE = "$entity: String!, $project: String!"
_PROJECT = "project(name: $project, entityName: $entity)"
_VIEWER = "query Viewer { viewer { entity } }"
_RUN = (
    f"query Run({_PLACE}, $name: String!) {{ {_PROJECT} {{ run(name: $name) {{ {_FIELDS} }} }} }}"
)
_SUMMARY = _RUN.replace(_FIELDS, "id summaryMetrics")
_RUNS = f"""query Runs({_PLACE}, $filters: JSONString, $cursor: String) {{ {_PROJECT} {{
    runs(filters: $filters, after: $cursor, first: 50, order: "+created_at") {{
        edges {{ node {{ {_FIELDS} }} }} pageInfo {{ endCursor hasNextPage }} }} }} }}"""
_HISTORY = f"""query HistoryPage(
    {_PLACE}, $run: String!, $minStep: Int64!, $maxStep: Int64!, $pageSize: Int!
) {{ {_PROJECT} {{ run(name: $run) {{
    history(minStep: $minStep, maxStep: $maxStep, samples: $pageSize) }} }} }}"""
_FILES = f"""query RunFiles({_PLACE}, $name: String!, $fileNames: [String]) {{ {_PROJECT} {{
    run(name: $name) {{ files(names: $fileNames) {{ edges {{ node {{ sizeBytes }} }} }} }} }} }}"""
_UPSERT = f"""mutation UpsertBucket(
    {_PLACE}, $name: String, $displayName: String, $groupName: String, $tags: [String!],
    $config: JSONString
) {{ upsertBucket(input: {{
    entityName: $entity, modelName: $project, name: $name, displayName: $displayName,
    groupName: $groupName, tags: $tags, config: $config
}}) {{ bucket {{ id }} }} }}"""
_SUMMARISE = """mutation UpsertBucket($id: String, $summaryMetrics: JSONString) {
    upsertBucket(input: {id: $id, summaryMetrics: $summaryMetrics}) { bucket { id } } }"""
_DELETE = "mutation DeleteRun($id: ID!) { deleteRun(input: {id: $id}) { clientMutationId } }"


class Project:
    def __init__(self, client: Client) -> None:
        self._client = client
        self.name = client.place.project

    @cached_property
    def entity(self) -> str:
        # Asked even when the entity is known: a bad key sees no viewer, and no runs either.
        viewer = self._client.ask(_VIEWER)["viewer"]
        if not viewer:
            raise TrackerUnavailableError("W&B does not know the key: run `wandb login --relogin`")
        if not (entity := self._client.place.entity or viewer["entity"]):
            raise TrackerUnavailableError("the W&B account has no default entity: give --entity")
        return str(entity)

    @property
    def url(self) -> str:
        return (
            f"{self._client.settings.app_url.rstrip('/')}/{quote(self.entity)}/{quote(self.name)}"
        )

    def entry(self, id: str) -> Entry | None:
        node = self._ask(_RUN, name=id).get("run")
        return self._entry(node) if node else None

    def entries(self, keys: Collection[str] | None) -> Iterator[Entry]:
        pattern = "." if keys is None else "|".join(keys)
        filters = json.dumps({f"config.{OURS}.keys": {"$regex": pattern}})
        cursor = None
        while page := self._ask(_RUNS, filters=filters, cursor=cursor).get("runs"):
            yield from (self._entry(edge["node"]) for edge in page["edges"])
            if not page["pageInfo"]["hasNextPage"]:
                break
            cursor = page["pageInfo"]["endCursor"]

    def rows(self, entry: Entry) -> Iterator[dict[str, Any]]:
        """Every row. W&B samples a range of steps that holds too many, and steps may be sparse."""
        low, width, count = 0, _PAGE_ROWS, 0
        while count < entry.rows and low < STEP_BOUND:
            high = min(low + width, STEP_BOUND)
            found = self._ask(
                _HISTORY, run=entry.id, minStep=low, maxStep=high, pageSize=_PAGE_ROWS
            )
            lines = (found.get("run") or {}).get("history") or []
            if width > _PAGE_ROWS and len(lines) > _PAGE_ROWS // 2:
                width = max(width // 8, _PAGE_ROWS)
                continue
            yield from sorted(map(json.loads, lines), key=lambda row: row["_step"])
            low, count = high, count + len(lines)
            width *= max(1, min(_PAGE_ROWS // 3 // max(len(lines), 1), 64))
        if count != entry.rows:
            raise TransientError(
                f"W&B counts {entry.rows:,} rows in {entry.id}, yet gave {count:,}"
            )

    def file_size(self, id: str, name: str) -> int | None:
        run = self._ask(_FILES, name=id, fileNames=[name]).get("run")
        return (
            next((edge["node"]["sizeBytes"] for edge in run["files"]["edges"]), None)
            if run
            else None
        )

    def save(self, entry: Entry) -> None:
        """Create or change a run, and the project if need be, in one write."""
        # Without `_wandb.t` the SDK takes a run for new, and writes over its first rows.
        config = {"_wandb": {"t": {}}, **entry.config} if entry.rows else entry.config
        self._ask(
            _UPSERT,
            name=entry.id,
            displayName=entry.name,
            groupName=entry.group,
            tags=entry.labels,
            config=json.dumps({key: {"value": value} for key, value in config.items()}),
        )

    def save_summary(self, id: str, summary: Mapping[str, object]) -> None:
        if node := self._ask(_SUMMARY, name=id).get("run"):
            merged = {**json.loads(node["summaryMetrics"] or "{}"), **summary}
            self._client.ask(_SUMMARISE, id=node["id"], summaryMetrics=json.dumps(merged))

    def delete(self, id: str) -> None:
        if node := self._ask(_RUN, name=id).get("run"):
            self._client.ask(_DELETE, id=node["id"])

    def _ask(self, query: str, **variables: object) -> dict[str, Any]:
        data = self._client.ask(query, entity=self.entity, project=self.name, **variables)
        return data.get("project") or {}

    def _entry(self, node: dict[str, Any]) -> Entry:
        config = json.loads(node["config"] or "{}")
        return Entry(
            id=node["name"],
            entity=self.entity,
            project=self.name,
            name=node["displayName"],
            group=node["group"],
            labels=node["tags"] or [],
            config={
                key: item.get("value") if isinstance(item, dict) else item
                for key, item in config.items()
            },
            rows=node["historyLineCount"] or 0,
            state=node["state"],
        )
