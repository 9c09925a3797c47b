"""The calculations behind a row's cluster, and the trace of each clustering."""
