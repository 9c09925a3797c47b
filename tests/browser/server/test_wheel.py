import subprocess
import sys
import zipfile

from playwright.sync_api import expect

from benchmarks.support.serving import ROOT


def test_the_wheels_command_starts_the_themed_app_from_anywhere(visit, cold_server, tmp_path):
    subprocess.run(
        [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path],
        cwd=ROOT,
        check=True,
    )
    (wheel,) = tmp_path.glob("*.whl")
    tops = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert {top for top in tops if not top.endswith(".dist-info")} == {"playground_core"}
    site = tmp_path / "site"
    install = ["install", "--quiet", "--no-deps", "--no-index", "--target", site, wheel]
    subprocess.run([sys.executable, "-m", "pip", *install], check=True)
    command, environment = (
        [str(site / "bin" / "ml-playground")],
        {"PYTHONPATH": str(site), "PATH": ""},
    )
    server = cold_server(command=command, folder=tmp_path, environment=environment)
    user = visit("/classify?data=spam", server).sees("Test accuracy")
    colour = user.page.get_by_test_id("stApp").evaluate("app => getComputedStyle(app).color")
    assert colour == "rgb(27, 34, 48)"
    user.open("/classify?model=tree").sees("210 rows", ".pg-treedrawing")
    user.open("/cluster?model=kmeans&data.n_samples=30&panel=code").sees("def lloyd")
    user.page.locator(".pg-player").get_by_role("button", name="Play").click()
    user.page.get_by_label("Frame", exact=True).fill("1")
    expect(user.page.locator("code.running").first).to_contain_text("# Move:")
