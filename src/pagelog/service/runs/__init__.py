"""One run of a source: crawl -> judge -> compare -> store -> alert.

`runner` starts it, and `pipeline` joins the steps.
"""
