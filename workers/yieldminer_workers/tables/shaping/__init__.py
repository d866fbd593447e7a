"""From the tables that a plant keeps to one table with a row per unit."""
