from tiltyard_server.cli.options import DEFAULT_DATA, Data, Redis


def admin_key(data: Data = DEFAULT_DATA, redis: Redis = None) -> None:
    """Print the admin key that the server generated on its first start."""
    from tiltyard_server import process
    from tiltyard_server.auth.keys import stored_admin_key
    from tiltyard_server.settings import Settings
    from tiltyard_server.stores import open_store

    async def show() -> None:
        async with open_store(Settings(data=data, redis=redis), serving=False) as store:
            print(await stored_admin_key(store))

    process.run(show())
