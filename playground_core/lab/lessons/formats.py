"""A lesson as a TOML file or a link. Both are untrusted, and open whole or not at all."""

import json
import re
import tomllib
from collections.abc import Callable
from dataclasses import asdict, replace
from functools import partial
from typing import Any

from playground_core.explanation.phrases import shorten
from playground_core.lab.catalogue.packing import pack, unpack
from playground_core.lab.experiment.recipe import link
from playground_core.lab.experiment.recipe.migration import VERSION, old_labels, upgrade
from playground_core.lab.experiment.recipe.recipe import Recipe
from playground_core.lab.experiment.recipe.settings import PAGES
from playground_core.lab.experiment.tables.upload import digest
from playground_core.lab.lessons.lesson import Lesson, LessonStep
from playground_core.validation.refusal import Refusal

FORMAT = "classical-ml-playground-lesson"
LINK_KEY = "steps"
MAX_BYTES = 200_000
MAX_STEPS = 30
# The most characters in a lesson's words, and in a step's.
HEADINGS = {"title": 80, "summary": 200}
WORDS = {"text": 1000, "attempt": 500, "question": 500, "answer": 1000}

_UNTOUCHED = "Nothing was changed."
_OUR_FILE = re.compile(rb'^(format = "%b"|\[\[steps\]\])\r?$' % FORMAT.encode(), re.MULTILINE)
# The TOML parser's memory grows with the square of the number of parts in a dotted key.
_ENDLESS_KEY = re.compile(r"""(\.[ \t]*+([\w-]++|"(?:[^"\\\n]|\\.)*+"|'[^'\n]*+')[ \t]*+){40}""")

Content = dict[str, Any]


def content_of(lesson: Lesson) -> Content:
    own = {"title": lesson.title, "summary": lesson.summary, "cover": lesson.cover}
    return {"format": FORMAT, "version": VERSION, **own, "steps": list(map(asdict, lesson.steps))}


def from_content(content: Any, id: str = "") -> Lesson:
    """The lesson that `content` describes, built in or not. A Refusal names the first fault."""
    if not isinstance(content, dict) or content.get("format", FORMAT) != FORMAT:
        raise Refusal("It is not in the format of a lesson.")
    version = content.get("version", VERSION)
    if type(version) is int and version > VERSION:
        raise Refusal(
            f"It comes from a newer release (format {version}; this one reads {VERSION}), so the "
            "playground needs an update."
        )
    if type(version) is not int or version < 1:
        raise Refusal(f"Its version must be a whole number from 1 to {VERSION}.")
    headings = _words(content, HEADINGS, ("format", "version", "cover", "steps"), "It")
    listed, cover = content.get("steps"), content.get("cover", 1)
    if not isinstance(listed, list) or not listed:
        raise Refusal("It has no steps.")
    if len(listed) > MAX_STEPS:
        raise Refusal(f"A lesson has at most {MAX_STEPS} steps.")
    if type(cover) is not int or not 1 <= cover <= len(listed):
        raise Refusal("Its cover must be the number of one of its steps.")
    steps = tuple(_step(step, f"Step {n}", version) for n, step in enumerate(listed, 1))
    # A lesson that states no version gets today's defaults, but may name controls of any time.
    steps = tuple(_showing_renamed(step, content.get("version", 1)) for step in steps)
    if version < VERSION:
        # Links to its steps hold a digest of the file as that release wrote it.
        id = id or digest(_as_toml(content).encode())
    made = partial(Lesson, title=headings["title"], summary=headings["summary"], cover=cover)
    written = write_file(made("", steps=steps)).encode()
    if len(written) > MAX_BYTES:
        raise Refusal(f"A lesson is at most {MAX_BYTES // 1000} KB. Use fewer drawn points.")
    return made(id or digest(written), steps=steps)


def _words(
    given: Content, longest: dict[str, int], others: tuple[str, ...], holder: str
) -> dict[str, str]:
    if unknown := [key for key in given if key not in (*longest, *others)]:
        raise Refusal(f"{holder} has an unknown key, “{shorten(unknown[0], 40)}”.")
    words = {key: given.get(key, "") for key in longest}
    for key, value in words.items():
        if not isinstance(value, str) or len(value) > longest[key] or not _is_text(value):
            raise Refusal(
                f"{holder} needs text of at most {longest[key]:,} characters as its {key}."
            )
    return words


