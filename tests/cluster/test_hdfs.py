import pytest

pytestmark = pytest.mark.cluster


def test_a_file_comes_back(hdfs):
    hdfs.files.pipe_file(path := f"{hdfs.new_folder()}/a.csv", b"unit\n1\n")
    assert hdfs.files.cat_file(path) == b"unit\n1\n"
