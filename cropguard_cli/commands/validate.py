"""cropguard validate"""

from cropguard_cli.scoring import score_command


def main(arguments: list[str]) -> None:
    score_command("validate", "val", arguments)
