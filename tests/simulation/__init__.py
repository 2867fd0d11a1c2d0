"""A seeded simulation: a made-up shop changes and misbehaves, and a real watch's alerts are compared with the truth."""
