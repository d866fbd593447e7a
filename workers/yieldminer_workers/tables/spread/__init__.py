"""Tables whose numbers lie in block files, where a cluster's tasks read them."""
