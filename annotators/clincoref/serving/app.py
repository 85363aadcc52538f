"""The HTTP interface."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from email.message import Message
from importlib.metadata import version
from typing import Annotated, Any, Literal

import anyio
from fastapi import Depends, FastAPI, HTTPException, Query, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from fastapi.security import HTTPAuthorizationCredentials, HTTPBearer
from starlette.requests import ClientDisconnect

from clincoref.cas.plain_chains import Chain
from clincoref.cas.xmi.markup import INITIAL_VIEW
from clincoref.engine.descriptor import Descriptor
from clincoref.engine.pool import Pool
from clincoref.errors import ClincorefError, TimeLimitError
from clincoref.serving.access import require_local_program, require_token
from clincoref.serving.tasks import JSON, TEXT, XML, Note, Refusal, Tasks

# JSON can spend this many bytes on one character: two escaped halves of a surrogate pair.
_BYTES_PER_CHARACTER = 12

log = logging.getLogger(__name__)


@dataclass(frozen=True, kw_only=True)
class Settings:
    descriptor: Descriptor
    typesystem: bytes
    token: str | None
    workers: int
    max_characters: int
    max_megabytes: int
    time_limit: int


@dataclass
class Chains:
    chains: list[Chain]
    offsets: Literal["code points"]


@dataclass
class Failure:
    detail: str


_STRING = {"schema": {"type": "string"}}
_OBJECT = {"schema": {"type": "object", "required": ["text"], "properties": {"text": {"type": "string"}}}}
_NOTE_BODY = {"requestBody": {"required": True, "content": {TEXT: _STRING, JSON: _OBJECT, XML: _STRING}}}
_DELTA_BODY = {"requestBody": {"required": True, "content": {"application/octet-stream": _STRING}}}
_FAILURES: dict[int | str, dict[str, Any]] = {
    status: {"description": meaning, "model": Failure}
    for status, meaning in {
        401: "The token is missing or wrong",
        403: "The service has no token, and the caller is not a local program",
        408: "The body did not arrive within the time limit",
        413: "The body is too large",
        422: "The note cannot be processed",
        500: "An annotator failed, or its worker died",
        504: "The note took longer than the time limit",
    }.items()
}
_XML_REPLY: dict[int | str, dict[str, Any]] = {200: {"content": {XML: _STRING}}}


def create_app(pool: Pool[..., bytes | Refusal], settings: Settings) -> FastAPI:
    # The documentation pages would load scripts from outside, and telemetry would record the text of errors.
    app = FastAPI(
        title="clincoref",
        version=version("clincoref"),
        docs_url=None,
        redoc_url=None,
        responses=_FAILURES,
        exception_handlers={RequestValidationError: _refuse_parameters},
        telemetry={"auto_configure": False, "logs": False},
    )
    threads = anyio.CapacityLimiter(settings.workers)
    max_bytes = settings.max_megabytes * 10**6

    async def authorize(
        request: Request, bearer: Annotated[HTTPAuthorizationCredentials | None, Depends(HTTPBearer(auto_error=False))]
    ) -> None:
        if settings.token:
            require_token(settings.token, bearer.credentials if bearer else "")
        else:
            require_local_program(request)

    async def read_note(request: Request, default: str) -> Note:
        media_type, charset = _content_type(request, default)
        limit, option = max_bytes, "--max-megabytes"
        if media_type != XML:
            limit, option = min((limit, option), (_BYTES_PER_CHARACTER * settings.max_characters, "--max-characters"))
        return Note(await _read_body(request, limit, option, settings.time_limit), media_type, charset)

    async def run(task: Callable[..., bytes], *arguments: Any) -> bytes:
        try:
            answer = await anyio.to_thread.run_sync(pool.call, task, *arguments, limiter=threads)
        except ClincorefError as error:
            log.error("a note failed: %s", error)
            raise HTTPException(504 if isinstance(error, TimeLimitError) else 500, str(error)) from None
        if isinstance(answer, Refusal):
            raise HTTPException(422, answer.cause)
        return answer

    guarded = [Depends(authorize)]

    @app.post("/chains", dependencies=guarded, response_model=Chains, openapi_extra=_NOTE_BODY)
    async def chains(request: Request) -> Response:
        """The chains of a note, which is text unless its Content-Type says JSON or XML."""
        return Response(await run(Tasks.chains, await read_note(request, TEXT)), media_type=JSON)

    @app.post("/xmi", dependencies=guarded, response_class=Response, responses=_XML_REPLY, openapi_extra=_NOTE_BODY)
    async def xmi(request: Request) -> Response:
        """The annotated XMI of a note, which is XMI unless its Content-Type says plain text or JSON."""
        return Response(await run(Tasks.xmi, await read_note(request, XML)), media_type=XML)

    @app.post("/delta", dependencies=guarded, response_class=Response, responses=_XML_REPLY, openapi_extra=_DELTA_BODY)
    async def delta(
        request: Request, typesystem_bytes: Annotated[int, Query(gt=0)], view: str = INITIAL_VIEW
    ) -> Response:
        """For the Java bridge. The body is a type system and then XMI; the reply is UIMA's delta XMI."""
        body = await _read_body(request, max_bytes, "--max-megabytes", settings.time_limit)
        return Response(await run(Tasks.delta, body[:typesystem_bytes], body[typesystem_bytes:], view), media_type=XML)

    @app.get("/typesystem", dependencies=guarded, response_class=Response, responses=_XML_REPLY)
    async def typesystem() -> Response:
        """The flat type system of what /xmi returns."""
        return Response(settings.typesystem, media_type=XML)

    @app.get("/health")
    async def health() -> dict[str, str]:
        """Answers once the workers have started, also while every worker is busy. It needs no token."""
        return {"status": "ok"}

    return app


def _content_type(request: Request, default: str) -> tuple[str, str | None]:
    """Any other type counts as the default, since curl and urllib label every body as a form."""
    header = Message()
    header["Content-Type"] = request.headers.get("content-type", default)
    given = header.get_content_type()
    media_type = XML if given.endswith(("xml", "xmi")) else given if given in (JSON, TEXT) else default
    return media_type, header.get_content_charset()


async def _read_body(request: Request, limit: int, option: str, time_limit: int) -> bytes:
    too_large = HTTPException(413, f"the body is over the limit of {limit:,} bytes; the service's {option} sets it")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    body = bytearray()
    try:
        with anyio.fail_after(time_limit):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    raise too_large
    except (TimeoutError, ClientDisconnect):
        raise HTTPException(408, "the body did not arrive whole within the time limit") from None
    return bytes(body)


async def _refuse_parameters(request: Request, error: RequestValidationError) -> Response:
    """FastAPI's own reply would echo the input."""
    return JSONResponse({"detail": "; ".join(f"{fault['loc'][-1]}: {fault['msg']}" for fault in error.errors())}, 422)
