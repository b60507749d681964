from tiltyard_server.cli import app

# A worker process imports this file again.
if __name__ == "__main__":
    app(prog_name="tiltyard")
