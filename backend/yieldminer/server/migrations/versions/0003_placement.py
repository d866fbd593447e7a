"""Where a node ran, and what it waits for."""

import sqlalchemy as sa
from alembic import op

revision = "0003"
down_revision = "0002"


def upgrade() -> None:
    op.add_column("node_runs", sa.Column("worker", sa.Text()))
    op.add_column("node_runs", sa.Column("waiting_for", sa.Text()))
