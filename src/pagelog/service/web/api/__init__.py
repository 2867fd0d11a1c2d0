"""The REST API. It takes tokens only, never cookies, so no other site can call it through a person's browser."""
