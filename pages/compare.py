"""The Compare page."""

from pages.ui import navigation

navigation.show("compare")
