"""Routes for a task's files, which a browser may show as pictures but never runs as pages."""

from urllib.parse import quote

from fastapi import Response, UploadFile

from dibs.web.api import schemas
from dibs.web.api.served import Boards, IfMatch, ServedBoard, api_router
from dibs.web.api.tasks import TASK
from dibs.web.pictures import SVG, picture_type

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
    data = ServedBoard(boards, project).workspace.vault.attachment(id, name)
    shown_as = picture_type(name) if picture_type(name) != SVG else None
    disposition = "inline" if shown_as else "attachment"
    headers = {
        "content-disposition": f"{disposition}; filename*=UTF-8''{quote(name, safe='')}",
        "content-security-policy": "default-src 'none'; style-src 'unsafe-inline'; sandbox",
    }
    return Response(data, headers=headers, media_type=shown_as or "application/octet-stream")


@router.delete(TASK + "/attachments/{name}", response_model=schemas.Task)
def delete_attachment(
    boards: Boards, project: str, id: str, name: str, if_match: IfMatch = None
) -> Response:
    served = ServedBoard(boards, project)
    with served.held(id, if_match):
        card = served.workspace.vault.detach(id, name)
    return served.answer(card)
