"""Routes for a task's files, which a browser may show as pictures but never runs as pages."""

from fastapi import Response, UploadFile

from dibs.web.api import schemas
from dibs.web.api.served import Boards, IfMatch, ServedBoard, api_router
from dibs.web.api.tasks import TASK
from dibs.web.responses import download

router = api_router("attachments")


@router.post(TASK + "/attachments", response_model=schemas.Task)
def add_attachment(
    boards: Boards, project: str, id: str, file: UploadFile, if_match: IfMatch = None
) -> Response:
    """Store a file, in place of any that has its name."""
    served = ServedBoard(boards, project)
    with served.held(id, if_match):
        card = served.workspace.vault.attach(id, file.filename or "", file.file.read())
    return served.answer(card)


@router.get(
    TASK + "/attachments/{name}",
    response_class=Response,
    responses={200: {"content": {"application/octet-stream": {}, "image/*": {}}}},
)
def get_attachment(boards: Boards, project: str, id: str, name: str) -> Response:
    return download(name, ServedBoard(boards, project).workspace.vault.attachment(id, name))


@router.delete(TASK + "/attachments/{name}", response_model=schemas.Task)
def delete_attachment(
    boards: Boards, project: str, id: str, name: str, if_match: IfMatch = None
) -> Response:
    served = ServedBoard(boards, project)
    with served.held(id, if_match):
        card = served.workspace.vault.detach(id, name)
    return served.answer(card)
