"""What a table's columns hold: ids, time series, duplicate rows and leaks of the target."""
