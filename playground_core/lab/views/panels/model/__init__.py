"""The panels under the Model tab."""
