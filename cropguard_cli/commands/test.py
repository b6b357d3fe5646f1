"""cropguard test"""

from cropguard_cli.scoring import score_command


def main(arguments: list[str]) -> None:
    score_command("test", "test", arguments)
