"""The commands that change an Elog draft, and the learning of rules from clicks."""
