"""The calculations behind a tree's splits, its pruning and its predictions."""
