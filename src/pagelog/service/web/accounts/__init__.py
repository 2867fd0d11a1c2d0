"""Who may come in: the first account, sign-up, tokens, and the administrator's choices."""
