"""Reading a page of a report without a browser."""

from html.parser import HTMLParser


class Page(HTMLParser):
    def __init__(self, path):
        super().__init__()
        self.tags, self.links, self.ids, self.text = [], [], {""}, ""
        self.html = path.read_text(encoding="utf-8")
        self.feed(self.html)
        self.words = " ".join(self.text.split())

    def handle_starttag(self, tag, attributes):
        self.tags.append(tag)
        self.links += [
            value for key, value in attributes if key in ("href", "src") and value != "data:,"
        ]
        self.ids |= {value for key, value in attributes if key == "id"}

    def handle_data(self, data):
        self.text += data

    def between(self, start, end):
        return self.html.partition(start)[2].partition(end)[0]
