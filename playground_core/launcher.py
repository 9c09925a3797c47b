"""The `ml-playground` command: `streamlit run` on the app, with Streamlit's own flags."""

import os
import sys
from importlib.metadata import entry_points
from pathlib import Path


def main() -> None:
    package = Path(__file__).parent
    # A wheel holds the app inside the package; a checkout has it one folder up.
    folder = package / "_app" if (package / "_app").is_dir() else package.parent
    # Streamlit alone would listen on every interface. A flag overrides this variable.
    os.environ.setdefault("STREAMLIT_SERVER_ADDRESS", "localhost")
    streamlit = entry_points(group="console_scripts")["streamlit"].load()
    streamlit(["run", str(folder / "app.py"), *sys.argv[1:]], prog_name="ml-playground")
