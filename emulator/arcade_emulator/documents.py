"""Reads a YAML or JSON file into checked types, and points at the line of whatever is wrong."""

import json
import re
from pathlib import Path
from typing import Any, TypeVar

import msgspec
from msgspec import inspect as types
from ruamel.yaml import YAML
from ruamel.yaml.error import MarkedYAMLError
from ruamel.yaml.nodes import MappingNode, Node, ScalarNode
from ruamel.yaml.reader import ReaderError

from arcade_emulator.protocol import wire
from arcade_emulator.protocol.errors import BadInput, FileError, suggest

MAX_NODES = 200_000
MAX_TEXT = 8 * wire.MAX_BODY
# Room for the file's own structure around the deepest payload.
_MAX_LEVELS = wire.MAX_DEPTH + 8
_NUMBER = re.compile(r"-?(0|[1-9][0-9]*)(\.[0-9]+)?([eE][-+]?[0-9]+)?")
_NOT_FINITE = re.compile(r"[-+]?\.(inf|Inf|INF|nan|NaN|NAN)")
_NOT_FINITE_JSON = ("NaN", "Infinity", "-Infinity")
_PLAIN_IN_JSON_ONLY = re.compile(r"[\x7f-\x9f\u2028\u2029\ufffe\uffff]")
_UNKNOWN_VERSION = re.compile(r"^%YAML +(?!1\.[12]\b)[0-9]", re.MULTILINE)
_WORDS = {
    **dict.fromkeys(["", "~", "null", "Null", "NULL"]),
    **dict.fromkeys(["true", "True", "TRUE"], True),
    **dict.fromkeys(["false", "False", "FALSE"], False),
}

T = TypeVar("T")
Place = tuple[str | int, ...]


