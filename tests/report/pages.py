"""Reading a page of a report without a browser."""

from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.ids, self.pieces = [], [], {""}, []
        self.html = path.read_text(encoding="utf-8")
        self.feed(self.html)
        self.text = "".join(self.pieces)
        self.words = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        for key, value in attributes:
            if key in ("href", "src") and value != "data:,":
                self.links.append(value)
            elif key == "id":
                self.ids.add(value)

    def handle_data(self, data):
        self.pieces.append(data)

    def between(self, start, end):
        return self.html.partition(start)[2].partition(end)[0]
