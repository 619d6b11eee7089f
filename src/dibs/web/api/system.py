"""Routes for RFDs, problems, and changes on disk."""

from fastapi import Request, Response
from fastapi.responses import StreamingResponse

from dibs.core.errors import NotFoundError
from dibs.web.api import schemas
from dibs.web.api.served import Boards, api_router
from dibs.web.responses import answer
from dibs.workspace.api import Workspace
from dibs.workspace.check import tree_problems

router = api_router()


@router.get("/rfds", response_model=list[schemas.Rfd], tags=["rfds"])
def list_rfds(boards: Boards) -> Response:
    rfds = Workspace(boards.stores).rfds.list() if boards.stores.vault_is_here else []
    return answer([rfd.to_json() for rfd in rfds])


@router.get("/rfds/{number}", response_model=schemas.FullRfd, tags=["rfds"])
def get_rfd(boards: Boards, number: str) -> Response:
    if not boards.stores.vault_is_here:
        raise NotFoundError("a vault has no RFDs", "serve a repository: dibs -C DIR serve")
    return answer(Workspace(boards.stores).rfds.show(number).to_json())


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
