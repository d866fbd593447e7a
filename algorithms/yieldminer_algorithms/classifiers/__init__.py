"""What trained classifiers share: features, score functions, splits, thresholds and the final test."""
