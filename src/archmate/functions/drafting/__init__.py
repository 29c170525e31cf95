"""What the functions in which a model drafts and Archmate verifies have in common."""
