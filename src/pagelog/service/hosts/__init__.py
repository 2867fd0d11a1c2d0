"""Each host's rate limits, shared by all the processes that use the database.

One crawl at a time holds a host's lock, and applies the limits alone. It hands the lock over when another asks. So a
request costs no query, unless several crawls want the same host.
"""
