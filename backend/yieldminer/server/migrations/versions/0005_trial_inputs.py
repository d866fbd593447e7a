"""The values that a draft was last tried with."""

import sqlalchemy as sa
from alembic import op

revision = "0005"
down_revision = "0004"


def upgrade() -> None:
    op.add_column("workflows", sa.Column("inputs", sa.JSON(), nullable=False, server_default="{}"))
