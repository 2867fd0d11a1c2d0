"""A host's politeness, kept by all the processes that share the database.

One visit at a time holds a host, and applies its limits alone. It hands the host over when another asks. So a
request costs no query, unless several visits want the same host.
"""
