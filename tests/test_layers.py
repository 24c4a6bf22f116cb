"""Modules import one way."""

import graphlib
import re
from pathlib import Path

import pytest

CRATES = Path(__file__).parents[1] / "crates"


def paths_in(tree):
    """Each path of a `use` such as `a::{b, c::d}`, as a tuple of names."""
    stack, path = [()], ()
    for token in re.findall(r"\w+|[{},]", tree + ","):
        if token == "{":
            stack.append(path)
        elif token in ",}":
            if path != stack[-1]:
                yield path
            if token == "}":
                stack.pop()
            path = stack[-1]
        else:
            path += (token,)


def imports(source):
    """For each module, as a tuple of names, those of the same crate that it names."""
    files = {
        tuple(
            name
            for name in path.relative_to(source).with_suffix("").parts
            if name not in ("mod", "lib")
        ): path
        for path in source.rglob("*.rs")
    }
    texts = {module: file.read_text() for module, file in files.items()}
    # An exported macro is named at the crate's root, wherever it is defined.
    homes = {
        (name,): module
        for module, text in texts.items()
        for name in re.findall(r"macro_export\]\s+macro_rules! (\w+)", text)
    }
    # So is what the root exports from its modules.
    for tree in re.findall(r"^pub use ([^;]+);", texts[()], re.MULTILINE):
        homes |= {path[-1:]: path for path in paths_in(tree)}
    graph = {}
    for module, text in texts.items():
        code = re.sub(r"//.*", "", text.split("#[cfg(test)]\nmod tests")[0])
        graph[module] = set()
        for tree in re.findall(r"(?<![\w:$])\w+::(?:\w+::)*(?:\{[\w\s:,{}]*\}(?=;)|\w+)", code):
            for first, *rest in paths_in(tree):
                starts = {"crate": (), "super": module[:-1], "self": module}
                path = (*starts.get(first, (*module, first)), *rest)
                path = homes.get(path[:1], path)
                while path not in files:
                    path = path[:-1]
                graph[module] |= {path} - {module}
    return graph


@pytest.mark.parametrize(
    "crate", [*sorted(CRATES.iterdir()), CRATES.parent / "web"], ids=lambda p: p.name
)
def test_no_modules_import_each_other(crate):
    graph = imports(crate / "src")
    assert any(graph.values())
    graphlib.TopologicalSorter(graph).prepare()


def test_a_cycle_is_found(tmp_path):
    (tmp_path / "a").mkdir()
    (tmp_path / "lib.rs").write_text("mod a; mod b;")
    (tmp_path / "a/mod.rs").write_text("mod c; pub use c::C;")
    (tmp_path / "a/c.rs").write_text("use crate::{b::B, Other};")
    (tmp_path / "b.rs").write_text("fn f() -> super::a::C {}")
    with pytest.raises(graphlib.CycleError):
        graphlib.TopologicalSorter(imports(tmp_path)).prepare()
