"""One server and one process of each library serve the whole conformance suite."""

from contextlib import ExitStack

import pytest

from tests.clients.node import Node
from tests.clients.processes import LANGUAGES, ClientProcess, launchers
from tests.clients.socket_proxy import SocketProxy


@pytest.fixture(scope="session")
def node(tmp_path_factory):
    with Node(tmp_path_factory.mktemp("node")) as process:
        yield process


@pytest.fixture(scope="session")
def running_clients(node, tmp_path_factory):
    with ExitStack() as stack:
        yield {
            language: stack.enter_context(ClientProcess(language, argv, node.url))
            for language, argv in launchers(tmp_path_factory.mktemp("drivers")).items()
        }


@pytest.fixture
def clients(running_clients):
    """By language."""
    yield running_clients
    for client in running_clients.values():
        client.reset()


@pytest.fixture(params=LANGUAGES)
def client(request, clients):
    return clients[request.param]


@pytest.fixture(params=["python", "javascript"])
def backend(request, clients):
    """The C# library has no bots, and no methods for a backend."""
    return clients[request.param]


@pytest.fixture
def other(client, clients):
    """An opponent, which uses another library."""
    return clients[LANGUAGES[LANGUAGES.index(client.language) - 1]]


@pytest.fixture
def proxy(node):
    with SocketProxy(node.url) as proxy:
        yield proxy