class Document:
    """An unquoted value is null, a boolean or a number only if JSON would spell it so.
    `2026-01-05`, `no`, `1:30` and `007` stay the text that was typed."""

    def __init__(self, path: Path) -> None:
        self.path = path
        self._lines: dict[Place, int] = {}
        self._nodes = self._characters = 0
        self._is_json = path.suffix.lower() == ".json"
        root = self._compose(self._read_text())
        value = None if root is None else self._value(root, ())
        self.value: Any = {} if value is None else value

    def read(self, kind: type[T], place: Place = ()) -> T:
        """The value at a place, checked against a type."""
        value = self.value
        for step in place:
            value = value[step]
        return self.convert(value, kind, place)

    def convert(self, value: object, kind: type[T], place: Place) -> T:
        """`read`, for a value that stands at a place but was rewritten by the caller."""
        try:
            return wire.decode(wire.encode(value), kind)
        except BadInput as error:
            cause, _, path = str(error).partition(" - at `$")
        steps = [int(index) if index else name for name, index in _STEP.findall(path)]
        if unknown := re.match(r"Object contains unknown field `(.*)`", cause, re.DOTALL):
            cause = f"unknown key `{unknown[1]}`{suggest(unknown[1], _keys_at(kind, steps))}"
            steps.append(unknown[1])
        elif named := [step for step in (*place, *steps) if isinstance(step, str)]:
            cause = f"`{named[-1]}`: {cause}"
        raise self.error((*place, *steps), cause)

    def line(self, place: Place) -> int:
        while place and place not in self._lines:
            place = place[:-1]
        return self._lines.get(place, 1)

    def error(self, place: Place, cause: object) -> FileError:
        """A cause that starts with one of the keys at that place points at that key."""
        if key := re.match(r"`(\w+)", str(cause)):
            place = (*place, key[1])
        return FileError(self.path, self.line(place), cause)

    def _read_text(self) -> str:
        try:
            with self.path.open("rb") as file:
                content = file.read(wire.MAX_BODY + 1)
            if len(content) > wire.MAX_BODY:
                raise FileError(self.path, 1, "the file is larger than the limit of 1 MiB")
            return content.decode(json.detect_encoding(content))
        except OSError as error:
            raise FileError(self.path, None, error.strerror) from None
        except UnicodeDecodeError as error:
            line = error.object.count(b"\n", 0, error.start) + 1
            raise FileError(self.path, line, "the file is not UTF-8 or UTF-16 text") from None

    def _compose(self, text: str) -> Node | None:
        yaml = YAML(typ="base", pure=True)
        yaml.composer.warn_double_anchors = False
        try:
            if self._is_json:
                text = _json_as_yaml(text)
            root: Node | None = yaml.compose(text)
        except json.JSONDecodeError as error:
            raise FileError(self.path, error.lineno, f"not valid JSON: {error.msg}") from None
        except MarkedYAMLError as error:
            mark, cause = error.problem_mark or error.context_mark, error.problem or error.context
            if "alias" in f"{error.context} {cause}":
                cause += "; quote a value that starts with *"
            elif "'\\t'" in cause:
                cause = "YAML takes no tab here; use spaces"
            raise FileError(self.path, mark.line + 1, cause) from None
        except ReaderError as error:
            line = text.count("\n", 0, error.position) + 1
            raise FileError(self.path, line, "the text has a control character") from None
        except RecursionError:
            raise FileError(self.path, None, wire.TOO_DEEP) from None
        except (ValueError, OverflowError, AssertionError, KeyError) as error:
            if version := _UNKNOWN_VERSION.search(text):
                line = text.count("\n", 0, version.start()) + 1
                raise FileError(self.path, line, "`%YAML` must name 1.1 or 1.2") from None
            raise FileError(self.path, None, f"the file is not valid YAML: {error}") from None
        return root

    def _value(self, node: Node, place: Place) -> Any:
        self._lines.setdefault(place, node.start_mark.line + 1)
        self._nodes += 1
        if self._nodes > MAX_NODES or self._characters > MAX_TEXT:
            raise self.error(place, "the file's aliases expand past the limit on its size")
        if len(place) > _MAX_LEVELS:
            raise self.error(place, wire.TOO_DEEP)
        if node.ctag.handle and node.ctag.suffix not in ("str", "seq", "map"):
            tag = node.ctag.handle + node.ctag.suffix
            raise self.error(place, f"the tag {tag} is not supported; quote it if it is text")
        if isinstance(node, ScalarNode):
            return self._scalar(node, place)
        if isinstance(node, MappingNode):
            return self._mapping(node, place)
        return [self._value(item, (*place, index)) for index, item in enumerate(node.value)]

    def _mapping(self, node: MappingNode, place: Place) -> dict[str, Any]:
        merged: dict[str, Any] = {}
        own: dict[str, Any] = {}
        for key_node, value_node in node.value:
            line = key_node.start_mark.line + 1
            if not isinstance(key_node, ScalarNode):
                raise FileError(self.path, line, "a key must be text; quote a value like {{this}}")
            key = self._text(key_node, place)
            if key in own:
                raise FileError(self.path, line, f"the key `{key}` is given twice")
            self._lines[(*place, key)] = line
            value = self._value(value_node, (*place, key))
            if key != "<<" or key_node.style:
                own[key] = value
                continue
            for base in reversed(value if isinstance(value, list) else [value]):
                if not isinstance(base, dict):
                    raise FileError(self.path, line, "`<<` merges mappings only")
                merged |= base
        return merged | own

    def _scalar(self, node: ScalarNode, place: Place) -> Any:
        text = self._text(node, place)
        if node.style or (node.ctag.handle and node.ctag.suffix == "str"):
            return text
        if _NOT_FINITE.fullmatch(text) or (self._is_json and text in _NOT_FINITE_JSON):
            raise self.error(place, f"{text} is not a number that JSON can carry")
        return msgspec.Raw(text) if _NUMBER.fullmatch(text) else _WORDS.get(text, text)

    def _text(self, node: ScalarNode, place: Place) -> str:
        self._characters += len(node.value)
        try:
            # JSON writes an emoji as two escapes, which the YAML parser leaves apart.
            text: str = node.value.encode("utf-16", "surrogatepass").decode("utf-16")
        except UnicodeError:
            raise self.error(place, "the text has a lone surrogate") from None
        return text


def _json_as_yaml(text: str) -> str:
    """The same values on the same lines, for the one parser that tells where each value is."""
    # To YAML, a missing comma or a `//` comment would be part of a text.
    json.loads(text, parse_int=str)
    return _PLAIN_IN_JSON_ONLY.sub(lambda found: f"\\u{ord(found[0]):04x}", text.replace("\t", " "))


_STEP = re.compile(r"\.(\w+)|\[([0-9]+)\]")


def _keys_at(kind: Any, steps: list[str | int]) -> list[str]:
    def options(info: types.Type) -> list[types.Type]:
        if isinstance(info, types.Metadata):
            return options(info.type)
        return list(info.types) if isinstance(info, types.UnionType) else [info]

    def fields(infos: list[types.Type]) -> dict[str, types.Type]:
        structs = [info for info in infos if isinstance(info, types.StructType)]
        return {field.encode_name: field.type for struct in structs for field in struct.fields}

    infos = options(types.type_info(kind))
    for step in steps:
        if isinstance(step, int):
            lists = [info for info in infos if isinstance(info, types.ListType)]
            infos = options(lists[0].item_type) if lists else []
        else:
            infos = options(fields(infos).get(step, types.AnyType()))
    return list(fields(infos))
