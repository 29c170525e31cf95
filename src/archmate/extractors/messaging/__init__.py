"""Scheduled jobs, listeners and consumers, and the topics that code publishes to."""
