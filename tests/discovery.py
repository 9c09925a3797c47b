"""Finds the files of a folder of checks, so that a new one needs no edit to a test."""

from importlib import import_module
from pkgutil import iter_modules


def modules_in(package):
    found = iter_modules(package.__path__, f"{package.__name__}.")
    return [import_module(module.name) for module in found]
