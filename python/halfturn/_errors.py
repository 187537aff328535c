"""The package's exceptions, and the library's messages in Python's spelling."""

import importlib
import re
from collections.abc import Iterable
from types import ModuleType

_FLAGS = re.compile(
    r"(?<![\w-])--(alpha|beta|chains|draws|epsilon|events|family|init|link|max-depth|method|output|overwrite"
    r"|data|encoding|engine|keep|model|thin|until-ess|interval|observed|replicates|trials|variable"
    r"|prior-scale|prior|seed|start|superchains|target-accept|threads|warmup|weights)\b(?: ([\d.]*\d)\b)?"
)
_PHRASES = {
    "--all shows them": "summary() has them all",
    "--new-groups draw": "new_groups='draw'",
    "--new-groups zero": "new_groups='zero'",
    "--keep-totals": "keep_totals=True",
    "--engine compiled": "engine='compiled'",
    "--engine stanli": "engine='stanli'",
    "--overwrite": "overwrite=True",
    "'target-accept'": "'target_accept'",
    "'until-ess'": "'until_ess'",
    "'halfturn resume'": "halfturn.resume()",
    "'max-depth'": "'max_depth'",
}


def _keyword(flag: re.Match[str]) -> str:
    name = flag[1].replace("-", "_")
    return f"{name}={flag[2]}" if flag[2] else f"'{name}'"


def respell(message: str) -> str:
    """Turns the command line's `--target-accept 0.95` into `target_accept=0.95`."""
    for phrase, ours in _PHRASES.items():
        message = message.replace(phrase, ours)
    return _FLAGS.sub(_keyword, message)


class _RespelledError(Exception):
    def __init__(self, message: str) -> None:
        super().__init__(respell(message))


class InputError(_RespelledError, ValueError):
    """The data, formula, options or files cannot be used. The message names the cause and a remedy."""

    __module__ = "halfturn"


class SamplingError(_RespelledError, RuntimeError):
    """The input was well formed, but the run could not go on."""

    __module__ = "halfturn"


class Message(str):
    """The text of a warning or note. Its wording may change between releases; `code` does not."""

    __module__ = "halfturn"
    code: str

    def __new__(cls, text: str, code: str = "unspecified") -> "Message":
        message = super().__new__(cls, text)
        message.code = code
        return message


def make_messages(pairs: Iterable[tuple[str, str]]) -> list[Message]:
    """Converts the library's (code, text) pairs, with option names in Python's spelling."""
    return [Message(respell(text), code) for code, text in pairs]


class HalfturnWarning(UserWarning):
    """A reason to doubt a fit, with a remedy."""

    __module__ = "halfturn"

    @property
    def code(self) -> str:
        """The stable code of the message."""
        return getattr(self.args[0], "code", "unspecified")


def import_extra(module: str, extra: str) -> ModuleType:
    """Imports an optional dependency, or says how to install it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        if error.name != module:
            raise
        raise ModuleNotFoundError(
            f"This needs {module}. Install it with: pip install 'halfturn[{extra}]'", name=module
        ) from error
