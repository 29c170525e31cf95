"""How a call to a model can fail."""

import re
from collections.abc import Mapping

from archmate.errors import ModelError
from archmate.phrase import Phrase

_NOT_THE_REQUEST = "context|too long|too many tokens|credit|quota|balance"


class CallFailed(ModelError):
    """A server could not be reached, refused a request, or broke off its reply."""

    def __init__(
        self,
        message: str,
        status: int = 502,
        *,
        transient: bool = False,
        retry_after: float | None = None,
        details: Mapping[str, object] | None = None,
        outcome: str = "error",
    ) -> None:
        super().__init__(message)
        self.status = status
        self.outcome = outcome
        """A word for the audit record."""
        self.transient = transient
        """The same request may succeed in a moment."""
        self.retry_after = retry_after
        self.details = dict(details or {})
        """The `type`, `code` and `param` that the server gave."""

    @property
    def blames_request(self) -> bool:
        """Another model would refuse it too."""
        return self.status in (400, 422) and not re.search(_NOT_THE_REQUEST, str(self), re.IGNORECASE)

    def refuses(self, feature: str) -> bool:
        """Whether the server's complaint matches the regular expression `feature`."""
        return self.status in (400, 404, 422, 500, 501) and bool(re.search(feature, str(self), re.IGNORECASE))


class WithheldToolCall(CallFailed):
    """A tool call holds a placeholder that could not be given its value."""

    def __init__(self, name: str, is_hidden: bool) -> None:
        reason = (
            "in a URL whose host the value did not come with. Name that host beside the value, or fill it in yourself"
            if is_hidden
            else "which stands for no value of this request in that form"
        )
        message = f"wrote a tool call that was withheld: it has the placeholder of {name}, {reason}."
        super().__init__(message, 422, details={"code": "unrestorable_tool_call"}, outcome="withheld")


class IncompleteReply(ModelError):
    """The model began an answer and did not finish it. `text` is the part that came."""

    def __init__(self, message: str, text: str, reason: str = "cut") -> None:
        super().__init__(message)
        self.text = text
        self.reason = reason
        """`cut`, or the server's finish reason, such as `length`."""


class UnusableReply(ModelError):
    """The reply was still wrong after the last repair. `text` is that reply, and `problem` what is wrong with it."""

    def __init__(self, model: str, problem: str, text: str) -> None:
        super().__init__(
            Phrase("The model {} gave no usable reply: {}", "模型 {} 没有给出可用的回复：{}").fill(model, problem)
        )
        self.problem, self.text = problem, text


class NoAttempt(UnusableReply):
    """The model did not try the task: it was silent, declined, or asked a question."""

    def __init__(self, model: str, text: str) -> None:
        words = Phrase("The model {} did not try, and said: {}", "模型 {} 没有执行，而是回复：{}")
        silence = Phrase("The model {} gave an empty reply.", "模型 {} 的回复是空的。")
        message = (words if text.strip() else silence).fill(model, text.strip())
        super().__init__(model, message, text)
        self.args = (message,)
