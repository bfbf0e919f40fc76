"""Adds splitlint to `.pre-commit-config.yaml`, in a form that works for this installation."""

from __future__ import annotations

import json
import shlex
import shutil
import sys
from importlib import metadata
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit
from urllib.request import url2pathname

import yaml

from splitlint.config.settings import ConfigError
from splitlint.sources.git import Repository

CONFIG_NAME = ".pre-commit-config.yaml"


def hook_entry() -> dict[str, Any]:
    """The shipped hook if others can fetch it, or else one that runs the installed command."""
    if origin := _origin():
        return {"repo": origin[0], "rev": origin[1], "hooks": [{"id": "splitlint"}]}
    program = ["splitlint"] if shutil.which("splitlint") else [sys.executable, "-m", "splitlint"]
    hook = {
        "id": "splitlint",
        "name": "splitlint",
        "entry": shlex.join([*program, "check", "--force-exclude", "--hook"]),
        "language": "system",
        "types": ["text"],
        "always_run": True,
        "require_serial": True,
    }
    return {"repo": "local", "hooks": [hook]}


def _origin() -> tuple[str, str] | None:
    """The repository and the commit that pip installed from, as PEP 610 records them."""
    try:
        record = json.loads(metadata.distribution("splitlint").read_text("direct_url.json") or "{}")
    except metadata.PackageNotFoundError:
        return None
    url = record.get("url", "")
    if record.get("vcs_info", {}).get("vcs") == "git":
        return _without_secrets(url), record["vcs_info"]["commit_id"]
    clone = Repository(Path(url2pathname(urlsplit(url).path)))
    if "dir_info" not in record or not (clone.top / ".git").exists():
        return None
    remote, commit, branches = (
        done.stdout.decode().strip() if (done := clone.run(*command.split())) else ""
        for command in ("remote get-url origin", "rev-parse HEAD", "branch -r --contains HEAD")
    )
    return (_without_secrets(remote), commit) if remote and "origin/" in branches else None


def _without_secrets(url: str) -> str:
    if not url.startswith(("http://", "https://")):
        return url
    parts = urlsplit(url)
    return parts._replace(netloc=parts.netloc.rpartition("@")[2]).geturl()


def has_hook(text: str) -> bool:
    hooks = (hook for repo in _loaded(text)["repos"] for hook in repo.get("hooks") or ())
    return any("splitlint" in f"{hook.get('id')} {hook.get('entry')}" for hook in hooks)


def with_hook(text: str, entry: dict[str, Any]) -> str:
    """Inserts lines after the last repository, and changes no other. Raises `ConfigError`."""
    wanted = _loaded(text)
    wanted["repos"] = [*wanted["repos"], entry]
    lines = [f"{line}\n" for line in text.removesuffix("\n").split("\n")] if text else []
    root = yaml.compose(text, yaml.SafeLoader)
    pairs = root.value if isinstance(root, yaml.MappingNode) else ()
    key, repos = next((pair for pair in pairs if pair[0].value == "repos"), (None, None))
    indent = 2
    if key is None or repos is None:
        lines.append("repos:\n")
        end = len(lines)
    elif len(wanted["repos"]) == 1:  # `repos:` or `repos: []`
        end = key.start_mark.line + 1
        rest = lines[end - 1][repos.end_mark.column :]
        lines[end - 1] = lines[end - 1][: key.end_mark.column] + ":" + rest
    else:
        indent, end = repos.start_mark.column, _lines_through(repos)
    lines[end:end] = [f"{' ' * indent}{line}\n" for line in _block(entry)]
    try:
        if _loaded("".join(lines)) == wanted:
            return "".join(lines)
    except ConfigError:
        pass
    raise ConfigError("its `repos` is not a plain list with one item after another")


def _block(entry: dict[str, Any]) -> list[str]:
    def dumped(keys: dict[str, Any]) -> list[str]:
        return yaml.safe_dump([keys], sort_keys=False, width=1000).splitlines()

    head = {key: value for key, value in entry.items() if key != "hooks"}
    return [*dumped(head), "  hooks:", *(f"    {line}" for line in dumped(entry["hooks"][0]))]


def _lines_through(node: yaml.Node) -> int:
    """A block ends only after the comments that follow it, so its last value's end counts."""
    while isinstance(node, yaml.CollectionNode) and not node.flow_style:
        node = node.value[-1][1] if isinstance(node, yaml.MappingNode) else node.value[-1]
    return int(node.end_mark.line + bool(node.end_mark.column))


def _loaded(text: str) -> dict[str, Any]:
    try:
        config = yaml.safe_load(text) or {}
        repos = config.get("repos") or []
        if all(isinstance(hook, dict) for repo in repos for hook in repo.get("hooks") or ()):
            return {**config, "repos": repos}
    except yaml.YAMLError:
        raise ConfigError("it is not valid YAML") from None
    except (AttributeError, TypeError):
        pass
    raise ConfigError("it is not laid out as pre-commit expects")
