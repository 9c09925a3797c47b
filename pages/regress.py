"""The Regress page."""

from pages.ui import navigation, workbench

navigation.guard()
workbench.show("regress")
