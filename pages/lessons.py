"""The Lessons page."""

from pages.ui import navigation

navigation.show("lessons")
