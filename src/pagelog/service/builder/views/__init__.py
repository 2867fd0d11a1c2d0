"""The builder's Django views."""
