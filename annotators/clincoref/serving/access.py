"""Who may call the service."""

import ipaddress
import secrets
from urllib.parse import urlsplit

from fastapi import HTTPException, Request


def is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"


def require_token(token: str, offered: str) -> None:
    if not secrets.compare_digest(offered.encode(), token.encode()):
        raise HTTPException(401, "the bearer token is missing or wrong", {"WWW-Authenticate": "Bearer"})


def require_local_program(request: Request) -> None:
    """A web page can reach loopback too: across sites, which sends Origin, or by a name that it rebinds."""
    try:
        host = urlsplit("//" + request.headers.get("host", "")).hostname or ""
    except ValueError:
        host = ""
    if not is_loopback(host) or "origin" in request.headers:
        raise HTTPException(403, "without a token, only programs that call a loopback address are served, no web pages")
