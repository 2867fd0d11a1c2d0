"""Where a person's alerts go: targets, consent, digests and feeds."""
