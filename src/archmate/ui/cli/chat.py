"""`archmate chat`: request, confirm, result, in the terminal."""

import sys
from contextlib import suppress

from archmate.conversation import store
from archmate.conversation.model import Conversation, Turn
from archmate.conversation.session import Session, SharedPlanner
from archmate.errors import ArchmateError, UsageError, describe
from archmate.functions.arguments import argument
from archmate.functions.job import Job
from archmate.phrase import Phrase, language_of, listed, translate
from archmate.repository.address import is_url, without_credentials
from archmate.ui.cli.console import Console
from archmate.ui.cli.turns import TextReport, show_plan
from archmate.ui.render import render_blocks
from archmate.ui.transcript import lay_out, route_title, turn_blocks

_WELCOME = Phrase(
    'Archmate, on {}. Try "introduce this system" or "check the API".\n'
    "/repo FOLDER_OR_URL changes the repository. Ctrl-C stops an answer. /quit or Ctrl-D leaves.",
    "Archmate，当前仓库：{}。试试“介绍一下这个系统”或“检查 API 规范”。\n"
    "/repo 文件夹或地址 可切换仓库。Ctrl-C 停止回答。/quit 或 Ctrl-D 退出。",
)
_CONFIRM = Phrase("Enter runs it, n cancels", "回车执行，n 取消")
_CHOOSE = Phrase("I am not sure what you mean by {!r}. Enter cancels", "不确定“{}”的意思。回车取消")
_YES = ("", "y", "yes", "ok", "是", "好")
_NO = ("n", "no", "cancel", "否", "不", "取消")
_RESUME = Phrase("To come back: archmate chat --resume {}", "继续此对话：archmate chat --resume {}")


class Arguments:
    repo: str | None = argument("A folder or a git URL (default: .)", None, positional=True)
    ref: str | None = argument("A branch, tag or commit", None)
    resume: str | None = argument("The id of a conversation to continue, or `last`", None)
    yes: bool = argument("Run each action without asking", False, short="y")


def main(arguments: Arguments, job: Job, console: Console) -> int:
    conversation = _resumed(arguments.resume) if arguments.resume else store.create()
    chat = _Chat(Session(conversation, SharedPlanner(job), lay_out), job, console, arguments.yes)
    if arguments.repo or not conversation.repo:
        chat.choose_repository(arguments.repo or ".", arguments.ref)
    if conversation.turns:
        recent = turn_blocks(conversation.turns[-1], whole=False)
        console.show(render_blocks(recent, "text", conversation.turns[-1].lang, colour=console.colour) + "\n\n")
    console.note(_WELCOME.fill(without_credentials(conversation.repo or "")))
    with suppress(EOFError):
        chat.talk()
    if conversation.turns:
        console.note(_RESUME.fill(conversation.id))
    return 0


def _resumed(id: str) -> Conversation:
    return store.load(next((listing.id for listing in store.listings()), id) if id == "last" else id)


class _Chat:
    def __init__(self, session: Session, job: Job, console: Console, yes: bool) -> None:
        self._session, self._job, self._console, self._yes = session, job, console, yes
        self._read = _LineReader([turn.request for turn in session.conversation.turns])
        self._typed_instead = ""
        """A new request, typed where a confirmation was expected."""

    def talk(self) -> None:
        while True:
            try:
                request, self._typed_instead = self._typed_instead, ""
                request = request or self._read("> ").strip()
                if request.lower() in ("/quit", "/exit", "quit", "exit", "退出"):
                    return
                if request:
                    self._handle(request)
            except KeyboardInterrupt:
                self._console.note(Phrase("Stopped.", "已停止。"))
            except ArchmateError as error:
                self._console.note(f"archmate: {without_credentials(describe(error))}")

    def choose_repository(self, source: str, ref: str | None = None) -> None:
        repository = self._job.repository(source, ref)
        self._session.choose_repository(source if is_url(source) else str(self._job.path(source).resolve()), ref)
        self._console.note(Phrase("Repository: {}", "仓库：{}").fill(repository.name))

    def _handle(self, request: str) -> None:
        command, _, rest = request.partition(" ")
        if command == "/repo":
            return self.choose_repository(rest.strip() or ".")
        if command.startswith("/") and command[1:].isalpha():
            raise UsageError("The commands are /repo FOLDER_OR_URL and /quit. Anything else is a request.")
        self._console.lang = self._console.chosen_lang or language_of(request)
        turn = self._session.propose(request, self._console.lang)
        if self._is_confirmed(turn):
            return self._session.run(TextReport(turn, self._console))
        return self._session.dismiss()

    def _is_confirmed(self, turn: Turn) -> bool:
        while True:
            show_plan(turn, self._console)
            if self._yes or not any(step.kind in ("function", "inquiry", "unsure") for step in turn.steps):
                return True
            unsure = next((number for number, step in enumerate(turn.steps) if step.kind == "unsure"), None)
            step = turn.steps[unsure or 0]
            offered = step.alternatives if unsure is not None or len(turn.steps) == 1 else []
            choices = (Phrase("{} = {}", "{} = {}").fill(at, route_title(route)) for at, route in enumerate(offered, 1))
            prompt = listed([_CONFIRM if unsure is None else _CHOOSE.fill(step.text), *choices], "; ", "；")
            answer = self._read(f"{translate(prompt, self._console.lang)}: ", remember=False).strip()
            if not (answer.isdecimal() and 1 <= int(answer) <= len(offered)):
                self._typed_instead = "" if answer.lower() in _YES + _NO or answer.isdecimal() else answer
                return unsure is None and answer.lower() in _YES
            self._session.correct(unsure or 0, offered[int(answer) - 1])
            if len(turn.steps) == 1:
                show_plan(turn, self._console)
                return True


class _LineReader:
    """Line editing and history on a terminal; plain lines from a pipe."""

    def __init__(self, earlier: list[str]) -> None:
        from prompt_toolkit.history import InMemoryHistory

        self._history = InMemoryHistory(earlier)

    def __call__(self, prompt: str, remember: bool = True) -> str:
        if not (sys.stdin.isatty() and sys.stdout.isatty()):
            print(prompt, end="", file=sys.stderr, flush=True)
            return input()
        from prompt_toolkit import PromptSession

        return str(PromptSession(history=self._history if remember else None).prompt(prompt))
