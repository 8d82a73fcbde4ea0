"""The steps that follow a Webhook connector: an XML Map, and a database."""

from dataclasses import dataclass
from pathlib import Path

from arcade_emulator.cdata.content import to_xml
from arcade_emulator.cdata.database import Table
from arcade_emulator.cdata.mapping import XmlMap
from arcade_emulator.cdata.messages import read_file
from arcade_emulator.protocol.cdata import MapView


@dataclass
class Flow:
    map: XmlMap
    table: Table

    def run(self, file: Path) -> int:
        """Returns how many rows it upserted. It blocks."""
        body = read_file(file)
        rows = self.map.rows(to_xml(body, self.map.format)) if body.strip() else []
        if rows:
            self.table.upsert(rows)
        return len(rows)

    def show_map(self) -> MapView:
        columns = {name: expression.text for name, expression in self.map.columns.items()}
        return MapView(self.map.repeating.text, columns)
