"""The lines that show, in any format, that a process has started."""

from logbridge.scanning.numbers import compiled

_ANNOUNCEMENT = (
    r"^nohup: |^\| distributed init |wandb: Tracking run with wandb version"
    r"|Setting OMP_NUM_THREADS environment variable for each process"
    r"|^(?:\++ (?!.*>)(?:srun )?"  # as `set -x` echoes it; PowerShell's errors quote a redirection
    r"|\S[^#$]{0,80}[#$] |\S+@[^%]{1,80} % |(?:\([\w.-]+\) )?(?:PS )?[A-Z]:\\[^>]{0,160}> ?)?"
    r"(?>\w++=\S++ )*+"  # the command, in text pasted from a terminal
    r"(?:(?:& )?[\w:/\\.-]*python[\d.]*(?:exe)? (?:-u )?"
    r"(?!\S*(?:eval|test|predict|infer))\S+\.py\b|[\w/.]+\.py --)"
)


def announces_a_launch(text: str) -> bool:
    is_signed = ".py" in text or "init " in text or "OMP_" in text or "wandb" in text
    return (is_signed or text[:5] == "nohup") and bool(compiled(_ANNOUNCEMENT).search(text, 0, 300))
