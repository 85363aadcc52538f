"""Starting the service: its socket, its workers and its web server."""

import logging
import socket
from functools import partial

import uvicorn

from clincoref.engine.pool import Pool
from clincoref.errors import SetupError
from clincoref.serving.access import is_loopback
from clincoref.serving.app import Settings, create_app
from clincoref.serving.tasks import Tasks

_SHUTDOWN_SECONDS = 8

log = logging.getLogger(__name__)


def serve(settings: Settings, host: str, port: int) -> None:
    """Serve until a signal stops it. Port 0 takes any free one."""
    if not (settings.token or is_loopback(host)):
        raise SetupError(
            f"'{host}' is not a loopback address, so it needs a token: set CLINCOREF_TOKEN or --token-file"
        )
    tasks = partial(Tasks, settings.descriptor, settings.typesystem, settings.max_characters)
    with _listen(host, port) as listener, Pool(tasks, settings.workers, settings.time_limit) as pool:
        # An access log would keep whatever a caller put in an address.
        config = uvicorn.Config(
            create_app(pool, settings),
            access_log=False,
            log_level="warning",
            server_header=False,
            timeout_graceful_shutdown=_SHUTDOWN_SECONDS,
        )
        # The Java bridge waits for this line.
        log.info("listening on http://%s:%d", f"[{host}]" if ":" in host else host, listener.getsockname()[1])
        uvicorn.Server(config).run([listener])


def _listen(host: str, port: int) -> socket.socket:
    try:
        listener = socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except (OSError, OverflowError) as error:
        raise SetupError(f"cannot listen on {host}, port {port}: {error}") from None
    # Otherwise a reply's body can wait 40 ms for its header to be acknowledged.
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
