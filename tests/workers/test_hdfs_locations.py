import pytest

from yieldminer_algorithms.errors import InputError
from yieldminer_workers.files import place_of
from yieldminer_workers.files.inside import location_inside


@pytest.mark.parametrize(
    ("location", "native", "web"),
    [
        ("hdfs://nn/a b/day?.csv", "hdfs://nn/a b/day?.csv", "http://nn:9870"),
        ("HDFS://me@nn:8020?web=50070", "hdfs://nn:8020/", "http://nn:50070"),
        ("hdfs://me:hun%40ter2@plant/logs/?web=https://gate:14000/", "hdfs://plant/logs", "https://gate:14000"),
        ("hdfs://[::1]:8020//a/./b", "hdfs://[::1]:8020/a/b", "http://[::1]:9870"),
    ],
)
def test_a_location_gives_both_addresses(location, native, web):
    place = place_of(location)
    assert (place.native, place.cluster.web) == (native, web)
    assert place_of(place.location()) == place
    assert "ter2" not in f"{place.location(secrets=False)}{place}{place!r}"


@pytest.mark.parametrize(
    "location",
    ["hdfs:///a", "hdfs://me:hun@ter2@nn/a", "hdfs://me:1/ter2@nn/a:b", "hdfs://nn/a?web=ter2", "hdfs://nn/a/../ter2"],
)
def test_a_wrong_location_is_refused_unquoted(location):
    with pytest.raises(InputError) as refusal:
        place_of(location)
    assert "ter2" not in str(refusal.value)


def test_nothing_above_a_connections_folder_can_be_named():
    place = place_of(location_inside("plant", "hdfs://nn/plant/logs", "2026/./././day*.csv", writes=False))
    assert (str(place), place.inside) == ("/plant/logs/2026/day*.csv", "2026/day*.csv")
    assert str(place.parent.parent.parent) == "/plant/logs"
