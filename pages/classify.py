"""The Classify page."""

from pages.ui import navigation, workbench

navigation.guard()
workbench.show("classify")
