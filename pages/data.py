"""The Data page."""

from pages.ui import navigation

navigation.show("data")
