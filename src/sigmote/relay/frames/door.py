"""Where frames of all carriers wait for their turn at the receiver."""

from collections.abc import Callable
from typing import NamedTuple

from sigmote.relay.frames.receiver import Answer, Ask, Receiver
from sigmote.relay.turns import Turns


class _Arrival(NamedTuple):
    frame: bytes
    done: Callable[[Ask | None], None]


class _Question(NamedTuple):
    ask: Ask
    done: Callable[[Answer | None], None]


class Door:
    """No call blocks. `done` is called on any thread, with None if there was no room."""

    def __init__(self, receiver: Receiver, complain: Callable[[str], None]) -> None:
        self._receiver = receiver
        # Frames have no deadline: while the node is slow they keep, and spare the air a repair.
        self.turns = Turns[_Arrival | _Question](self._work, lambda job: job.done(None), complain)

    def receive(self, frame: bytes, source: str, done: Callable[[Ask | None], None]) -> None:
        """A frame with a member's tag has that member's turn, whatever its source claims."""
        session = self._receiver.sessions.find(frame[1:3], frame)
        if session and session.is_member:
            self.turns.put(session.question.key, _Arrival(frame, done), is_known=True)
        else:
            self.turns.put(source, _Arrival(frame, done))

    def answer(self, ask: Ask, source: str, done: Callable[[Answer | None], None]) -> None:
        is_member = ask.session.is_member
        self.turns.put(ask.key if is_member else source, _Question(ask, done), is_known=is_member)

    def _work(self, jobs: list[_Arrival | _Question]) -> None:
        arrivals = [job for job in jobs if isinstance(job, _Arrival)]
        asks = self._receiver.receive_all([job.frame for job in arrivals])
        for arrival, ask in zip(arrivals, asks, strict=True):
            arrival.done(ask)
        questions = [job for job in jobs if isinstance(job, _Question)]
        answers = self._receiver.answer_all([job.ask for job in questions])
        for question, answer in zip(questions, answers, strict=True):
            question.done(answer)
