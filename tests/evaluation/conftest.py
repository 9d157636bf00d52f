import json

import pytest

from red7_agents.cli import main


@pytest.fixture
def red7(capsys, tmp_path, monkeypatch):
    """Runs commands in an empty folder."""
    monkeypatch.chdir(tmp_path)

    class Command:
        def output(self, *arguments):
            assert main([str(argument) for argument in arguments]) == 0
            return capsys.readouterr().out

        def json(self, *arguments):
            return json.loads(self.output(*arguments, "--json"))

        def refusal(self, *arguments):
            assert main([str(argument) for argument in arguments]) == 2
            captured = capsys.readouterr()
            assert not captured.out
            return captured.err

    return Command()
