"""Learns what good units look like, as a few spheres, and raises an alarm for a unit outside them all."""
