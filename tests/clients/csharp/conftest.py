import pytest


@pytest.fixture
def client(clients):
    return clients["csharp"]
