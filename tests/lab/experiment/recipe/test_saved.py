import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from playground_core.lab.catalogue import models_for
from playground_core.lab.experiment.recipe import saved
from playground_core.lab.experiment.recipe.link import write_link
from playground_core.lab.experiment.recipe.saved import is_saved, read_saved, write_saved
from playground_core.validation.refusal import Refusal
from tests.experiments import recipe_for, shop, uploaded

UPLOAD = uploaded(shop(12), missing=["-200"])
RECIPE = recipe_for(models_for("classify")["tree"], upload=UPLOAD)
CONTENT = json.loads(write_saved(RECIPE, include_data=True))
JSON = st.recursive(
    st.none()
    | st.booleans()
    | st.integers()
    | st.floats()
    | st.text(max_size=4)
    | st.just("\ud800"),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=2), inner),
    max_leaves=3,
)


def opened(**changes):
    return read_saved(json.dumps(CONTENT | changes).encode())


def assert_opens_or_is_refused(**changes):
    try:
        recipe = opened(**changes)
    except Refusal as error:
        message = str(error)
    else:
        assert write_link(recipe).startswith("/")
        return
    assert message.encode().endswith(b"Nothing was changed.")


def test_the_table_is_saved_only_on_request():
    assert read_saved(write_saved(RECIPE).encode()).upload is None
    assert (opened().upload.raw, opened().upload.overrides) == (UPLOAD.raw, {"missing": ["-200"]})
    assert opened() == RECIPE


def test_numbers_written_by_hand_are_read():
    assert opened(settings=CONTENT["settings"] | {"model.max_depth": 7})["model.max_depth"] == 7


def test_a_file_that_an_editor_gave_a_byte_order_mark_opens():
    raw = write_saved(RECIPE).encode("utf-8-sig")
    assert is_saved(raw)
    assert not is_saved(UPLOAD.raw)
    assert read_saved(raw) == RECIPE


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"version": 99}, "newer release"),
        ({"format": "other"}, "not a saved experiment"),
        ({"page": "nowhere"}, "damaged"),
        ({"settings": CONTENT["settings"] | {"model.max_depth": "99"}}, "model.max_depth"),
        ({"settings": CONTENT["settings"] | {"data.digest": "0"}}, "altered"),
        ({"file": {"name": "a", "base64": "?"}}, "can't be read"),
    ],
)
def test_a_damaged_or_newer_file_is_refused_with_the_cause(changes, cause):
    with pytest.raises(ValueError, match=cause):
        opened(**changes)


@pytest.mark.parametrize("raw", [b"", b"\xff\x00\x01", b"[" * 100_000, json.dumps(CONTENT)[:-9]])
def test_what_is_not_json_is_refused(raw):
    with pytest.raises(ValueError, match="not complete JSON"):
        read_saved(raw)


def test_a_file_past_the_limit_is_refused(monkeypatch):
    monkeypatch.setattr(saved, "MAX_BYTES", 100)
    with pytest.raises(ValueError, match="at most"):
        opened()


@given(st.sampled_from(list(CONTENT)), JSON)
def test_junk_in_any_field(field, junk):
    assert_opens_or_is_refused(**{field: junk})


@settings(max_examples=300)
@given(st.sampled_from(list(RECIPE.controls)), JSON)
def test_junk_in_any_setting(key, junk):
    assert_opens_or_is_refused(settings=CONTENT["settings"] | {key: junk})


@settings(max_examples=150)
@given(st.sampled_from([*UPLOAD.read_with, "types", "missing", "other"]), JSON)
def test_junk_in_how_the_table_is_read(name, junk):
    read = {"data.read": json.dumps({name: junk})}
    assert_opens_or_is_refused(settings=CONTENT["settings"] | read)


def test_half_a_surrogate_pair_is_refused():
    for key in "question", "model", "\ud800":
        with pytest.raises(ValueError, match="damaged") as refusal:
            opened(settings=CONTENT["settings"] | {key: "\ud800"})
        assert str(refusal.value).encode()
