"""Tables of named columns, and the uploaded files that they come from."""
