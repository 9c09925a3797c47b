"""The Cluster page."""

from pages.ui import navigation

navigation.show("cluster")
