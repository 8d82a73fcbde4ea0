"""The words of a mail that has only HTML."""

from html.parser import HTMLParser


class VisibleText(HTMLParser):
    def __init__(self, html: str) -> None:
        super().__init__()
        self._pieces: list[str] = []
        # The parser raises on a `<![section]>` that it does not know, but skips a comment.
        self.feed(html.replace("<![", "<!"))
        self.close()

    def handle_starttag(self, tag: str, attrs: object) -> None:
        if tag in ("br", "p", "div", "li", "td", "h1", "h2", "h3"):
            self._pieces.append(" ")

    def handle_data(self, data: str) -> None:
        if not self.cdata_elem:
            self._pieces.append(data)

    def text(self) -> str:
        return " ".join("".join(self._pieces).split())
