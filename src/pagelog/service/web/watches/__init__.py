"""Watches as account holders make and change them: operations, drafts and forms."""
