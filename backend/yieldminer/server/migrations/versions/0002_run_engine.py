"""The engine that a run uses."""

import sqlalchemy as sa
from alembic import op

revision = "0002"
down_revision = "0001"


def upgrade() -> None:
    op.add_column("runs", sa.Column("engine", sa.Text(), nullable=False, server_default="local"))
