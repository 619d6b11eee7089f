"""The REST API. Its routes and keys are those of the Jotter app, with more beside them."""
