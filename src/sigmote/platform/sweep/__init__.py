"""Explores designs: plans the boots, runs them, and says what they show."""
