"""Which parameters matter: three selectors and an ensemble of their votes."""
