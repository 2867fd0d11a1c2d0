"""Where a draft is worked on: a process apart from the server, which keeps its pages parsed. No Django runs there."""
