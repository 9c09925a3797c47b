"""The Classify page."""

from pages.ui import navigation

navigation.show("classify")
