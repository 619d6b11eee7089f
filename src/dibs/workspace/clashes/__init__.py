"""One id on two records: finding it, and repairing it."""
