"""The Lessons page."""

from pages.ui import gallery, navigation

navigation.guard()
gallery.show()
