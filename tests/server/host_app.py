"""A studio's app, for `HostProcess`."""

from fastapi import FastAPI

from tiltyard_content.shipped import shipped_packs
from tiltyard_server import Tiltyard

[duel] = [pack for pack in shipped_packs() if pack.name == "duel"]
tiltyard = Tiltyard(content=[duel], admin_key="the-key-of-a-test-server-on-loopback")
app = FastAPI(lifespan=tiltyard.lifespan)
app.mount("/studio/game", tiltyard)
