"""Results as text, tables and charts, for the terminal, the report and the browser alike."""
