"""What every kind of record and every interface shares: cards, fields, stages and queries."""
