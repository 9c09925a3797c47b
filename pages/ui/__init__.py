"""What the pages share."""

# Visitors who reach a new server together all wait here while the first one imports. Libraries
# that import themselves in circles, as pandas does, would deadlock if two threads began at once.
import playground_core.io.builtin
import playground_core.lab.views.screens  # noqa: F401
from pages.ui.tuning import tune

tune()
