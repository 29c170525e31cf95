"""Try everything that Archmate depends on, and say how to fix what fails."""

import asyncio
import shutil
from dataclasses import dataclass, replace
from typing import Literal, NamedTuple

from archmate.audit.record import check_writable
from archmate.config.folders import data_folder
from archmate.config.settings import Settings, default_path
from archmate.errors import ArchmateError
from archmate.events import Progress, emit
from archmate.functions.job import Job
from archmate.llm.blocking import wait_for
from archmate.llm.failure import CallFailed, IncompleteReply
from archmate.llm.models import Models
from archmate.llm.request import Request, Tool, user
from archmate.phrase import Phrase, counted, listed

_MAX_WAIT_SECONDS = 30.0
_GREETING = Request("doctor", [user("Say OK.")], max_tokens=16)
_PING = Tool("ping", "Check the connection.", {"type": "object", "properties": {}})
_TOOL_CALL = Request("doctor", [user("Call the tool ping.")], tools=[_PING], max_tokens=300)

_SETTINGS = Phrase("Settings", "配置")
_ENCODER = Phrase("Encoder", "句向量模型")
_MODEL = Phrase("Model {}", "模型 {}")
_TRYING = Phrase("Trying each model", "正在测试各个模型")


class Arguments:
    pass


class Check(NamedTuple):
    name: str
    status: Literal["ok", "warning", "failed"]
    detail: str
    fix: str | None = None


@dataclass
class Diagnosis:
    checks: list[Check]

    @property
    def exit_code(self) -> int:
        return 2 if any(check.status == "failed" for check in self.checks) else 0


def run(arguments: Arguments, job: Job) -> Diagnosis:
    try:
        settings = job.settings
    except ArchmateError as error:
        fix = Phrase("Fix this, and run doctor again to try the encoder and the models.", "修正后请再次运行 doctor。")
        return Diagnosis([Check(_SETTINGS, "failed", str(error), fix), _git(), _storage()])
    return Diagnosis([_settings(settings), _git(), _storage(), _encoder(settings), *_models(settings)])


def _settings(settings: Settings) -> Check:
    source = settings.path or Phrase("no file at {}", "没有配置文件 {}").fill(default_path())
    counts = counted(len(settings.models), "model", "个模型"), counted(len(settings.experts), "expert", "个专家")
    return Check(_SETTINGS, "ok", Phrase("{} ({})", "{}（{}）").fill(listed(counts), source))


def _git() -> Check:
    if program := shutil.which("git"):
        return Check("Git", "ok", program)
    fix = Phrase("Install git to read repositories by URL or ref.", "安装 git 后才能按地址或分支读取仓库。")
    return Check("Git", "warning", Phrase("not found", "未找到"), fix)


def _storage() -> Check:
    name = Phrase("Audit record", "审计记录")
    try:
        check_writable()
    except ArchmateError as error:
        return Check(name, "failed", str(error))
    return Check(name, "ok", str(data_folder()))


def _encoder(settings: Settings) -> Check:
    from archmate.embedding.encoder import load_encoder
    from archmate.embedding.model import MODEL

    try:
        load_encoder(settings.encoder).sentence_vectors(["list the endpoints"])
    except ArchmateError as error:
        fix = Phrase(
            "Let this machine reach Hugging Face once, or copy {} to a folder and name that in ARCHMATE_ENCODER.",
            "请让本机访问一次 Hugging Face，或把 {} 复制到一个文件夹，并在 ARCHMATE_ENCODER 中指定它。",
        )
        return Check(_ENCODER, "failed", str(error), fix.fill(MODEL))
    return Check(_ENCODER, "ok", MODEL)


def _models(settings: Settings) -> list[Check]:
    if not settings.models:
        detail = Phrase(
            "none is set up; everything that is computed works without one", "未配置；所有计算类功能无需模型"
        )
        fix = Phrase(
            "For explanations and drafts, set ARCHMATE_MODEL, with OPENAI_BASE_URL and OPENAI_API_KEY.",
            "如需讲解和起草，请设置 ARCHMATE_MODEL、OPENAI_BASE_URL 和 OPENAI_API_KEY。",
        )
        return [Check(Phrase("Models", "模型"), "warning", detail, fix)]

    async def try_all() -> list[Check]:
        return await asyncio.gather(*(_model(settings, name) for name in settings.models))

    emit(Progress(_TRYING))
    return wait_for(try_all())


async def _model(settings: Settings, name: str) -> Check:
    """With no fallback, which would hide a failure."""
    model, title = settings.models[name], _MODEL.fill(name)
    alone = replace(model, fallback=(), retries=0, timeout=min(model.timeout, _MAX_WAIT_SECONDS))
    models = Models(Settings(name, {name: alone}, audit=settings.audit))
    try:
        await models.acomplete(_GREETING)
    except ArchmateError as error:
        if not (isinstance(error, IncompleteReply) and error.reason == "length"):
            return Check(title, "failed", str(error), _fix_for(error))
    answers = Phrase("{} answers at {}", "{} 在 {} 正常应答").fill(model.model, model.host)
    if model.tools and not await _calls_tools(models):
        fix = Phrase(
            "It did not call a tool when asked to. If it cannot, set tools = false in [models.{}].",
            "它没有按要求调用工具。若不支持工具，请在 [models.{}] 中设置 tools = false。",
        )
        return Check(title, "warning", answers, fix.fill(name))
    return Check(title, "ok", answers)


async def _calls_tools(models: Models) -> bool:
    try:
        return bool((await models.acomplete(_TOOL_CALL)).tool_calls)
    except ArchmateError:
        return False


def _fix_for(error: ArchmateError) -> Phrase:
    match error.status if isinstance(error, CallFailed) else None:
        case 401 | 403:
            return Phrase(
                "Put a valid key in the variable that api_key_env names.", "请在 api_key_env 指定的变量中放入有效密钥。"
            )
        case 402 | 429:
            return Phrase("Check the account's quota, or add a fallback.", "请检查账户额度，或添加 fallback。")
        case 504:
            return Phrase("A model that is still loading may answer next time.", "模型可能仍在加载，请稍后再试。")
    return Phrase(
        "Check that the server is up, and that provider, base_url and model are right.",
        "请确认服务已启动，且 provider、base_url 和 model 正确。",
    )
