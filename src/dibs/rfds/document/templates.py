"""The text of a new RFD in a site."""

from dibs.formats.markdown import closed
from dibs.formats.yaml.spelling import inline
from dibs.rfds.layout import DETAILS

PROBLEM_PROMPT = "What is wrong or missing, and for whom?"
DECISION_PROMPT = "What will be done about it, and why that rather than something else?"
DETAILS_POINTER = f"[{DETAILS}]({DETAILS}) has the details."


def readme(
    digits: str, title: str, fields: dict[str, str], body: str = "", *, details: bool = False
) -> str:
    parts = [
        f"# RFD {digits}: {closed(title)}",
        *(f"**{key}:** {value}" for key, value in {"State": "prediscussion", **fields}.items()),
        *("## Problem", body or PROBLEM_PROMPT, "## Decision", DECISION_PROMPT),
        *[DETAILS_POINTER] * details,
    ]
    return "\n\n".join(parts) + "\n"


def details(digits: str, title: str, body: str = "") -> str:
    prompt = "Measurements, the alternatives that were weighed, and whatever else is long."
    return f"# RFD {digits} details: {closed(title)}\n\n{body or prompt}\n"


def skill_name(slug: str) -> str:
    return "-".join(slug.replace("_", "-").replace("-", " ").split()) or "untitled"


def skill(slug: str, title: str) -> str:
    description = inline(f"Use this when you work on: {title}")
    return (
        f"---\nname: {inline(skill_name(slug))}\ndescription: {description}\n---\n\n"
        f"# {closed(title)}\n\n"
        "Give the procedure, step by step. It is read on its own, so it must make sense without\n"
        "the other files in this folder.\n"
    )
