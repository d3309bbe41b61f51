"""The HTTP routes and their error handling."""

import asyncio
from collections.abc import Callable, Collection, Iterable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.middleware.gzip import GZipMiddleware
from fastapi.responses import FileResponse
from fastapi.security import HTTPBearer
from fastapi.staticfiles import StaticFiles
from starlette.exceptions import HTTPException

from kospace import KospaceError, Spacer, __version__
from kospace.core.gaps import find_character_ends
from kospace.dictionary import Dictionary
from kospace.feedback_store import FeedbackStore, StoreError
from kospace.proofreading import apply_edits, find_edits, select_findings
from kospace.service import schemas
from kospace.service.dictionaries import merge_dictionaries
from kospace.service.executors import RequestExecutor
from kospace.service.middleware import RequestValidationMiddleware, create_error_response
from kospace.service.registry import ModelRegistry

# (texts, are_tweets, dictionary) -> one segmented text per input text
type HashtagSegmenter = Callable[[list[str], bool, Dictionary | None], Iterable[str]]

_PAGE_DIRECTORY = Path(__file__).with_name("page")
_ERROR_RESPONSES: dict[int | str, dict[str, Any]] = {
    "4XX": {"model": schemas.ErrorResponse, "description": "The request was rejected"},
    503: {"model": schemas.ErrorResponse, "description": "The feedback database is unavailable"},
}
_MAX_REPORTED_ERRORS = 4
_MAX_FIELD_NAME_LENGTH = 50
_MIN_COMPRESSED_BYTES = 100_000


def create_app(
    registry: ModelRegistry,
    store: FeedbackStore,
    segment_hashtags: HashtagSegmenter,
    token: str | None = None,
    allowed_hosts: Collection[str] = (),
    allowed_origins: Collection[str] = (),
    dictionary: Dictionary | None = None,
) -> FastAPI:
    """Build the ASGI application. Each route's `name` determines its OpenAPI operation ID."""
    app = FastAPI(
        title="kospace",
        version=__version__,
        docs_url=None,  # FastAPI's documentation pages load scripts from other hosts
        redoc_url=None,
        redirect_slashes=False,  # behind a TLS proxy, the redirect would point to plain HTTP
    )
    # This dependency only documents the token in OpenAPI; the middleware verifies it.
    dependencies = [Depends(HTTPBearer(auto_error=False))] if token else []
    api = APIRouter(prefix="/v1", responses=_ERROR_RESPONSES, dependencies=dependencies)
    executor = RequestExecutor()
    # One thread keeps the order, so a deletion cannot overtake a write whose client timed out.
    store_executor = ThreadPoolExecutor(1)
    dictionary_size = len("\n".join(dictionary.entries).encode()) if dictionary else 0

    def create_spacer(options: schemas.SpacerOptions) -> Spacer:
        return registry.create_spacer(
            options.model,
            fix=options.fix,
            dictionary=merge_dictionaries(dictionary, options.dictionary),
            threshold=options.threshold,
        )

    async def run_task[T](
        request: Request,
        body: schemas.SpacerOptions | schemas.HashtagRequest,
        task: Callable[[], T],
    ) -> T:
        # A request with entries of its own also pays for indexing the server's dictionary again.
        size = len(await request.body()) + (dictionary_size if body.dictionary else 0)
        return await executor.run_task(size, task)

    async def run_store_task[T](task: Callable[[], T]) -> T:
        return await asyncio.get_running_loop().run_in_executor(store_executor, task)

    async def transform_texts(
        request: Request,
        body: schemas.SpaceRequest | schemas.HashtagRequest,
        transform: Callable[[list[str]], Iterable[str]],
    ) -> schemas.SpaceResponse:
        texts = [body.text] if isinstance(body.text, str) else body.text
        outputs = await run_task(request, body, lambda: list(transform(texts)))
        return schemas.SpaceResponse(text=outputs[0] if isinstance(body.text, str) else outputs)

    @api.post("/space", name="space")
    async def space_texts(body: schemas.SpaceRequest, request: Request) -> schemas.SpaceResponse:
        """Restore the spaces in one text, or in each text of a list."""
        return await transform_texts(
            request, body, lambda texts: create_spacer(body).space_many(texts)
        )

    @api.post("/check", name="check", response_model=schemas.CheckResponse)
    async def check_text(body: schemas.CheckRequest, request: Request) -> Response:
        """Locate and explain each spacing mistake in a text."""
        return await run_task(request, body, lambda: _report_findings(create_spacer(body), body))

    @api.post("/suggest", name="suggest")
    async def suggest_spacing(
        body: schemas.SuggestRequest, request: Request
    ) -> schemas.SuggestResponse:
        """Return the best spacing, each gap's probability and the `n` most probable spacings."""
        return await run_task(request, body, lambda: _build_suggestion(create_spacer(body), body))

    @api.post("/hashtags", name="hashtags")
    async def split_hashtags(
        body: schemas.HashtagRequest, request: Request
    ) -> schemas.SpaceResponse:
        """Split hashtags into words."""

        def segment_texts(texts: list[str]) -> Iterable[str]:
            merged_dictionary = merge_dictionaries(dictionary, body.dictionary)
            return segment_hashtags(texts, body.expand, merged_dictionary)

        return await transform_texts(request, body, segment_texts)

    @api.post("/feedback", status_code=201)
    async def add_feedback(body: schemas.FeedbackRequest) -> schemas.FeedbackResponse:
        """Store a text with its confirmed spacing. No other route stores text."""
        model_name = registry.resolve_name(body.model)
        entry_id = await run_store_task(
            lambda: store.add_entry(body.text, body.corrected, model_name, body.id)
        )
        return schemas.FeedbackResponse(id=entry_id)

    @api.delete("/feedback/{id}", status_code=204)
    async def delete_feedback(id: str) -> None:
        """Delete a feedback entry."""
        if not await run_store_task(lambda: store.delete_entries([id])):
            raise HTTPException(404, "no feedback entry has this id")

    @api.get("/models")
    async def list_models() -> schemas.ModelsResponse:
        """List the valid values of `model`. The first is the default."""
        return schemas.ModelsResponse(models=registry.names)

    app.include_router(api)

    @app.get("/health", name="health")
    async def get_health() -> schemas.HealthResponse:
        """Return the status and version. Requires no token."""
        return schemas.HealthResponse(status="ok", version=__version__)

    @app.get("/", include_in_schema=False)
    async def get_page() -> FileResponse:
        return FileResponse(_PAGE_DIRECTORY / "index.html")

    app.mount("/page", StaticFiles(directory=_PAGE_DIRECTORY))
    for error_type in (KospaceError, RequestValidationError, HTTPException):
        app.add_exception_handler(error_type, _handle_error)
    # The findings of a long text are megabytes of repeated messages.
    app.add_middleware(GZipMiddleware, minimum_size=_MIN_COMPRESSED_BYTES, compresslevel=1)
    app.add_middleware(
        RequestValidationMiddleware,
        token=token,
        allowed_hosts=allowed_hosts,
        allowed_origins=allowed_origins,
    )
    return app


