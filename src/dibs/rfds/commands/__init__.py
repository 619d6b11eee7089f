"""Changes to RFDs and sites, each made as a saved plan."""
