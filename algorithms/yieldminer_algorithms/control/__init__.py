"""Statistical process control: control charts, run rules, capability, and a screen for instability."""
