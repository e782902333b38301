"""A sender of frames, and a way to hand them to a relay."""

from frame_sender import Device

__all__ = ["Device", "give"]


def give(receiver, frames):
    """The newest ask among them, or None."""
    asks = [ask for frame in frames if (ask := receiver.receive(frame))]
    return max(asks, key=lambda ask: ask.asking.number, default=None)
