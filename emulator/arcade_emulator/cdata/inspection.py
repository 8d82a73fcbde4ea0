"""A message's file as a person wants to see it: its text, and the XML that a map is given."""

from pathlib import Path

from arcade_emulator.cdata import content
from arcade_emulator.cdata.messages import FlowError, read_file
from arcade_emulator.protocol.cdata import Format, MessageContent

_MOST_SHOWN = 64 * 1024


def read_content(file: Path, format: Format) -> MessageContent:
    """It blocks."""
    body, xml, problem = None, None, None
    try:
        stored = read_file(file)
        body = stored.decode(errors="replace")
        if stored.strip():
            xml = content.show(content.to_xml(stored, format))
    except FlowError as error:
        problem = str(error)
    is_cut = max(len(body or ""), len(xml or "")) > _MOST_SHOWN
    return MessageContent(body and body[:_MOST_SHOWN], xml and xml[:_MOST_SHOWN], is_cut, problem)
