"""The panels under the How it works tab."""
