from tiltyard_server.cli import app

app(prog_name="tiltyard")
