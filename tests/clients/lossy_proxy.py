"""An HTTP proxy on loopback that passes requests on to a test's server, and can lose their answers."""

import asyncio
from contextlib import asynccontextmanager, closing, suppress
from types import SimpleNamespace

# A gateway's own error is a page, or JSON that is no refusal of the server's.
BAD_GATEWAY_BODIES = [
    (b"application/json", b'{"message": "down"}'),
    (b"text/html", b"down"),
    (b"application/json", b'{"code": 502, "message": "down"}'),
]


def bad_gateway(number):
    content_type, body = BAD_GATEWAY_BODIES[number % len(BAD_GATEWAY_BODIES)]
    head = b"HTTP/1.1 502 Bad Gateway\r\ncontent-type: %b\r\ncontent-length: %d\r\nconnection: close\r\n\r\n"
    return head % (content_type, len(body)) + body


@asynccontextmanager
async def losing_answers(url):
    """Of every three answers, the first is dropped and the second becomes a 502. `lost` counts those."""
    proxy = SimpleNamespace(lost=0, answers=0)

    async def forward(reader, writer):
        with closing(writer), suppress(OSError):
            while data := await reader.read(65536):
                writer.write(data)

    async def serve(client_reader, client_writer):
        reader, writer = await asyncio.open_connection(*url.removeprefix("http://").split(":"))
        forwarding = asyncio.create_task(forward(client_reader, writer))
        with closing(client_writer), closing(writer), suppress(OSError):
            while data := await reader.read(65536):
                if data.startswith(b"HTTP/1.1 "):
                    proxy.answers += 1
                    if proxy.answers % 3:
                        proxy.lost += 1
                        client_writer.write(
                            bad_gateway(proxy.answers // 3) if proxy.answers % 3 == 2 else b""
                        )
                        break
                client_writer.write(data)
        await forwarding

    async with await asyncio.start_server(serve, "127.0.0.1", 0) as listener:
        proxy.url = f"http://127.0.0.1:{listener.sockets[0].getsockname()[1]}"
        yield proxy
