"""Opens tickets, vault and RFDs from the settings, and does what spans them."""
