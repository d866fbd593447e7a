"""Classifiers compared under nested cross-validation."""
