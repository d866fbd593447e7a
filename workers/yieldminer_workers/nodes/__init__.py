"""The node library. Every module here is loaded for each run, so slow imports go inside functions."""
