"""One run of a source: look at its pages, judge what they gave, and store the changes."""
