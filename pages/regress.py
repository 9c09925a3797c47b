"""The Regress page."""

from pages.ui import navigation

navigation.show("regress")
