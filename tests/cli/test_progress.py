"""The progress line, seen through a pseudo-terminal."""

import contextlib
import os
import pty
import re
import signal
import subprocess


def test_progress_is_shown_and_erased_before_other_output(halfturn):
    formula = "sex ~ body_mass_g + species"
    options = ["--data", halfturn.penguins, "--family", "bernoulli", "--warmup", 100_000_000]
    screen, terminal = pty.openpty()
    command = halfturn.command("glm", formula, *options)
    with subprocess.Popen(command, stdout=terminal, stderr=terminal) as process:
        os.close(terminal)
        shown = b""
        while shown.count(b"\r") < 2:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        # Linux reports the end of a terminal's output as an error.
        with contextlib.suppress(OSError):
            while more := os.read(screen, 4096):
                shown += more
    os.close(screen)
    assert process.returncode == 130
    assert re.match(
        rb"(\rWarming up: \d+ transitions, \d+ s\x1b\[K){2,}\r\x1b\[Khalfturn: Interrupted", shown
    )
