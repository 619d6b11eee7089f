"""What is wrong with RFDs and their registers."""
