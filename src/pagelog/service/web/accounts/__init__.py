"""Accounts: the first one, sign-up, login links, API tokens and administration."""
