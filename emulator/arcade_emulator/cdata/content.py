"""A message's bytes as the XML that a map sees."""

import json
import re
from typing import Any, NoReturn

from lxml import etree

from arcade_emulator.cdata.messages import FlowError
from arcade_emulator.protocol.cdata import Format

Element = etree._Element

XSI = "http://www.w3.org/2001/XMLSchema-instance"
NIL = f"{{{XSI}}}nil"
# The XML parser's own limit, applied to JSON too.
MAX_DEPTH = 256
_TOO_DEEP = f"The JSON is nested more than {MAX_DEPTH} levels deep"

# What XML cannot hold is written `_xHHHH_`, as is an underscore that would look like that.
_LOOKALIKE = "_(?=x[0-9A-F]{4})"
_NAME_START = (
    r"A-Za-z_\xc0-\xd6\xd8-\xf6\xf8-\u02ff\u0370-\u037d\u037f-\u1fff\u3041-\ud7ff\uf900-\ufdcf"
)
_NOT_IN_NAME = re.compile(
    rf"{_LOOKALIKE}|^_(?=x_\Z)|^[^{_NAME_START}]|[^{_NAME_START}0-9.\u0300-\u036f-]"
)
_NOT_IN_TEXT = re.compile(rf"{_LOOKALIKE}|[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_ESCAPE = re.compile("_x([0-9A-F]{4}|000[0-9A-F]{5}|0010[0-9A-F]{4})_")
_EMPTY_KEY = "_x_"


def to_xml(body: bytes, format: Format) -> Element:
    return _convert_json(body) if format == "json" else _parse_xml(body)


def original_text(text: str, format: Format) -> str:
    """Text from `to_xml`'s tree, as the sender wrote it."""
    return _ESCAPE.sub(lambda match: chr(int(match[1], 16)), text) if format == "json" else text


def show(root: Element) -> str:
    return etree.tostring(root, encoding="unicode", pretty_print=True)


class _NothingOutside(etree.Resolver):
    """Some releases of lxml fetch a parameter entity in spite of the parser's options."""

    def resolve(self, *request: Any) -> NoReturn:
        raise FlowError("The XML names an external entity, and those are never read")


def _parse_xml(body: bytes) -> Element:
    # Without `huge_tree`, the parser stops at entities that expand out of proportion.
    parser = etree.XMLParser(resolve_entities="internal", remove_comments=True, remove_pis=True)
    parser.resolvers.add(_NothingOutside())
    try:
        return etree.fromstring(body, parser)
    except etree.XMLSyntaxError as error:
        raise FlowError(f"The XML cannot be read: {error.msg}") from None


def _convert_json(body: bytes) -> Element:
    try:
        # Numbers stay as they were spelled, so that none is rounded.
        value = json.loads(body, parse_int=str, parse_float=str, parse_constant=_refuse_constant)
    except ValueError as error:
        raise FlowError(f"The JSON cannot be read: {error}") from None
    except RecursionError:
        raise FlowError(_TOO_DEEP) from None
    root = etree.Element("Items", nsmap={"xsi": XSI})
    _fill(root, {"Item": value} if isinstance(value, list) else value, 1)
    etree.cleanup_namespaces(root)
    return root


def _fill(element: Element, value: object, depth: int) -> None:
    if depth > MAX_DEPTH:
        raise FlowError(_TOO_DEEP)
    if isinstance(value, dict):
        for key, child in value.items():
            name = _NOT_IN_NAME.sub(_escape, key) or _EMPTY_KEY
            for item in child if isinstance(child, list) else [child]:
                _fill(etree.SubElement(element, name), item, depth + 1)
    elif isinstance(value, list):
        for item in value:
            _fill(etree.SubElement(element, element.tag), item, depth + 1)
    elif isinstance(value, str):
        element.text = _NOT_IN_TEXT.sub(_escape, value)
    elif value is None:
        element.set(NIL, "true")
    else:
        element.text = json.dumps(value)


def _escape(match: re.Match[str]) -> str:
    code = ord(match[0])
    return f"_x{code:04X}_" if code <= 0xFFFF else f"_x{code:08X}_"


def _refuse_constant(name: str) -> NoReturn:
    raise ValueError(f"{name} is not a JSON number")
