"""Routes for problems, and for changes on disk."""

from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from dibs.web.api import schemas
from dibs.web.api.served import Boards, api_router
from dibs.web.responses import answer
from dibs.workspace.check import tree_problems

router = api_router()


@router.get("/problems", response_model=list[schemas.Problem], tags=["system"])
def list_problems(boards: Boards) -> Response:
    """What `dibs check` finds without looking at history, errors first."""
    problems = tree_problems(boards.stores)
    problems.sort(key=lambda problem: (problem.severity, problem.path, problem.line or 0))
    return answer([problem.to_json() for problem in problems])


@router.post("/system/sync", response_model=schemas.Synced, tags=["system"], name="post_sync")
@router.get("/system/sync", response_model=schemas.Synced, tags=["system"])
def sync(boards: Boards) -> Response:
    """Read every board again, and count the cards. No other route needs this to be current."""
    boards.forget()
    count = sum(len(boards.of(board).cards) for board in boards.stores.all_boards())
    return answer({"status": "success", "synced": count})


@router.get(
    "/events",
    response_class=StreamingResponse,
    responses={200: {"content": {"text/event-stream": {}}}},
    tags=["system"],
)
async def events(request: Request) -> Response:
    """Server-sent events: a `change` once watching has begun, and whenever files change."""
    changes = request.app.state.watcher.changes()
    stream = ("retry: 1000\nevent: change\ndata: {}\n\n" async for _ in changes)
    return StreamingResponse(stream, media_type="text/event-stream")