def _report_findings(spacer: Spacer, body: schemas.CheckRequest) -> Response:
    """Return the response already serialized, which would otherwise block the event loop."""
    edits = select_findings(body.text, find_edits(spacer, body.text, body.language))
    ignored_rules = set(body.ignore)
    edits = [edit for edit in edits if edit.rule not in ignored_rules]
    report = schemas.CheckResponse(
        text=apply_edits(body.text, edits),
        findings=[schemas.Finding(**edit._asdict()) for edit in edits],
    )
    return Response(report.model_dump_json(), media_type="application/json")


def _build_suggestion(spacer: Spacer, body: schemas.SuggestRequest) -> schemas.SuggestResponse:
    prediction = spacer.predict_gaps(body.text)
    gaps = prediction.gaps
    columns = (
        find_character_ends(gaps),
        gaps.starts[1:],
        prediction.probabilities,
        prediction.get_spaced_gaps(),
    )
    # `starts[1:]` is one shorter than the other columns, which drops the end-of-text gap.
    rows = zip(*(column.tolist() for column in columns), strict=False)
    return schemas.SuggestResponse(
        text=prediction.render_text(),
        gaps=[
            schemas.Gap(start=start, end=end, probability=probability, space=has_space)
            for start, end, probability, has_space in rows
        ],
        alternatives=[
            schemas.Alternative(text=text, score=score)
            for text, score in prediction.list_alternatives(body.n)
        ],
    )


async def _handle_error(request: Request, error: Exception) -> Response:
    if isinstance(error, StoreError):
        operation = "deleted" if request.method == "DELETE" else "stored"
        sqlite_message = str(error).rpartition(": ")[2]  # omits the database path
        return create_error_response(503, f"nothing was {operation}: {sqlite_message}")
    if isinstance(error, RequestValidationError):
        messages = map(_format_validation_error, error.errors()[:_MAX_REPORTED_ERRORS])
        return create_error_response(422, "; ".join(dict.fromkeys(messages)))
    if not isinstance(error, HTTPException):
        return create_error_response(422, str(error))
    message = "the body is not UTF-8 JSON, or nests too deeply" if error.__cause__ else error.detail
    response = create_error_response(error.status_code, message)
    response.headers.update(error.headers or {})
    return response


def _format_validation_error(error: dict[str, Any]) -> str:
    """Format one pydantic error without its input value, which may be the whole body."""
    if error["type"] == "json_invalid":
        return f"malformed JSON at character {error['loc'][-1]}: {error['ctx']['error']}"
    field_path = [
        str(part)[:_MAX_FIELD_NAME_LENGTH] for part in error["loc"][1:] if "[" not in str(part)
    ]
    return f"{'.'.join(field_path) or 'the body'}: {error['msg']}"
