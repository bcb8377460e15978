"""The simulated ATxmega128A1, and ways to attach other programs to it."""
