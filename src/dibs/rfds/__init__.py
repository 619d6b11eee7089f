"""RFDs and ADRs: their numbers, registers and documents."""
