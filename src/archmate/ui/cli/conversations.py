"""`archmate conversations`: list, export or delete what the chats stored."""

from typing import Literal

from archmate.conversation import store
from archmate.errors import UsageError
from archmate.functions.arguments import argument
from archmate.functions.job import Job
from archmate.phrase import Phrase
from archmate.ui.blocks import Block, Paragraph, Table
from archmate.ui.cli.console import Console
from archmate.ui.render import render_blocks, to_json

FORMATS = ("text", "json")
_HEADER = (
    "Id",
    Phrase("Last used (UTC)", "最近使用（UTC）"),
    Phrase("Repository", "仓库"),
    Phrase("First request", "首个请求"),
)


class Arguments:
    action: Literal["list", "export", "delete"] = argument(
        "list, export (as Markdown) or delete", "list", positional=True
    )
    id: str | None = argument("The conversation; `archmate chat --resume ID` continues it", None, positional=True)


def main(arguments: Arguments, job: Job, console: Console) -> int:
    if arguments.action == "list":
        console.show(_listing(console))
    elif arguments.id is None:
        raise UsageError(f"Name the conversation to {arguments.action}. `archmate conversations` lists them.")
    elif arguments.action == "delete":
        store.delete(arguments.id)
    else:
        from archmate.ui.transcript import exported

        conversation = store.load(arguments.id)
        console.show(to_json(conversation) if console.format == "json" else exported(conversation))
    return 0


def _listing(console: Console) -> str:
    listings = store.listings()
    if console.format == "json":
        return to_json({"conversations": listings})
    rows = [
        [listing.id, listing.updated[:16].replace("T", " "), listing.repo or "", listing.title] for listing in listings
    ]
    block: Block = Table(_HEADER, rows) if rows else Paragraph(Phrase("There are no conversations.", "还没有对话。"))
    return render_blocks([block], "text", console.lang, colour=console.colour)
