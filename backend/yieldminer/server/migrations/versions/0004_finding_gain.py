"""Findings of one kind and status are listed by their gain."""

import sqlalchemy as sa
from alembic import op

revision = "0004"
down_revision = "0003"

_INDEXES = [
    ("findings", ["priority"], "id"),
    ("findings", ["line", "priority"], "id"),
    ("terms", ["facet", "value", "priority"], "finding_id"),
    ("terms", ["facet", "value", "line", "priority"], "finding_id"),
]


def upgrade() -> None:
    for table in ("findings", "terms"):
        op.add_column(table, sa.Column("gain", sa.Double(), nullable=False, server_default="0"))
    for table, first, last in _INDEXES:
        op.drop_index("_".join(["ix", table, *first, last]), table)
        op.create_index("_".join(["ix", table, *first, "gain", last]), table, [*first, "gain", last])
