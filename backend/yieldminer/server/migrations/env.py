"""Alembic's entry point. The caller supplies the connection, and owns its transaction."""

from alembic import context

from yieldminer.server.database import all_tables

connection = context.config.attributes["connection"]
context.configure(connection, target_metadata=all_tables(), render_as_batch=True, transactional_ddl=True)
context.run_migrations()
