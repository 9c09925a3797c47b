"""A person at a browser."""

import re
from urllib.parse import parse_qsl, urlsplit

from playwright.sync_api import expect

from benchmarks.support.serving import SETTLED

MAIN = '.pg-chart[data-name="main"]'
expect.set_options(timeout=30_000)

# What Streamlit, Plotly and Chromium say on any page of this kind, whatever the app does:
# Streamlit looks for its server under a linked page's own path first, and WebGL without a
# graphics card gives performance hints.
_NOT_OURS = re.compile(
    r"/\w+/_stcore/(health|host-config)$|GPU stall due to ReadPixels|willReadFrequently"
)


class Network:
    """Stands between the page and the server, and can be cut."""

    def attach(self, page):
        self.is_down, self.sockets, self.tries = False, [], 0
        page.route_web_socket(re.compile("_stcore/stream"), self._connect)
        page.route(re.compile("_stcore/(health|host-config)"), self._ask)

    def _connect(self, socket):
        if self.is_down:
            socket.close()
        else:
            self.sockets += [socket.connect_to_server(), socket]

    def _ask(self, route):
        self.tries += self.is_down
        route.abort() if self.is_down else route.continue_()

    def cut(self):
        self.is_down = True
        while self.sockets:
            self.sockets.pop().close()


class User:
    def __init__(self, browser, server, blocked=None, network=None, **options):
        self.server, self.network, self.complaints, self.hosts = server, network, [], set()
        options = {"viewport": {"width": 1366, "height": 768}} | options
        context = browser.new_context(permissions=["clipboard-read", "clipboard-write"], **options)
        self.page = context.new_page()
        self.page.set_default_timeout(60_000)
        self.page.on("pageerror", lambda error: self.complaints.append(str(error)))
        self.page.on("console", self._hear)
        self.page.on("request", lambda request: self._see(request.url))
        if network:
            network.attach(self.page)
        if blocked:
            self.page.route(re.compile(blocked), lambda route: route.fulfill(body=""))

    def _hear(self, message):
        said = f"{message.text} {message.location.get('url')}"
        if message.type in ("error", "warning") and not _NOT_OURS.search(said):
            self.complaints.append(said)

    def _see(self, url):
        if url.startswith("http"):
            self.hosts.add(urlsplit(url).hostname)

    def open(self, link):
        self.page.goto(link if link.startswith("http") else self.server.url + link)
        return self.settle()

    def follow(self, link):
        """Within a page, as Back and Forward do, which costs far less than loading it again."""
        if urlsplit(link).path != urlsplit(self.page.url).path:
            return self.open(link)
        self.page.evaluate(
            """link => {
                History.prototype.pushState.call(history, null, "", link);
                dispatchEvent(new PopStateEvent("popstate"));
            }""",
            link,
        )
        return self.settle()

    def settle(self):
        self.page.wait_for_function(SETTLED)
        return self

    def reload(self):
        self.page.reload()
        return self.settle()

    @property
    def visit(self):
        return self.page.evaluate("JSON.parse(sessionStorage.playground).visit")

    def resumed(self, ended):
        """Wait until the server has taken up, as a new visit, the one that ended."""
        self.page.wait_for_function("(id) => !sessionStorage.playground.includes(id)", arg=ended)
        return self.settle()

    def back(self):
        self.page.evaluate(
            """() => new Promise((done) => {
                navigation.addEventListener("currententrychange", () => setTimeout(done, 50));
                history.back();
            })"""
        )
        return self.settle()

    @property
    def entries(self):
        return self.page.evaluate("history.length")

    def go_to(self, page):
        self.page.get_by_role("link", name=page, exact=True).click()
        return self.arrive(page)

    def arrive(self, page):
        self.page.wait_for_selector(f'body[data-page="{page.lower()}"]', state="attached")
        return self.settle()

    def choose(self, label, option):
        self.page.get_by_role("combobox", name=label, exact=True).select_option(label=option)
        return self.settle()

    def pick(self, label):
        self.page.get_by_role("radio", name=label, exact=True).first.check()
        return self.settle()

    def press(self, label):
        self.page.get_by_role("button", name=label, exact=True).click()
        return self.settle()

    def unfold(self, label):
        self.page.locator("summary", has_text=label).first.click()
        return self

    def type(self, label, value):
        box = self.page.get_by_role(
            "textbox", name=re.compile(f"^{re.escape(label)}(, exact value)?$")
        )
        box.fill(value)
        box.press("Enter")
        return self.settle()

    def upload(self, name, content):
        file = {"name": name, "mimeType": "text/csv", "buffer": content.encode()}
        self.page.locator(".st-key-file-box input").set_input_files(file)
        return self

    def plot_best_two(self, name, content):
        """Upload a table that opens Set up, and go on to the plot of its best two features."""
        self.upload(name, content).sees(name, ".pg-set-up").settle()
        return self.press("Plot the best two").arrive("Classify")

    def download(self, label):
        with self.page.expect_download() as started:
            self.page.get_by_role("button", name=label, exact=True).click()
        return started.value.path().read_bytes()

    def use_menu(self, item):
        self.page.get_by_role("button", name="Enlarge, save or print").click()
        self.page.get_by_role("menuitem", name=item).first.click()
        return self

    def save(self, item):
        """The file that an item of the panel's menu gives."""
        with self.page.expect_download() as started:
            self.use_menu(item)
        return started.value.path().read_bytes()

    def share(self, option):
        """Download that file of Share's menu."""
        return self.choose("File", option).download("Download")

    def pixel(self, x, y):
        """Where on the screen a place on the plot is."""
        box = self.page.locator(f"{MAIN} .nsewdrag").bounding_box()
        left, right, bottom, top = self.window
        return (
            box["x"] + box["width"] * (x - left) / (right - left),
            box["y"] + box["height"] * (top - y) / (top - bottom),
        )

    def click(self, x, y):
        self.page.mouse.click(*self.pixel(x, y))
        return self.settle()

    def drag(self, start, end):
        start, end = self.pixel(*start), self.pixel(*end)
        self.page.mouse.move(*start)
        self.page.mouse.down()
        self.page.mouse.move(*end, steps=12)
        self.page.mouse.up()
        return self.settle()

    def plot(self, expression):
        return self.page.locator(MAIN).evaluate(f"plot => {expression}")

    @property
    def window(self):
        return self.plot("[...plot._fullLayout.xaxis.range, ...plot._fullLayout.yaxis.range]")

    @property
    def picture(self):
        """The regions and the lines, as they are on the page."""
        return self.plot(
            """[plot.querySelector("image")?.href.baseVal,
                ...[...plot.querySelectorAll(".scatterlayer .js-line")]
                    .map((line) => line.getAttribute("d"))]"""
        )

    @property
    def n_points(self):
        return self.plot(
            """plot.data.filter((trace) => trace.meta === "points")
                .flatMap((trace) => trace.x).filter((x) => x !== null).length"""
        )

    @property
    def query(self):
        return dict(parse_qsl(urlsplit(self.page.url).query, keep_blank_values=True))

    def sees(self, words, where="body"):
        expect(self.page.locator(where).first).to_contain_text(words)
        return self
