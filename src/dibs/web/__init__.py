"""The live board, the REST API and the static site."""
