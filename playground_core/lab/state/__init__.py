"""One visitor's state: a frozen value that only `apply` changes, one event at a time."""
