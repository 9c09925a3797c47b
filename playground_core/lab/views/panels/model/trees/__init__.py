"""The Model panels of trees and of ensembles of trees."""
