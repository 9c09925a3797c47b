"""Each limit refuses at full size, in a process whose memory and processor time are capped."""

import base64
import gc
import io
import subprocess
import sys
import zipfile
import zlib
from pathlib import Path

import pytest

from playground_core.io import read_table
from playground_core.lab.experiment.recipe.link import read_link
from playground_core.lab.experiment.recipe.saved import read_saved
from tests.core.io.test_workbook import workbook

ROOM_BYTES, CPU_SECONDS = 450_000_000, 40
MEGABYTE = 2**20


def workbook_bomb():
    packed = io.BytesIO()
    with (
        zipfile.ZipFile(io.BytesIO(workbook(data=[["a", "b"], [1, 2]]))) as plain,
        zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as bomb,
    ):
        for name in plain.namelist():
            with bomb.open(name, "w") as member:
                member.write(plain.read(name))
                for _ in range(600 * name.endswith("sheet1.xml")):
                    member.write(b" " * MEGABYTE)
    return packed.getvalue()


def link_bomb():
    packer = zlib.compressobj(1)
    packed = b"".join(packer.compress(b"0" * MEGABYTE) for _ in range(600)) + packer.flush()
    return "/classify?data=draw&data.points=" + base64.urlsafe_b64encode(packed).decode()


def refusal(attempt):
    gc.collect()  # The last refusal's traceback still holds its input.
    with pytest.raises(ValueError, match=r"\w") as refused:
        attempt()
    return str(refused.value)


def refuse_everything():
    import resource

    import psutil

    read_table(b"a,b\n1,2\n")  # The reader's libraries are no part of the cost.
    most = psutil.Process().memory_info().data + ROOM_BYTES
    resource.setrlimit(resource.RLIMIT_DATA, (most, most))
    resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    assert "50 MB" in refusal(lambda: read_table(b"1,2\n" * (13 * MEGABYTE)))
    assert "limit of 500,000" in refusal(lambda: read_table((b"1," * 24 + b"2\n") * 1_000_000))
    assert "limit of 500,000" in refusal(lambda: read_table(b"1,2\n" * (12 * MEGABYTE)))
    assert "limit of 1,000." in refusal(lambda: read_table((b"1," * 200_000 + b"1\n") * 100))
    assert "250 MB" in refusal(lambda: read_table(workbook_bomb()))
    assert "72 MB" in refusal(lambda: read_saved(b" " * (73 * MEGABYTE)))
    assert "under 1 MB" in " ".join(read_link(link_bomb())[1])
    recipe, notices = read_link(
        "/classify?data.n_samples=1000000000&model=forest&model.n_estimators=99999"
    )
    assert (recipe["data.n_samples"], recipe["model.n_estimators"], len(notices)) == (300, 50, 2)


@pytest.mark.skipif(sys.platform != "linux", reason="The caps are Linux's.")
def test_each_limit_refuses_within_the_caps():
    # Not `multiprocessing`, which would run whatever an earlier page test left as `__main__`.
    code = "from tests.core.test_limits import refuse_everything; refuse_everything()"
    root = Path(__file__).parents[2]
    capped = subprocess.run([sys.executable, "-c", code], cwd=root, capture_output=True, text=True)
    assert capped.returncode == 0, capped.stderr
