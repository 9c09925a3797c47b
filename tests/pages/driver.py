"""Uses the app under AppTest the way a browser would: by links, events and files."""

import html
import json
import re
from pathlib import Path
from urllib.parse import parse_qsl, urlencode

from streamlit.testing.v1 import AppTest

ROOT = Path(__file__).parents[2]


class App:
    def __init__(self, link="/classify"):
        self.test = AppTest.from_file(str(ROOT / "app.py"), default_timeout=120)
        self.number = 0
        # Declares the pages, as the guard does for a link that reaches a new server.
        self.test.session_state["navigation-ready"] = True
        self.open(link)

    def open(self, link):
        path, _, query = link.partition("?")
        self.test.switch_page(f"pages{path}.py")
        self.test.query_params = dict(parse_qsl(query, keep_blank_values=True))
        return self.run()

    def run(self):
        self.test.run()
        assert not self.test.exception, self.test.exception[0]
        assert not re.search(r"\b(nan|NaN)\b", self.text), self.text
        return self

    def send(self, *events):
        numbered = [event | {"number": self.number + at} for at, event in enumerate(events, 1)]
        self.number += len(events)
        self.test.session_state["outbox"] = {"events": numbered}
        return self.run()

    def set(self, key, value):
        return self.send({"set": {key: value}})

    def press(self, label):
        (button,) = [field for field in self.fields if field["label"] == label and "event" in field]
        assert not button.get("disabled")
        return self.send(button["event"])

    def point(self, action, x, y, pixel=0.01):
        return self.send({"action": action, "at": [x, y], "pixel": [pixel, pixel], "first": True})

    def upload(self, name, content, box=0):
        raw = content.encode() if isinstance(content, str) else content
        self.test.file_uploader[box].set_value((name, raw, "text/csv"))
        return self.run()

    @property
    def visit(self):
        return self.test.session_state["visit"]

    @property
    def query(self):
        return dict(self.test.query_params)

    @property
    def link(self):
        return f"/{self.visit.page}?{urlencode(self.query)}"

    def _components(self, name):
        protos = [element.proto for element in self.test.get("bidi_component")]
        named = [proto for proto in protos if proto.component_name == f"playground_{name}"]
        return [json.loads(json.loads(proto.json)) for proto in named]

    @property
    def fields(self):
        found, waiting = [], [field for form in self._components("form") for field in form]
        while waiting:
            found.append(waiting.pop(0))
            waiting += found[-1].get("children", [])
        return found

    def field(self, key):
        return next(field for field in self.fields if field.get("key") == key)

    @property
    def charts(self):
        return {chart["name"]: chart["figure"] for chart in self._components("chart")}

    @property
    def frames(self):
        (frames,) = self._components("player")
        return frames

    def traces(self, chart="main"):
        return {trace["name"]: trace for trace in self.charts[chart]["data"] if trace.get("name")}

    @property
    def markup(self):
        return "\n".join(element.proto.body for element in self.test.get("html"))

    @property
    def text(self):
        notes = [field["label"] for field in self.fields if field["kind"] == "note"]
        words = html.unescape(re.sub(r"<[^>]+>", " ", self.markup))
        return re.sub(r" +", " ", " ".join([words, *notes]))

    @property
    def alerts(self):
        return " ".join(map(html.unescape, re.findall(r'role="alert">([^<]*)', self.markup)))

    @property
    def scores(self):
        pairs = re.findall(r"<dt[^>]*>([^<]*)</dt><dd>([^<]*)</dd>", self.markup)
        return {html.unescape(label): html.unescape(value) for label, value in pairs}

    def panels(self):
        """Open each panel in turn."""
        for tab, _ in self.field("panel")["options"]:
            self.set("panel", tab)
            views = [field for field in self.fields if field.get("key") == "panel"][1:]
            yield tab
            for view, _ in views[0]["options"][1:] if views else ():
                self.set("panel", view)
                yield view
