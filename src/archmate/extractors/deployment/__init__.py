"""What is deployed, and what its settings say it connects to."""
