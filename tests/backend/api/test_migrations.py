import pytest
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from sqlalchemy import text

from tests.backend.api.support import new_config
from yieldminer.server.database import Database, all_tables
from yieldminer_algorithms.errors import InputError


def test_the_migrations_give_the_tables_of_the_models(tmp_path):
    database = Database(new_config(tmp_path))
    with database.engine.connect() as connection:
        assert compare_metadata(MigrationContext.configure(connection), all_tables()) == []
    database.engine.dispose()


def test_the_state_of_a_newer_release_is_refused(tmp_path):
    database = Database(config := new_config(tmp_path))
    with database.writing() as session:
        session.execute(text("update alembic_version set version_num = '9999'"))
    database.engine.dispose()
    with pytest.raises(InputError, match="newer Yieldminer"):
        Database(config)
