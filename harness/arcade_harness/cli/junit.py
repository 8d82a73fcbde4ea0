"""JUnit XML, as CI services read it."""

from pathlib import Path
from xml.etree.ElementTree import Element, ElementTree, SubElement

from arcade_harness.cli.report_files import Case
from arcade_harness.output.text import printable

_SKIPPED = ("not_checked", "skipped")


def write_junit(path: Path, suite_name: str, cases: list[Case]) -> None:
    root = Element("testsuites")
    skipped = [case for case in cases if case.outcome in _SKIPPED and not case.counts_against]
    suite = SubElement(
        root,
        "testsuite",
        name=suite_name,
        tests=str(len(cases)),
        failures=str(sum(case.counts_against for case in cases)),
        errors="0",
        time=f"{sum(case.seconds for case in cases):.3f}",
        skipped=str(len(skipped)),
    )
    for case in cases:
        # XML 1.0 cannot carry most control characters, not even escaped.
        detail = printable(case.detail, keep="\n")
        element = SubElement(suite, "testcase", classname=suite_name, name=printable(case.name))
        element.set("time", f"{case.seconds:.3f}")
        if case.counts_against or case in skipped:
            tag = "failure" if case.counts_against else "skipped"
            SubElement(element, tag, message=printable(case.summary)).text = detail
        else:
            SubElement(element, "system-out").text = detail
    ElementTree(root).write(path, encoding="utf-8", xml_declaration=True)
