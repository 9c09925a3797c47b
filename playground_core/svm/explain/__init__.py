"""The calculations and the trace of the support vector machines."""
