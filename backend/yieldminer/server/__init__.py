"""What every feature of the server shares: configuration, the database, errors and paging."""
