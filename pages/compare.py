"""The Compare page."""

from pages.ui import comparison, navigation

navigation.guard()
comparison.show()
