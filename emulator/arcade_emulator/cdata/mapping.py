"""The XML Map: XPath expressions that turn a message into rows."""

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from decimal import Decimal
from typing import Any

from lxml import etree

from arcade_emulator.cdata.content import NIL, XSI, Element, original_text
from arcade_emulator.cdata.messages import FlowError
from arcade_emulator.protocol.cdata import Format

Row = dict[str, str | None]
"""A column for which the message has nothing is left out. None is an explicit null."""

_LITERAL = re.compile(r"'[^']*'|\"[^\"]*\"")
# A name that is followed by `(` or `:` is a function, an axis or a prefix.
_NAME = re.compile(r"([^\W\d][\w.-]*)(\s*[(:])?")
_OPERATORS = {"and", "or", "div", "mod"}
# A plain path from the parent or the root, which gives the same for all of a row's siblings.
_FROM_ABOVE = re.compile(r"(\.\.)?/[\w./@:-]+")


class Expression:
    def __init__(self, text: str, namespaces: dict[str, str]) -> None:
        self.text = text
        self.same_for_siblings = bool(_FROM_ABOVE.fullmatch(text))
        try:
            self._xpath = etree.XPath(
                text, namespaces={"xsi": XSI, **namespaces}, regexp=False, smart_strings=False
            )
        except (etree.XPathError, ValueError) as error:
            raise FlowError(f"the XPath `{text}` is not valid: {error}") from None
        # An unknown function or prefix shows only when the expression runs.
        self.selects_nodes = isinstance(self.evaluate(etree.Element("Items")), list)

    def evaluate(self, context: Element) -> Any:
        try:
            return self._xpath(context)
        except etree.XPathError as error:
            raise FlowError(f"the XPath `{self.text}` cannot be run: {error}") from None

    def lack(self, sample: Element, contexts: list[Element]) -> str | None:
        """What it names that a Sample Request does not have."""
        present = {
            str(name).rpartition("}")[2]
            for element in sample.iter(etree.Element)
            for name in (element.tag, *element.attrib)
        }
        for name, not_a_node in _NAME.findall(_LITERAL.sub(" ", self.text)):
            if not not_a_node and name not in present | _OPERATORS | {"nil"}:
                return f"the Sample Request has no `{name}`"
        if contexts and all(self.evaluate(context) == [] for context in contexts):
            return f"the XPath `{self.text}` finds nothing in the Sample Request"
        return None


@dataclass
class XmlMap:
    format: Format
    repeating: Expression
    columns: dict[str, Expression]

    def rows(self, root: Element) -> list[Row]:
        # Looking above a row passes all its siblings: done for each, that takes quadratic time.
        shared: dict[tuple[str, Element | None], Any] = {}

        def find(expression: Expression, element: Element) -> Any:
            if not expression.same_for_siblings:
                return expression.evaluate(element)
            key = (expression.text, element.getparent())
            if key not in shared:
                shared[key] = expression.evaluate(element)
            return shared[key]

        elements = enumerate(self._elements(root), 1)
        return [self._row(element, number, find) for number, element in elements]

    def lacks(self, sample: Element) -> Iterator[tuple[tuple[str, ...], str]]:
        """What a Sample Request does not have, and the place in the map that names it."""
        if lack := self.repeating.lack(sample, [sample]):
            yield ("rows",), lack
        elements = self._elements(sample)
        for name, expression in self.columns.items():
            if lack := expression.lack(sample, elements):
                yield ("columns", name), lack

    def _elements(self, root: Element) -> list[Element]:
        found: list[Element] = self.repeating.evaluate(root)
        if not all(map(etree.iselement, found)):
            raise FlowError(f"`rows` must select elements, and `{self.repeating.text}` does not")
        return found

    def _row(
        self, element: Element, number: int, find: Callable[[Expression, Element], Any]
    ) -> Row:
        row: Row = {}
        for name, expression in self.columns.items():
            try:
                if (found := find(expression, element)) != []:
                    text = _text(found, expression.text)
                    row[name] = text and original_text(text, self.format)
            except FlowError as error:
                raise FlowError(f"Row {number}, column `{name}`: {error}") from None
        return row


def _text(found: Any, xpath: str) -> str | None:
    """XPath would take the first of many nodes, or run an object's fields together. We refuse."""
    if isinstance(found, list):
        if len(found) > 1:
            raise FlowError(f"`{xpath}` finds {len(found)} values; pick one, as in `({xpath})[1]`")
        [found] = found
    if etree.iselement(found):
        if len(found):
            raise FlowError(f"`{xpath}` finds an element with others inside it; name one of them")
        return None if found.get(NIL) in ("true", "1") else found.text or ""
    if isinstance(found, bool):
        return "true" if found else "false"
    if isinstance(found, float):
        if not math.isfinite(found):
            raise FlowError(f"`{xpath}` does not give a number")
        return f"{Decimal(repr(found)):f}".removesuffix(".0")
    return str(found)