def _is_text(words: str) -> bool:
    """Whether it is valid Unicode. JSON allows half a surrogate pair, which no file can hold."""
    return not re.search("[\ud800-\udfff]", words)


def _step(given: Any, name: str, version: int) -> LessonStep:
    if not isinstance(given, dict) or given.get("page") not in PAGES:
        raise Refusal(f"{name} needs a page: one of {', '.join(PAGES)}.")
    words = _words(given, WORDS, ("page", "settings"), name)
    settings = given.get("settings", {})
    if not isinstance(settings, dict):
        raise Refusal(f"{name} has no table of settings.")
    for key, value in settings.items():
        if not isinstance(value, str | int | float):
            raise Refusal(
                f"In {name.lower()}, {shorten(key, 40)} is not a text or a number. A key with a "
                "dot in it needs quotes."
            )
    settings = upgrade(given["page"], settings, version)
    recipe, faults = Recipe.read(given["page"], settings)
    if faults:
        raise Refusal(f"In {name.lower()}, {faults[0]}")
    texts = {key: text for key, text in recipe.texts.items() if key in settings}
    return LessonStep(recipe.page, texts, **words)


def _showing_renamed(step: LessonStep, version: int) -> LessonStep:
    """The step, showing each control that its text names by the label of that version."""
    if "show" not in step.settings:
        return step
    recipe = step.recipe
    renamed = old_labels(recipe, version)
    named = step.named([*renamed, *(control.label for control in recipe.controls.values())])
    asked = [key for label, keys in renamed.items() if label in named for key in keys]
    if not asked:
        return step
    shown = dict.fromkeys(key for key in (*recipe["show"], *asked) if key in recipe.controls)
    return replace(step, settings={**step.settings, "show": ",".join(shown)})


def write_file(lesson: Lesson) -> str:
    return _as_toml(content_of(lesson))


def _as_toml(content: Content) -> str:
    def lines(table: Content, spell: Callable[[str], str] = str) -> str:
        own = (key for key in table if not isinstance(table[key], list | dict))
        return "".join(f"{spell(key)} = {_toml(table[key])}\n" for key in own)

    parts = [lines(content)]
    for step in content["steps"]:
        settings = lines(step.get("settings", {}), _toml)
        parts += [f"[[steps]]\n{lines(step)}", f"[steps.settings]\n{settings}"]
    return "\n".join(parts)


def _toml(value: str | int) -> str:
    """The value as TOML, whose strings are like JSON's except for the delete character."""
    return json.dumps(value, ensure_ascii=False).replace("\x7f", "\\u007f")


def is_lesson(name: str, raw: bytes) -> bool:
    start = raw[:4000].removeprefix(b"\xef\xbb\xbf")
    return name.lower().endswith(".toml") or bool(_OUR_FILE.search(start))


def read_file(raw: bytes) -> Lesson:
    def parse() -> Content:
        if len(raw) > MAX_BYTES:
            raise Refusal(f"A lesson is at most {MAX_BYTES // 1000} KB.")
        source = raw.decode("utf-8-sig")
        if _ENDLESS_KEY.search(source):
            raise Refusal("It has a key with too many dots in it.")
        try:
            return tomllib.loads(source)
        except tomllib.TOMLDecodeError as error:
            raise Refusal(f"It is cut off or damaged: {shorten(str(error), 120)}.") from error

    return _opened(parse)


def packed(lesson: Lesson) -> str:
    return pack(content_of(lesson))


def read_packed(text: str) -> Lesson:
    return _opened(lambda: unpack(text))


def write_link(lesson: Lesson) -> str | None:
    """The lesson's link, or None if it is too long for a link."""
    query = {"v": str(VERSION), LINK_KEY: packed(lesson)}
    return f"/lessons?v={VERSION}&{LINK_KEY}={query[LINK_KEY]}" if link.fits(query) else None


def _opened(parse: Callable[[], Any]) -> Lesson:
    try:
        return from_content(parse())
    except (ValueError, RecursionError) as error:
        cause = error if isinstance(error, Refusal) else "It is cut off or damaged."
        raise Refusal(
            f"This lesson can't be opened. {cause} Fix it, or ask for it again. {_UNTOUCHED}"
        ) from error
