"""Reports that open offline."""
