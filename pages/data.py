"""The Data page."""

from pages.ui import data, navigation

navigation.guard()
data.show()
