"""Uses the app as a browser would, by links, events and files, through `apply` and the views."""

import html
import re
from urllib.parse import urlencode

import orjson

from playground_core.lab.figures.text import Html
from playground_core.lab.state import events
from playground_core.lab.state.apply import apply
from playground_core.lab.state.handlers import files
from playground_core.lab.state.handlers.navigation import address
from playground_core.lab.state.messages import from_message
from playground_core.lab.state.state import State
from playground_core.lab.state.tables import Tables
from playground_core.lab.views.blocks import Box, Chart, FileBox, Form, Player, TreeDrawing
from playground_core.lab.views.context import Context, unseen
from playground_core.lab.views.screens import DOWNLOADS, screen


def as_sent(data):
    return orjson.loads(orjson.dumps(data, option=orjson.OPT_SERIALIZE_NUMPY))


def unboxed(blocks):
    for block in blocks:
        yield from unboxed(block.blocks) if isinstance(block, Box) else [block]


def without_scripts(page):
    return page.partition("<body>")[2].partition("<script>")[0]


def words_of(page):
    """The text that a downloaded page shows, apart from its charts and formulas."""
    markup = re.sub(r"<math.*?</math>|<noscript>.*?</noscript>", " ", without_scripts(page))
    return re.sub(r"\s+", " ", html.unescape(re.sub(r"<[^>]+>", " ", markup)))


def charts_of(page):
    found = re.findall(r'data-figure="([^"]*)"', without_scripts(page))
    return [orjson.loads(html.unescape(figure)) for figure in found]


class App:
    def __init__(self, link="/classify"):
        self.state, self.tables = State(), Tables()
        self.do(events.Open(link))

    def do(self, *happenings):
        for event in happenings:
            self.state = apply(self.state, event, self.tables)
        self.tables.keep_only(self.state.files)
        regions = screen(self.context).regions.values()
        self.blocks = [block for region in regions for block in unboxed(region())]
        assert not re.search(r"\b(nan|NaN)\b", self.text), self.text
        return self

    def send(self, *messages):
        stamps = {"page": self.state.page}
        numbered = enumerate(messages, self.state.last_event + 1)
        sent = [as_sent(stamps | message | {"number": number}) for number, message in numbered]
        return self.do(*map(from_message, sent))

    def open(self, link):
        """A bare path is a click on the top bar."""
        return self.do(events.Open(link) if "?" in link else events.GoTo(link[1:]))

    def set(self, key, value):
        boxes = [field for field in self.fields if field["kind"] not in ("button", "column-table")]
        event = next((field.get("event") for field in boxes if field.get("key") == key), None)
        return self.send(event | {"value": value} if event else {"set": {key: value}})

    def button(self, label):
        return next(
            field for field in self.fields if (field["kind"], field["label"]) == ("button", label)
        )

    def press(self, label, times=1):
        assert not self.button(label).get("disabled")
        return self.send(*[self.button(label)["event"]] * times)

    def download(self, label):
        """The file of that button, or of that option in Share's menu."""
        if label in self.files:
            self.set("own.download", self.files[label])
            label = "Download"
        return "".join(DOWNLOADS[self.button(label)["event"]["name"]](self.context))

    @property
    def files(self):
        """The name of each file in Share's menu, by its label."""
        menus = (field for field in self.fields if field.get("key") == "own.download")
        return {label: name for menu in menus for name, label in menu["options"]}

    def point(self, action, x, y, pixel=0.01):
        return self.send({"action": action, "at": [x, y], "pixel": [pixel, pixel]})

    def type(self, row, column, text):
        return self.send({"action": "type-cell", "row": row, "column": column, "value": text})

    def paste(self, row, column, text):
        return self.send({"action": "paste-cells", "row": row, "column": column, "value": text})

    def upload(self, name, content, second=False):
        assert FileBox(second) in self.blocks
        raw = content.encode() if isinstance(content, str) else content
        return self.do(files.receive(self.tables, name, raw, second))

    def plot(self, name, content):
        """Upload a table and, if Set up opens, plot its best two features with the same model."""
        page = self.state.page
        if page == self.state.task:
            self.do(events.Change({"model": self.state.recipe["model"]}))
        if self.upload(name, content).state.recipe.get("view.data") == "set-up":
            self.press("Plot the best two").do(events.Change({"view.data": None}))
            self.open(f"/{page}")
        return self

    @property
    def context(self):
        return Context(self.state, self.tables, unseen)

    @property
    def dataset(self):
        return self.tables.dataset(self.state.recipe)

    @property
    def fit(self):
        return self.context.fitted(self.dataset).fit

    @property
    def query(self):
        return address(self.state)[0]

    @property
    def link(self):
        return f"/{self.state.page}?{urlencode(self.query, safe=',')}"

    def of_kind(self, kind):
        return [block for block in self.blocks if isinstance(block, kind)]

    @property
    def trees(self):
        """For each tree, the boxes of its largest layout."""
        return [
            [box for box in as_sent(one.frame["boxes"]) if box["place"] in one.layouts[0]["boxes"]]
            for one in self.of_kind(TreeDrawing)
        ]

    @property
    def fields(self):
        found, waiting = [], [field for form in self.of_kind(Form) for field in form.fields]
        while waiting:
            found.append(waiting.pop(0))
            waiting += found[-1].get("children", [])
        return found

    def field(self, key):
        return next(field for field in self.fields if field.get("key") == key)

    @property
    def charts(self):
        return {chart.name: as_sent(chart.figure) for chart in self.of_kind(Chart)}

    @property
    def frames(self):
        (player,) = self.of_kind(Player)
        return as_sent(player.frames)

    def traces(self, chart="main"):
        return {trace["name"]: trace for trace in self.charts[chart]["data"] if trace.get("name")}

    @property
    def markup(self):
        return "\n".join(self.of_kind(Html))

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

    def drag(self, *places, index=0, pixel=(0.01, 0.01), **stamps):
        """Leave the plot's handles at those places."""
        event = self.charts["main"]["layout"]["meta"]["handles"]["event"]
        return self.send(event | {"places": places, "index": index, "pixel": pixel} | stamps)

    def panels(self):
        """Open each panel in turn."""
        (tabs,) = (field for field in self.fields if field["kind"] == "tabs")
        for tab, _ in tabs["options"]:
            self.set("panel", tab)
            choosers = (field for field in self.fields if field.get("key") == "panel")
            views = [field for field in choosers if field["kind"] != "tabs"]
            yield tab
            for view, _ in views[0]["options"][1:] if views else ():
                self.set("panel", view)
                yield view


def with_table(page, table, **settings):
    """On that page, after pasting a table into a blank one."""
    app = App(f"/data?task={page}&data=draw&view.data=type").paste(0, 0, table).open(f"/{page}")
    return app.send({"set": settings}) if settings else app
