"""The text of one RFD or ADR."""
