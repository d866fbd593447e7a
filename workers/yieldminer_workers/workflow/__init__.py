"""The workflow document, its checks, and the loop that runs it."""
