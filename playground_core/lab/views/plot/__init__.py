"""The middle of the page: the scores, the plot and its tools."""
