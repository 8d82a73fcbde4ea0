"""JUnit XML, as CI services read it."""

from pathlib import Path
from typing import NamedTuple
from xml.etree.ElementTree import Element, ElementTree, SubElement

from arcade_harness.output.text import printable


class Case(NamedTuple):
    name: str
    failed: bool
    skipped: bool
    detail: str
    seconds: float


def write_junit(path: Path, suite_name: str, cases: list[Case]) -> None:
    root = Element("testsuites")
    suite = SubElement(
        root,
        "testsuite",
        name=suite_name,
        tests=str(len(cases)),
        failures=str(sum(case.failed for case in cases)),
        errors="0",
        time=f"{sum(case.seconds for case in cases):.3f}",
        skipped=str(sum(case.skipped and not case.failed for case in cases)),
    )
    for case in cases:
        # XML 1.0 cannot carry most control characters, not even escaped.
        detail = printable(case.detail, keep="\n")
        element = SubElement(suite, "testcase", classname=suite_name, name=printable(case.name))
        element.set("time", f"{case.seconds:.3f}")
        if case.failed or case.skipped:
            tag = "failure" if case.failed else "skipped"
            SubElement(element, tag, message=detail.partition("\n")[0]).text = detail
        else:
            SubElement(element, "system-out").text = detail
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
