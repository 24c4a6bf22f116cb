"""Fails if a listing breaks what a release promised: `find_breaks.py rust|python|flags LISTING`.

Each folder in surface/released has the listings of one release. docs/stability.md has the rules.
"""

import ast
import re
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

RELEASES = Path(__file__).parent / "released"
FLAG = re.compile(r"(?P<command>[\w -]+?) (?P<name>--[\w-]+|#\d+)(?P<details>.*)")


def rust_breaks(released: list[str], current: list[str]) -> Iterator[str]:
    return (f"{line}: is gone or changed" for line in released if line not in current)


@dataclass
class Argument:
    #: None if it is keyword-only.
    position: int | None
    takes_keyword: bool
    #: None if it is required.
    default: str | None


def read_arguments(signature: str) -> dict[str, Argument]:
    [function] = ast.parse(f"def function({signature}: pass").body
    assert isinstance(function, ast.FunctionDef)
    given = function.args
    positional = given.posonlyargs + given.args
    required = [None] * (len(positional) - len(given.defaults))
    defaults = [*required, *given.defaults, *given.kw_defaults]
    return {
        argument.arg: Argument(
            position=positional.index(argument) if argument in positional else None,
            takes_keyword=argument not in given.posonlyargs,
            default=ast.unparse(default) if default else None,
        )
        for argument, default in zip(positional + given.kwonlyargs, defaults, strict=True)
    }


def argument_breaks(old: dict[str, Argument], new: dict[str, Argument]) -> Iterator[str]:
    for name, was in old.items():
        now = new.get(name)
        if now is None:
            yield f"{name} is gone"
        elif was.position not in (None, now.position) or was.takes_keyword > now.takes_keyword:
            yield f"{name} cannot be passed as before"
        elif was.default not in (None, now.default):
            yield f"{name} no longer defaults to {was.default}"
    for name, now in new.items():
        if name not in old and now.default is None:
            yield f"{name} is new and required"


def python_breaks(released: list[str], current: list[str]) -> Iterator[str]:
    signatures = dict(line.split("(", 1) for line in current if "(" in line)
    for line in released:
        path, _, signature = line.partition("(")
        if signature and path in signatures:
            old, new = read_arguments(signature), read_arguments(signatures[path])
            yield from (f"{path}: {reason}" for reason in argument_breaks(old, new))
        elif line not in current:
            yield f"{line}: is gone or changed"


@dataclass
class Flag:
    """A flag or a positional argument. The name of its value is only help, and is left out."""

    command: str
    name: str
    spellings: set[str]
    takes_value: bool
    is_required: bool
    repeats: bool
    separator: str
    values: set[str]
    default: str


def read_flag(match: re.Match[str]) -> Flag:
    details, _, default = match["details"].partition(" default=")
    words = details.split()
    settings = dict(word.split("=", 1) for word in words if "=" in word)
    aliases = {f"--{alias}" for alias in settings.get("alias", "").split("|") if alias}
    return Flag(
        command=match["command"],
        name=match["name"],
        spellings={match["name"], *aliases, *(word for word in words if word.startswith("-"))},
        takes_value=any(word.startswith(("<", "[")) for word in words),
        is_required="required" in words,
        repeats="repeats" in words,
        separator=settings.get("split", ""),
        values=set(settings.get("values", "").split("|")) - {""},
        default=default,
    )


def keeps_default(old: str, new: str) -> bool:
    """A default of several words is prose, which may be reworded if its numbers stay."""
    if " " not in old:
        return old in ("", new)
    old_numbers, new_numbers = (set(re.findall(r"\d+", text)) for text in (old, new))
    return bool(new) and old_numbers <= new_numbers


def flag_breaks(old: Flag, new: Flag) -> Iterator[str]:
    if lost := (old.spellings - new.spellings) | (old.values - new.values):
        yield f"no longer takes {', '.join(sorted(lost))}"
    if (old.takes_value, old.separator) != (new.takes_value, new.separator):
        yield "reads its value in another way"
    if old.repeats and not new.repeats:
        yield "no longer repeats"
    if new.is_required and not old.is_required:
        yield "has become required"
    if not keeps_default(old.default, new.default):
        yield f"no longer defaults to {old.default}"


def command_breaks(released: list[str], current: list[str]) -> Iterator[str]:
    commands = [line for line in released if not FLAG.fullmatch(line)]
    yield from (f"{line}: is gone" for line in commands if line not in current)
    old_flags, new_flags = (
        [read_flag(match) for match in map(FLAG.fullmatch, lines) if match]
        for lines in (released, current)
    )
    by_spelling = {(flag.command, name): flag for flag in new_flags for name in flag.spellings}
    kept = []
    for old in old_flags:
        new = by_spelling.get((old.command, old.name))
        kept.append(new)
        for reason in flag_breaks(old, new) if new else ["is gone"]:
            yield f"{old.command} {old.name}: {reason}"
    for new in new_flags:
        if new.is_required and new.command in commands and new not in kept:
            yield f"{new.command} {new.name}: is new and required"


def main(part: str, listing: str) -> None:
    find = {"rust": rust_breaks, "python": python_breaks, "flags": command_breaks}[part]
    current = Path(listing).read_text().splitlines()
    breaks = [
        f"This breaks release {release.name}: {reason}"
        for release in sorted(RELEASES.iterdir())
        for reason in find((release / f"{part}.txt").read_text().splitlines(), current)
    ]
    if breaks:
        sys.exit("\n".join(breaks))


if __name__ == "__main__":
    main(*sys.argv[1:])
