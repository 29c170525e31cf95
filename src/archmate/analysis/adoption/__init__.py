"""Writing a first rules file from the architecture that the code already shows."""
