"""What leaves the machine: redaction, restoration, and the record of each call."""
