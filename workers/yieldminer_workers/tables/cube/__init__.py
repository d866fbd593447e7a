"""The data cube: yield and measurements by any levels of any dimensions."""
