import threading
import time

from pipeline.cli import terminal


def test_progress_asks_and_prints_nothing_after_its_block(monkeypatch, capsys):
    monkeypatch.setattr(terminal, "LOG_SECONDS", 0.01)
    asking, answered = threading.Event(), []

    def slow_poll():
        asking.set()
        time.sleep(0.2)
        answered.append(threading.current_thread())
        return 1, 2

    with terminal.progress("Step", slow_poll):
        asking.wait()
    assert answered and not answered[0].is_alive()
    assert "1 of 2 parts" in capsys.readouterr().out
