"""docs/fidelity.md and the tests name the same rules."""

import ast
import re
from pathlib import Path

ROOT = Path(__file__).parents[2]
FAMILIES = "api|webhook|event|delivery|schedule|account|trigger|gmail|ingress|tool"
RULE = rf"(?:{FAMILIES})\.[a-z-]+"


def named_by_tests():
    """A test names its rules in a docstring that holds nothing else."""
    docstrings = [
        ast.get_docstring(node) or ""
        for path in (ROOT / "tests").rglob("test_*.py")
        for node in ast.parse(path.read_bytes()).body
        if isinstance(node, ast.FunctionDef) and node.name.startswith("test_")
    ]
    lists = [text for text in docstrings if re.fullmatch(rf"{RULE}(, {RULE})*", text)]
    return {rule for text in lists for rule in text.split(", ")}


def test_every_rule_is_listed_once_graded_and_named_by_a_test():
    page = (ROOT / "docs/fidelity.md").read_text(encoding="utf-8")
    rows = re.findall(rf"^\| `({RULE})` \| (\w*)", page, re.MULTILINE)
    assert sorted(rule for rule, _ in rows) == sorted(named_by_tests())
    assert {grade for _, grade in rows} == {"documented", "assumed"}
