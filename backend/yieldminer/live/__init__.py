"""Models in service: their versions, scoring, monitoring and webhooks."""
